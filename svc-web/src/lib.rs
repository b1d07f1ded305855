//! Devkit's web service: pages as Markdown, and search.

use devkit_proto::service::v1::CapabilitiesResponse;
use devkit_service::Service;
use tonic::service::Routes;

/// The web service's flags.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Web service")]
#[group(id = "web")]
pub struct Settings {}

/// Builds the service.
pub fn service(_settings: &Settings) -> anyhow::Result<Service> {
    Ok(Service::new(Routes::default(), &[], CapabilitiesResponse::default))
}
