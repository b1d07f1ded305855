//! The two ways in which tools are classed.

use crate::services::Backend;

/// The names by which `--show` and `--hide` take several tools at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Markdown,
    Files,
    Commands,
    Tasks,
    Web,
}

/// What a call does. This decides its hints, its place in a connection's order, and whether
/// read-only allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// Writes, but never removes or replaces anything.
    Adds,
    Changes,
    /// Takes a write back, and is not one that can be taken back.
    Reverts,
    Runs,
    Fetches,
}

impl Group {
    pub(crate) const ALL: [Self; 5] = [
        Self::Markdown,
        Self::Files,
        Self::Commands,
        Self::Tasks,
        Self::Web,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Markdown => "markdown",
            Self::Files => "files",
            Self::Commands => "commands",
            Self::Tasks => "tasks",
            Self::Web => "web",
        }
    }

    pub(crate) fn backend(self) -> Backend {
        match self {
            Self::Markdown => Backend::Markdown,
            Self::Files | Self::Commands | Self::Tasks => Backend::Files,
            Self::Web => Backend::Web,
        }
    }
}

impl Effect {
    pub(crate) fn is_read_only(self) -> bool {
        matches!(self, Self::Reads | Self::Fetches)
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Adds | Self::Changes | Self::Reverts)
    }

    /// Whether something other than Devkit decides how long the call takes.
    pub(crate) fn is_open_ended(self) -> bool {
        matches!(self, Self::Runs | Self::Fetches)
    }
}
