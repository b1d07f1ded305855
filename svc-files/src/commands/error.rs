use std::io;

use devkit_proto::service::v1::Reason;
use tonic::Status;

/// Why a command was not run. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Workspace(#[from] devkit_workspace::Error),
    #[error("{0}")]
    Argument(&'static str),
    #[error("there is no command {name:?}; {advice}")]
    Unknown { name: String, advice: String },
    #[error("{name} takes {wanted}, but was given {given}")]
    ArgumentCount {
        name: String,
        wanted: String,
        given: usize,
    },
    #[error(
        "{name}_{key} under [commands] in .nixdevkit/config.ini {cause}; ask the user to mend it"
    )]
    Setting {
        name: String,
        key: &'static str,
        cause: &'static str,
    },
    #[error(
        "cannot run {name}: {source}; check the program that {name}_cmdline names in .nixdevkit/config.ini"
    )]
    Program { name: String, source: io::Error },
    #[error(
        "cannot run {name}: its program is not executable, or is neither in the root nor on PATH; \
         for one elsewhere, the user can start Devkit with --sandbox-read and its folder"
    )]
    ProgramDenied { name: String },
    #[error("the command was not run: {0}")]
    Start(io::Error),
    #[error("the command was started, but its end is not known: {0}")]
    Lost(io::Error),
    #[error(
        "commands cannot be confined here, since this system has no Landlock (Linux 5.13 or later, \
         with that module on); the user can start Devkit with --no-sandbox, which gives commands \
         all of their rights"
    )]
    NoSandbox,
    #[error("commands are off, since Devkit was started with --read-only")]
    Disabled,
    #[error("{0} commands are running already; nothing was started, so retry when one has ended")]
    TooMany(usize),
    #[error("the command was not started, since Devkit is shutting down")]
    ShuttingDown,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let reason = match error {
            Error::Workspace(error) => return devkit_workspace_service::status(error),
            Error::Disabled | Error::NoSandbox => Reason::ReadOnly,
            Error::TooMany(_) | Error::ShuttingDown => Reason::Unavailable,
            Error::Start(_) | Error::Lost(_) => Reason::WriteError,
            Error::Argument(_)
            | Error::Unknown { .. }
            | Error::ArgumentCount { .. }
            | Error::Setting { .. }
            | Error::Program { .. }
            | Error::ProgramDenied { .. } => Reason::InvalidInput,
        };
        reason.status(error)
    }
}
