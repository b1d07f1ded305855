use std::sync::Arc;

use devkit_service::Lifecycle;
use tokio_util::sync::CancellationToken;

use crate::gateway::Gateway;
use crate::mcp::{Server, Transport};

/// What every route shares.
#[derive(Clone)]
pub(super) struct App {
    pub(super) gateway: Arc<Gateway>,
    pub(super) lifecycle: Lifecycle,
    /// The program has been asked to end.
    pub(super) closing: CancellationToken,
}

impl App {
    pub(super) fn server(&self, transport: Transport) -> Server {
        Server::new(
            Arc::clone(&self.gateway),
            self.lifecycle.clone(),
            transport,
            self.closing.child_token(),
        )
    }
}
