//! The way to the three services. Embedded or separate, a call takes the same clients and layers.

mod deadline;
mod offer;
mod remote;
mod replica;
#[cfg(test)]
mod scaling_tests;
mod trace;

use std::time::Duration;

use devkit_proto::files::v1::command_service_client::CommandServiceClient;
use devkit_proto::files::v1::file_service_client::FileServiceClient;
use devkit_proto::files::v1::task_service_client::TaskServiceClient;
use devkit_proto::markdown::v1::markdown_service_client::MarkdownServiceClient;
use devkit_proto::web::v1::web_service_client::WebServiceClient;
use devkit_service::Grpc;
use tokio::sync::watch;

pub(crate) use self::offer::Offer;
pub(crate) use self::remote::{Remote, ServiceUrl};
pub(crate) use self::replica::is_serving;

/// Far more than any call on files should take.
const FILE_DEADLINE: Duration = Duration::from_secs(300);
/// The services enforce the timeouts of commands and fetches. These only outlast the longest.
const COMMAND_DEADLINE: Duration = Duration::from_secs(3600 + 30);
const FETCH_DEADLINE: Duration = Duration::from_secs(60);

/// One of the service programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    Markdown,
    Files,
    Web,
}

/// Where a service runs.
pub(crate) enum Place {
    Embedded(Grpc),
    Separate(Remote),
}

pub(crate) struct Services([Link; 3]);

struct Link {
    grpc: Grpc,
    remote: Option<Remote>,
    /// What the service last said that it can do.
    offer: watch::Sender<Offer>,
}

/// A generated client, with its deadline.
macro_rules! client {
    ($name:ident, $client:ident, $backend:ident, $deadline:expr) => {
        pub(crate) fn $name(&self) -> $client<Grpc> {
            let grpc = self.link(Backend::$backend).grpc.clone();
            // The services bound their replies, by a limit that the user may raise.
            $client::new(trace::layer(deadline::layer(grpc, $deadline))).max_decoding_message_size(usize::MAX)
        }
    };
}

impl Services {
    pub(crate) fn new(markdown: Place, files: Place, web: Place) -> Self {
        Self([markdown, files, web].map(|place| {
            let (grpc, remote) = match place {
                Place::Embedded(grpc) => (grpc, None),
                Place::Separate(remote) => (remote.grpc(), Some(remote)),
            };
            let offer = watch::Sender::new(Offer::default());
            Link { grpc: offer::layer(grpc, offer.clone()), remote, offer }
        }))
    }

    client!(markdown, MarkdownServiceClient, Markdown, FILE_DEADLINE);
    client!(files, FileServiceClient, Files, FILE_DEADLINE);
    client!(tasks, TaskServiceClient, Files, FILE_DEADLINE);
    client!(commands, CommandServiceClient, Files, COMMAND_DEADLINE);
    client!(web, WebServiceClient, Web, FETCH_DEADLINE);

    /// What a service last said that it can do.
    pub(crate) fn offer(&self, backend: Backend) -> Offer {
        *self.link(backend).offer.borrow()
    }

    /// Asks each service what it can do. One that does not answer keeps its last offer, so its tools stay listed.
    pub(crate) async fn refresh_offers(&self) {
        futures::future::join_all(self.0.iter().map(|link| offer::refresh(link.grpc.clone(), &link.offer))).await;
    }

    /// Resolves when some offer has changed.
    pub(crate) async fn offers_changed(&self) {
        let mut offers = self.0.each_ref().map(|link| link.offer.subscribe());
        let _ = futures::future::select_all(offers.iter_mut().map(|offer| Box::pin(offer.changed()))).await;
    }

    pub(crate) fn is_separate(&self, backend: Backend) -> bool {
        self.link(backend).remote.is_some()
    }

    pub(crate) async fn is_up(&self, backend: Backend) -> bool {
        match &self.link(backend).remote {
            Some(remote) => remote.is_up().await,
            None => true,
        }
    }

    fn link(&self, backend: Backend) -> &Link {
        &self.0[backend as usize]
    }
}

impl Backend {
    pub(crate) const ALL: [Self; 3] = [Self::Markdown, Self::Files, Self::Web];

    /// Its health is asked for by this name, so that a URL which leads to another service does not count as up.
    fn grpc_name(self) -> &'static str {
        match self {
            Self::Markdown => devkit_proto::markdown::v1::markdown_service_server::SERVICE_NAME,
            Self::Files => devkit_proto::files::v1::file_service_server::SERVICE_NAME,
            Self::Web => devkit_proto::web::v1::web_service_server::SERVICE_NAME,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::Files => "files",
            Self::Web => "web",
        }
    }
}
