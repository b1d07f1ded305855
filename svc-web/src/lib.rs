//! Devkit's web service: pages as Markdown, and search.
//!
//! A page is fetched (`net`), decoded (`charset`), converted (`html`, or `devkit-documents`) and
//! cut to the part that was asked for (`view`). Only the first step reaches the network, and the
//! others run on `workers`. The only state is a bounded cache of recent pages.

mod charset;
mod child;
mod error;
mod html;
mod media;
mod net;
mod page;
mod query;
mod refresh;
mod rpc;
mod search;
mod select;
mod settings;
mod view;
mod workers;

use devkit_proto::service::v1::CapabilitiesResponse;
use devkit_proto::web::v1::web_service_server::WebServiceServer;
use devkit_service::Service;

pub use self::child::convert_if_asked;
pub use self::settings::Settings;

/// Builds the service. This only checks the settings: clients and certificates are loaded when a
/// call needs them. `max_output` lowers the size of a page's reply, in bytes.
pub fn service(settings: &Settings, max_output: Option<usize>) -> anyhow::Result<Service> {
    let fetcher = net::Fetcher::new(settings.allowed()?, settings.user_agent()?);
    let web = rpc::Web::new(fetcher, settings.engine()?, max_output);
    let server =
        WebServiceServer::new(web).max_decoding_message_size(devkit_proto::MAX_MESSAGE_BYTES);
    Ok(Service::new(CapabilitiesResponse::default).with(server))
}
