//! `devkit health`: a probe for images that have no curl.

use std::path::PathBuf;
use std::process::ExitCode;

use devkit_service::Trust;

use super::client::Client;
use crate::services::{ServiceUrl, is_serving};

#[derive(clap::Args)]
#[command(mut_args = devkit_service::without_empty_variable)]
#[group(id = "health")]
pub(super) struct Args {
    /// A gateway, such as http://localhost:8080, or a service, such as http://localhost:50051
    url: String,

    /// The authorities that its certificate may come from, in PEM
    #[arg(long, env = "DEVKIT_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

impl Args {
    /// Only a gateway speaks HTTP/1, so whatever does not is asked by gRPC.
    pub(super) async fn run(self) -> anyhow::Result<ExitCode> {
        let trust = Trust::read(self.tls_ca.as_deref())?;
        match Client::new(&self.url, &trust)?.readiness().await {
            Ok((true, report)) => super::print(&report),
            Ok((false, report)) => super::print(&report).and(Ok(ExitCode::FAILURE)),
            Err(_) if is_service_up(&self.url, trust).await => super::print("serving"),
            Err(error) => anyhow::bail!("{} is not serving: {}", self.url, error.root_cause()),
        }
    }
}

async fn is_service_up(url: &str, trust: Trust) -> bool {
    let Ok(url) = url.parse::<ServiceUrl>().map(|url| url.trusting(trust)) else {
        return false;
    };
    match url.channel(url.host_and_port(), |endpoint| endpoint) {
        Ok(channel) => is_serving(channel, "").await,
        Err(_) => false,
    }
}
