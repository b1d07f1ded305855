//! Listing and calling tools, whatever the transport.

use std::num::NonZeroUsize;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};

use devkit_access::{AuditLog, Identity};
use devkit_proto::service::v1::Reason;
use devkit_service::CallLimit;
use futures::FutureExt;
use tonic::Status;

use crate::audit::{self, Audited};
use crate::own_writes::OwnWrites;
use crate::selection::Selection;
use crate::services::Services;
use crate::tool::{Answer, Arguments, Caller, Declared, Effect, Reply, framing};
use crate::tools;

/// A longer `file` is no path, and is not echoed.
const MAX_ECHO_BYTES: usize = 4096;
/// How much of an unknown tool's name is logged.
const MAX_NAME_BYTES: usize = 64;
const STOPPED: &str = "the call had started, but was stopped since Devkit is shutting down";

pub(crate) struct Gateway {
    pub(crate) services: Services,
    selection: Selection,
    limit: CallLimit,
    audit_log: Option<AuditLog>,
    /// Each service knows only of the numbers that it has seen, so one could repeat another's if
    /// the journal is deleted.
    highest_change: AtomicU64,
}

impl Gateway {
    pub(crate) fn new(
        services: Services,
        selection: Selection,
        max_calls: NonZeroUsize,
        audit_log: Option<AuditLog>,
    ) -> Self {
        Self {
            services,
            selection,
            limit: CallLimit::new(max_calls),
            audit_log,
            highest_change: AtomicU64::new(0),
        }
    }

    /// The tools that a client can call, going by what the services last said.
    pub(crate) fn listed(&self, identity: &Identity) -> impl Iterator<Item = &'static Declared> {
        tools::all().iter().filter(|tool| {
            let service = self.services.capabilities(tool.group.backend());
            self.selection.refusal(tool, &identity.rights).is_none()
                && !(service.read_only && tool.writes_workspace())
                && !(service.commands_disabled && tool.effect == Effect::Runs)
        })
    }

    /// Calls a tool, unless `shutdown` comes first. There is always a reply, and dropping the
    /// future cancels the call.
    pub(crate) async fn call(
        &self,
        tool: &Declared,
        arguments: Arguments,
        identity: &Identity,
        own_writes: &OwnWrites,
        shutdown: impl Future<Output = ()>,
    ) -> Reply {
        let file = tool
            .echoed_file(&arguments)
            .filter(|file| file.len() <= MAX_ECHO_BYTES)
            .map(str::to_owned);
        let audit_log = self.audit_log.as_ref();
        let mut audited = audit_log.map(|log| Audited::begin(log, identity, tool.name, &arguments));
        if let Some(refusal) = self.selection.refusal(tool, &identity.rights) {
            if tool.is_undoable_write(&arguments) {
                // It counts as a write that has failed.
                drop(own_writes.begin());
            }
            if let Some(audited) = audited {
                audited.deny();
            }
            return Reply::of(Err(refusal), tool, file.as_deref());
        }
        if let Some(audited) = audited.as_mut().filter(|_| !tool.effect.is_read_only()) {
            audited.start_write(&arguments);
        }
        let caller = Caller {
            services: &self.services,
            grants: self.selection.grants(&identity.rights),
            author: identity.author.clone(),
            own_writes,
            highest_change: self.highest_change.load(Ordering::Relaxed),
            echoed_bytes: file.as_deref().map_or(0, framing::json_bytes),
        };
        let outcome = tokio::select! {
            biased;
            outcome = AssertUnwindSafe(self.run(tool, arguments, caller)).catch_unwind() => {
                outcome.unwrap_or_else(|_| Err(Status::internal("the gateway panicked")))
            }
            () = shutdown => {
                // Its line stays that of a call with no answer.
                audited = None;
                Err(Reason::Unavailable.status(STOPPED))
            }
        };
        if let Some(audited) = audited {
            audited.end(outcome.as_ref(), &self.services).await;
        }
        if let Some(log) = self.audit_log_for_writes(tool) {
            // The call has taken effect. A line that cannot be written waits, and stops the next.
            let _ = log.flush().await;
        }
        Reply::of(outcome, tool, file.as_deref())
    }

    /// Logs the call of a tool that does not exist.
    pub(crate) fn audit_unknown(&self, tool: &str, identity: &Identity) {
        if let Some(log) = &self.audit_log {
            let name = &tool[..tool.floor_char_boundary(MAX_NAME_BYTES)];
            drop(Audited::begin(log, identity, name, &Arguments::new()));
        }
    }

    pub(crate) fn has_audit_log(&self) -> bool {
        self.audit_log.is_some()
    }

    /// The audit log, if a call of this tool has to wait for it.
    fn audit_log_for_writes(&self, tool: &Declared) -> Option<&AuditLog> {
        let log = self.audit_log.as_ref();
        log.filter(|_| !tool.effect.is_read_only())
    }

    /// What a service cannot do is left for it to refuse, since it knows better than the gateway
    /// does.
    async fn run(
        &self,
        tool: &Declared,
        arguments: Arguments,
        caller: Caller<'_>,
    ) -> Result<Answer, Status> {
        let is_write = tool.is_undoable_write(&arguments);
        let write = is_write.then(|| caller.own_writes.begin());
        let _place = self.limit.admit()?;
        if let Some(log) = self.audit_log_for_writes(tool) {
            audit::check_writable(log).await?;
        }
        let answer = tool.run(arguments, caller).await?;
        if let Some(write) = write {
            self.highest_change.fetch_max(
                answer.change().map_or(0, |change| change.number),
                Ordering::Relaxed,
            );
            write.finish(answer.change());
        }
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use devkit_service::Grpc;

    use super::*;
    use crate::services::Place;

    #[tokio::test]
    async fn a_panic_is_answered() {
        let broken = || Place::Embedded(Grpc::new(|_| async { panic!("a bug") }));
        let gateway = Gateway::new(
            Services::new(broken(), broken(), broken()),
            Selection::default(),
            NonZeroUsize::MIN,
            None,
        );
        // The second call also shows that the first gave its place back.
        for (tool, code) in [
            ("md_get_section", "UNAVAILABLE"),
            ("md_delete_section", "OUTCOME_UNKNOWN"),
        ] {
            let arguments = Arguments::from_iter([
                ("file".into(), "a.md".into()),
                ("heading".into(), "A".into()),
            ]);
            let reply = gateway
                .call(
                    tools::named(tool).unwrap(),
                    arguments,
                    &Identity::default(),
                    &OwnWrites::default(),
                    std::future::pending(),
                )
                .await;
            assert!(
                reply.failed && reply.result.contains(code) && reply.result.contains("panicked"),
                "{reply:?}"
            );
        }
    }
}
