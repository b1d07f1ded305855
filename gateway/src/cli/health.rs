//! `devkit health`: a probe for images that have no curl.

use std::process::ExitCode;

use tonic::transport::Endpoint;

use super::client::Client;
use crate::services::is_serving;

#[derive(clap::Args)]
#[group(id = "health")]
pub(super) struct Args {
    /// A gateway, such as http://localhost:8080, or a service, such as http://localhost:50051
    url: String,
}

impl Args {
    /// Only a gateway speaks HTTP/1, so whatever does not is asked by gRPC.
    pub(super) async fn run(self) -> anyhow::Result<ExitCode> {
        match Client::new(&self.url)?.readiness().await {
            Ok((true, report)) => super::print(&report),
            Ok((false, report)) => super::print(&report).and(Ok(ExitCode::FAILURE)),
            Err(_)
                if is_serving(Endpoint::from_shared(self.url.clone())?.connect_lazy(), "")
                    .await =>
            {
                super::print("serving")
            }
            Err(error) => anyhow::bail!("{} is not serving: {}", self.url, error.root_cause()),
        }
    }
}
