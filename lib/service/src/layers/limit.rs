use std::num::NonZeroUsize;
use std::sync::Arc;

use devkit_proto::service::v1::Reason;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use crate::grpc::Grpc;
use crate::lifecycle::Lifecycle;

/// A bound on the calls that run at once. Excess calls are refused rather than queued, so that
/// waits stay short.
#[derive(Clone, Debug)]
pub struct CallLimit(Arc<Semaphore>);

impl CallLimit {
    /// A limit of `calls` at once.
    pub fn new(calls: NonZeroUsize) -> Self {
        Self(Arc::new(Semaphore::new(
            calls.get().min(Semaphore::MAX_PERMITS),
        )))
    }

    /// A place for one call, until the permit is dropped.
    pub fn admit(&self) -> Result<OwnedSemaphorePermit, Status> {
        Arc::clone(&self.0).try_acquire_owned().map_err(|_| {
            Reason::Unavailable.status(
                "too many calls are running (--max-calls); nothing was done, so retry shortly",
            )
        })
    }
}

/// A handler that outlives a cancelled call keeps the request's extensions, and with them its place
/// and the program.
pub(crate) fn layer(inner: Grpc, limit: CallLimit, lifecycle: Lifecycle) -> Grpc {
    inner.behind(move |request| {
        let held = Arc::new((limit.admit()?, lifecycle.hold()));
        request.extensions_mut().insert(Arc::clone(&held));
        Ok(held)
    })
}
