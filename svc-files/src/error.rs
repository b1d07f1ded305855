use std::io;

use devkit_proto::service::v1::Reason;
use tonic::Status;

use crate::files::{Misfit, SyntaxError};

/// Why a call was refused. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Workspace(#[from] devkit_workspace::Error),
    #[error("{0}")]
    Argument(&'static str),
    #[error("the pattern is not a valid regex; escape special characters with a backslash\n{0}")]
    Regex(String),

    #[error("the range {start}:{end} is reversed; it counts from 0 and excludes its end")]
    ReversedRange { start: u64, end: u64 },
    #[error("old_text does not occur in {place}; {advice}")]
    TextAbsent { place: String, advice: String },
    #[error(
        "old_text occurs more than once in {place}, at lines {lines} (counting from 1); add surrounding text to it, \
         or give a line_range such as {first}"
    )]
    TextRepeated { place: String, lines: String, first: String },
    #[error(
        "{0} has over 2,000,000 matches, or over 64 MiB of replacements; use a narrower pattern or a shorter \
         replacement"
    )]
    TooManyMatches(String),

    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("{path}: {misfit}; nothing was changed")]
    Misfit { path: String, misfit: Misfit },
    #[error("{0} holds lines that the patch does not remove, so it was not deleted; use rm, or list them all")]
    NotEmptied(String),

    #[error("there is no command {name:?}; {advice}")]
    UnknownCommand { name: String, advice: String },
    #[error("{name} takes {wanted}, but was given {given}")]
    ArgumentCount { name: String, wanted: String, given: usize },
    #[error("{name}_cmdline under [commands] in .nixdevkit/config.ini {cause}; ask the user to mend it")]
    CommandLine { name: String, cause: &'static str },
    #[error("cannot run {name}: {source}; check the program that {name}_cmdline names in .nixdevkit/config.ini")]
    Process { name: String, source: io::Error },
    #[error("commands are off, since Devkit was started with --read-only")]
    CommandsDisabled,
    #[error("{0} commands are running already; nothing was started, so retry when one has ended")]
    TooManyCommands(usize),

    #[error("there is no task {0:?}; tasks_list shows the IDs")]
    UnknownTask(String),
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let reason = match error {
            Error::Workspace(error) => return error.into(),
            Error::ReversedRange { .. } => Reason::InvalidLineRange,
            Error::TextAbsent { .. } | Error::Misfit { .. } | Error::NotEmptied(_) => Reason::Conflict,
            Error::CommandsDisabled => Reason::ReadOnly,
            Error::TooManyCommands(_) => Reason::Unavailable,
            Error::Argument(_)
            | Error::Regex(_)
            | Error::TextRepeated { .. }
            | Error::TooManyMatches(_)
            | Error::Syntax(_)
            | Error::UnknownCommand { .. }
            | Error::ArgumentCount { .. }
            | Error::CommandLine { .. }
            | Error::Process { .. }
            | Error::UnknownTask(_) => Reason::InvalidInput,
        };
        reason.status(error)
    }
}

impl From<regex::Error> for Error {
    fn from(error: regex::Error) -> Self {
        match error {
            regex::Error::CompiledTooBig(_) => {
                Self::Argument("the pattern takes over 10 MiB once compiled; shorten it, or lower its repeat counts")
            }
            // The message repeats the pattern and ends with the cause, which a long one would push out of the reply.
            _ => Self::Regex(match error.to_string() {
                long if long.len() > 1000 => long.lines().last().unwrap_or_default().to_owned(),
                message => message,
            }),
        }
    }
}
