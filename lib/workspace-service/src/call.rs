//! From an RPC to a blocking function on the workspace.

use devkit_proto::READ_ONLY_HEADER;
use devkit_proto::service::v1::{CallContext, CapabilitiesResponse};
use devkit_service::telemetry::in_current_trace;
use devkit_service::{Budget, blocking};
use devkit_workspace::{Caller, Cancellation, Error, Root, Workspace, WriteGrant};
use tonic::metadata::MetadataValue;
use tonic::{Request, Response, Status};

use crate::messages::status;

/// What a handler has beside its request.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The root, within what the caller is granted.
    pub workspace: &'a Workspace,
    /// What the reply may hold.
    pub budget: Budget,
    /// Whether both the service's settings and the caller's grants allow commands.
    pub may_run_commands: bool,
}

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Answers an RPC with a `handler` that may block. Dropping the future cancels the handler, unless
/// it has begun to write.
pub async fn serve<Q: Send + 'static, R: Send + 'static, E: Into<Status>>(
    root: &Root,
    request: Request<Q>,
    handler: impl FnOnce(Call<'_>, Q) -> Result<R, E> + Send + 'static,
) -> Result<Response<R>, Status> {
    let context = CallContext::of(request.metadata())?;
    let budget = Budget::new(root.settings().max_output(), context.framing);
    let grants = context.grants.unwrap_or_default();
    // A command could write anywhere in the root.
    let may_run_commands =
        !grants.no_commands && grants.write.is_none() && !root.settings().read_only;
    let caller = Caller {
        cancellation: Cancellation::default(),
        read_only: grants.read_only,
        write: grants.write.map(|paths| WriteGrant::new(paths.globs)),
        client: context.client,
        highest_change: context.highest_change,
    };
    let _cancel_on_drop = CancelOnDrop(caller.cancellation.clone());
    let root = root.clone();
    blocking(in_current_trace(move || {
        let workspace = root.enter_as(caller).map_err(status)?;
        // They hold the call's place in the limit, and keep the program from exiting in mid-write.
        let (_, _extensions, message) = request.into_parts();
        let reply = handler(
            Call {
                workspace: &workspace,
                budget,
                may_run_commands,
            },
            message,
        );
        let mut outcome =
            reply
                .map_err(Into::into)
                .and_then(|reply| match workspace.check_whole() {
                    // A write is seen through once it has begun.
                    Ok(()) | Err(Error::Cancelled) => Ok(Response::new(reply)),
                    Err(error) => Err(status(error)),
                });
        let metadata = outcome
            .as_mut()
            .map_or_else(Status::metadata_mut, Response::metadata_mut);
        let read_only = if workspace.is_read_only() {
            "true"
        } else {
            "false"
        };
        metadata.insert(READ_ONLY_HEADER, MetadataValue::from_static(read_only));
        outcome
    }))
    .await?
}

/// What the `Capabilities` RPC of a service on a root reports.
pub fn capabilities(root: &Root) -> CapabilitiesResponse {
    CapabilitiesResponse {
        read_only: root.is_read_only(),
        commands_disabled: root.settings().read_only,
    }
}
