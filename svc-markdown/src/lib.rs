//! Devkit's Markdown service: sections, front matter, search and links.
//!
//! A request opens its documents through the `library`. A write is planned by a pure function from a document to
//! splices (`section`, `replace`, `front_matter`), which `edit` runs in a transaction and reports as a `diff`. A
//! directory or a glob is a `collection`, and a write that changes anchors ends in the repair of `links`.

mod budget;
mod collection;
mod diff;
mod edit;
mod error;
mod find;
mod front_matter;
mod inventory;
mod library;
mod links;
mod pattern;
mod read;
mod replace;
mod rpc;
mod search;
mod section;

use devkit_proto::markdown::v1::markdown_service_server::{MarkdownServiceServer, SERVICE_NAME};
use devkit_service::Service;
use devkit_workspace::Root;
use tonic::service::Routes;

/// Builds the service on a root. This fails if a Markdown setting is bad.
pub fn service(root: &Root) -> anyhow::Result<Service> {
    let markdown = rpc::Markdown::new(root.clone(), library::Library::new(root.markdown_settings())?);
    let server = MarkdownServiceServer::new(markdown).max_decoding_message_size(devkit_proto::MAX_MESSAGE_BYTES);
    let root = root.clone();
    Ok(Service::new(Routes::new(server), &[SERVICE_NAME], move || root.capabilities()))
}
