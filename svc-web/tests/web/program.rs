//! Runs the service as its own process.

use std::process::Stdio;

use devkit_proto::service::v1::{Failure, Reason};
use devkit_proto::web::v1::web_service_client::WebServiceClient;
use devkit_proto::web::v1::{ReadPageRequest, ReadPageResponse};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tonic::Status;
use tonic::transport::Channel;

use crate::site::{Reply, Site};

pub(crate) const LOOPBACK: (&str, &str) = ("DEVKIT_ALLOW_NET", "127.0.0.1");

pub(crate) type Refusal = (Reason, String);

pub(crate) struct Web {
    pub(crate) client: WebServiceClient<Channel>,
    process: Child,
}

impl Web {
    /// A service that may fetch from 127.0.0.1.
    pub(crate) async fn start() -> Self {
        Self::with(&[LOOPBACK]).await
    }

    pub(crate) async fn with(variables: &[(&str, &str)]) -> Self {
        let mut process = command(variables).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
        let line = log.next_line().await.unwrap().unwrap();
        let address = line
            .split_once("address=")
            .unwrap_or_else(|| panic!("{line}"))
            .1;
        let client = WebServiceClient::new(
            Channel::from_shared(format!("http://{address}"))
                .unwrap()
                .connect_lazy(),
        );
        tokio::spawn(async move { while let Ok(Some(_)) = log.next_line().await {} });
        Self { client, process }
    }

    pub(crate) async fn ask(&self, request: ReadPageRequest) -> Result<ReadPageResponse, Refusal> {
        self.client
            .clone()
            .read_page(request)
            .await
            .map(tonic::Response::into_inner)
            .map_err(refusal)
    }

    pub(crate) async fn read(&self, url: &str) -> ReadPageResponse {
        self.ask(page(url)).await.unwrap()
    }

    pub(crate) async fn refuses(&self, url: &str) -> Refusal {
        self.ask(page(url)).await.unwrap_err()
    }

    /// The most memory that the process has held, where the system tells.
    pub(crate) fn peak_bytes(&self) -> Option<usize> {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.id()?)).ok()?;
        let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
        Some(kibibytes.parse::<usize>().ok()? << 10)
    }
}

pub(crate) fn page(url: &str) -> ReadPageRequest {
    ReadPageRequest {
        url: url.to_owned(),
        ..ReadPageRequest::default()
    }
}

pub(crate) fn refusal(status: Status) -> Refusal {
    (
        Failure::of(&status)
            .unwrap_or_else(|| panic!("{status}"))
            .reason(),
        status.message().to_owned(),
    )
}

pub(crate) fn failed(message: &str) -> Refusal {
    (Reason::FetchFailed, message.to_owned())
}

pub(crate) fn invalid(message: &str) -> Refusal {
    (Reason::InvalidInput, message.to_owned())
}

/// The Markdown of each page, as if it were at `http://site/docs/page`.
pub(crate) async fn convert<const N: usize>(pages: [&str; N]) -> [String; N] {
    let web = Web::start().await;
    let mut converted = Vec::new();
    for html in pages {
        let site = Site::of(Reply::html(html)).await;
        converted.push(
            web.read(&site.url("/docs/page"))
                .await
                .content
                .replace(&site.url(""), "http://site"),
        );
    }
    converted.try_into().unwrap()
}

fn command(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_devkit-web"));
    command
        .args(["--address", "127.0.0.1:0"])
        .env_clear()
        .envs(variables.iter().copied());
    command.stderr(Stdio::piped()).kill_on_drop(true);
    command
}

#[tokio::test]
async fn a_bad_setting_stops_start_up_and_is_named() {
    for (variable, value, flag) in [
        ("DEVKIT_ALLOW_NET", "localhost:8080", "--allow-net"),
        ("DEVKIT_SEARCH_BACKEND", "other", "--search-backend"),
        ("DEVKIT_SEARCH_BACKEND", "searxng", "--search-url"),
        ("DEVKIT_SEARCH_URL", "localhost/search", "--search-url"),
        ("DEVKIT_USER_AGENT", "a\nb", "--user-agent"),
    ] {
        let output = command(&[(variable, value)]).output().await.unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains(flag),
            "{message}"
        );
    }
}
