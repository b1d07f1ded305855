//! The one place where responses and errors become the text that a client gets.

use devkit_proto::service::v1::{Change, Failure, Reason};
use tonic::{Code, Status};

use super::{Declared, Envelope, Group};

/// The outcome of a call.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
    pub(crate) result: String,
    /// All that is not the result itself, a line each.
    pub(crate) notes: Vec<String>,
    pub(crate) failed: bool,
    /// What a write did to the history.
    pub(crate) change: Option<Change>,
}

/// What a tool makes of a response.
pub(crate) enum Answer {
    Text(Reply),
    Json(Envelope),
}

impl Reply {
    pub(crate) fn new(result: impl Into<String>) -> Self {
        Self { result: result.into(), ..Self::default() }
    }

    /// Adds a note, if there is one to add.
    pub(crate) fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    /// Renders how a call of `tool` on `file` ended.
    pub(crate) fn of(outcome: Result<Answer, Status>, tool: &Declared, file: Option<&str>) -> Self {
        match outcome.map_err(|status| explain(&status, tool)) {
            Ok(Answer::Text(reply)) => reply,
            Ok(Answer::Json(envelope)) => Self::new(envelope.render(tool.name, file)),
            Err((failure, message)) if tool.group == Group::Markdown => {
                Self { failed: true, ..Self::new(Envelope::failure(&failure, message).render(tool.name, file)) }
            }
            Err((_, message)) => Self { failed: true, ..Self::new(message) },
        }
    }
}

impl Answer {
    pub(crate) fn change(&self) -> Option<Change> {
        match self {
            Self::Text(reply) => reply.change,
            Self::Json(envelope) => envelope.change,
        }
    }
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self::Text(reply)
    }
}

impl From<Envelope> for Answer {
    fn from(envelope: Envelope) -> Self {
        Self::Json(envelope)
    }
}

/// Gives a reason and a way out to the statuses that have none, since gRPC itself raised them.
fn explain(status: &Status, tool: &Declared) -> (Failure, String) {
    let (service, cause) = (tool.group.backend().name(), status.message());
    let (reason, message) = match (Failure::of(status), status.code()) {
        (Some(failure), _) if failure.reason() != Reason::OutcomeUnknown => return (failure, cause.to_owned()),
        (None, Code::Unauthenticated) => (
            Reason::Unavailable,
            format!("the {service} service refused the gateway's token; give the right one as --{service}-token-file"),
        ),
        (None, Code::PermissionDenied) => (
            Reason::Unavailable,
            format!(
                "the {service} service has no token and runs as another user; give it one, and the gateway --{service}-token-file"
            ),
        ),
        (None, Code::Unimplemented) => (
            Reason::Unavailable,
            format!("the {service} service lacks this call; check --{service}-url, or upgrade the service"),
        ),
        _ if tool.effect.is_read_only() => (Reason::Unavailable, format!("the {service} service failed: {cause}")),
        _ => {
            let check = match tool.group {
                Group::Tasks => "call tasks_list",
                Group::Commands => "look for the command's effects",
                _ => "read the file, or call undo with list=true,",
            };
            let advice = format!("it was not retried, so {check} before you repeat it");
            (Reason::OutcomeUnknown, format!("the outcome is unknown ({service} service: {cause}); {advice}"))
        }
    };
    (Failure { reason: reason.into(), alternatives: Vec::new() }, message)
}
