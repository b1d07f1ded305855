//! The way to the three services. Embedded or separate, a call takes the same clients and layers.

mod backend;
mod capabilities;
mod context;
mod deadline;
mod remote;
mod replica;
#[cfg(test)]
mod scaling_tests;
#[cfg(test)]
mod unanswered_tests;
mod url;

use std::time::Duration;

use devkit_proto::files::v1::command_service_client::CommandServiceClient;
use devkit_proto::files::v1::file_service_client::FileServiceClient;
use devkit_proto::files::v1::task_service_client::TaskServiceClient;
use devkit_proto::markdown::v1::markdown_service_client::MarkdownServiceClient;
use devkit_proto::service::v1::CallContext;
use devkit_proto::web::v1::web_service_client::WebServiceClient;
use devkit_service::Grpc;
use devkit_service::telemetry::{self, ServerAddress};
use tokio::sync::watch;

pub(crate) use self::backend::Backend;
pub(crate) use self::capabilities::Capabilities;
pub(crate) use self::remote::Remote;
pub(crate) use self::replica::is_serving;
pub(crate) use self::url::ServiceUrl;

/// Far more than any call on files should take.
const FILE_DEADLINE: Duration = Duration::from_secs(300);
/// The services enforce the timeouts of commands and fetches. These only outlast the longest.
const COMMAND_DEADLINE: Duration = Duration::from_secs(3600 + 30);
const FETCH_DEADLINE: Duration = Duration::from_secs(60);

/// Where a service runs.
pub(crate) enum Place {
    Embedded(Grpc),
    Separate(Remote),
}

pub(crate) struct Services([Link; 3]);

struct Link {
    grpc: Grpc,
    remote: Option<Remote>,
    server: ServerAddress,
    /// What the service last said that it can do.
    capabilities: watch::Sender<Capabilities>,
}

/// A generated client, with its deadline and the context of one call.
macro_rules! client {
    ($name:ident, $client:ident, $backend:ident, $deadline:expr) => {
        pub(crate) fn $name(&self, context: &CallContext) -> $client<Grpc> {
            let link = self.link(Backend::$backend);
            let grpc = deadline::layer(context::layer(link.grpc.clone(), context), $deadline);
            // The services bound their replies, by a limit that the user may raise.
            $client::new(telemetry::client_layer(grpc, link.server.clone()))
                .max_decoding_message_size(usize::MAX)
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
            let server = match &remote {
                Some(remote) => remote.url().server_address(),
                None => ServerAddress {
                    host: "localhost".into(),
                    port: None,
                },
            };
            let capabilities = watch::Sender::new(Capabilities::default());
            Link {
                grpc: capabilities::layer(grpc, capabilities.clone()),
                remote,
                server,
                capabilities,
            }
        }))
    }

    client!(markdown, MarkdownServiceClient, Markdown, FILE_DEADLINE);
    client!(files, FileServiceClient, Files, FILE_DEADLINE);
    client!(tasks, TaskServiceClient, Files, FILE_DEADLINE);
    client!(commands, CommandServiceClient, Files, COMMAND_DEADLINE);
    client!(web, WebServiceClient, Web, FETCH_DEADLINE);

    /// What a service last said that it can do.
    pub(crate) fn capabilities(&self, backend: Backend) -> Capabilities {
        *self.link(backend).capabilities.borrow()
    }

    /// Asks each service what it can do. One that does not answer keeps what it last said, so its
    /// tools stay listed.
    pub(crate) async fn refresh_capabilities(&self) {
        futures::future::join_all(self.0.iter().map(|link| {
            capabilities::refresh(link.grpc.clone(), link.server.clone(), &link.capabilities)
        }))
        .await;
    }

    /// Resolves when what some service can do has changed.
    pub(crate) async fn capabilities_changed(&self) {
        let mut watches = self.0.each_ref().map(|link| link.capabilities.subscribe());
        let _ =
            futures::future::select_all(watches.iter_mut().map(|watch| Box::pin(watch.changed())))
                .await;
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
