//! What a tool is. Listing, filtering, argument checks, `devkit call` and the reference all derive from a [`Tool`].

mod arguments;
mod envelope;
mod reply;
mod signature;

use std::sync::OnceLock;

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tonic::Status;

pub(crate) use self::arguments::nearest;
pub(crate) use self::envelope::Envelope;
pub(crate) use self::reply::{Answer, Reply};
pub(crate) use self::signature::{Parameter, Signature};
use crate::own_writes::OwnWrites;
use crate::services::{Backend, Services};

/// The arguments of a call, as a client sent them.
pub(crate) type Arguments = Map<String, Value>;

/// What a call has beside its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) services: &'a Services,
    pub(crate) own_writes: &'a OwnWrites,
}

/// A tool, as the struct of its arguments.
///
/// The struct's doc comment is the description that models read. Those of its fields go only to `devkit tools` and
/// the reference, since every client pays for the tool list with every prompt.
pub(crate) trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const GROUP: Group;
    const EFFECT: Effect;
    /// The API level that its service needs.
    const SINCE: u32 = 1;

    /// [`Envelope`] for the Markdown tools, and [`Reply`] for the others.
    type Output: Into<Answer>;

    /// Makes one RPC, and renders its response.
    fn run(self, call: Call<'_>) -> impl Future<Output = Result<Self::Output, Status>> + Send;
}

/// The names by which `--show` and `--hide` take several tools at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Markdown,
    Files,
    Commands,
    Tasks,
    Web,
}

/// What a call does. This decides its hints, its place in a connection's order, and whether read-only allows it.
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

/// A [`Tool`] without its type.
pub(crate) struct Declared {
    pub(crate) name: &'static str,
    pub(crate) group: Group,
    pub(crate) effect: Effect,
    pub(crate) since: u32,
    signature: OnceLock<Signature>,
    describe: fn() -> Signature,
    run: fn(Arguments, Call<'_>) -> BoxFuture<'_, Result<Answer, Status>>,
}

impl Declared {
    pub(crate) fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            group: T::GROUP,
            effect: T::EFFECT,
            since: T::SINCE,
            signature: OnceLock::new(),
            describe: Signature::of::<T>,
            run: |arguments, call| {
                Box::pin(async move { arguments::into_tool::<T>(arguments)?.run(call).await.map(Into::into) })
            },
        }
    }

    pub(crate) fn signature(&self) -> &Signature {
        self.signature.get_or_init(self.describe)
    }

    /// Tasks are Devkit's own notes, so they do not count.
    pub(crate) fn writes_workspace(&self) -> bool {
        self.effect.writes() && self.group != Group::Tasks
    }

    /// Whether a call with these arguments is one that a bare `undo` afterwards would be meant for.
    pub(crate) fn is_undoable_write(&self, arguments: &Arguments) -> bool {
        self.writes_workspace() && self.effect != Effect::Reverts && !arguments::is_dry_run(arguments)
    }

    pub(crate) async fn run(&self, arguments: Arguments, call: Call<'_>) -> Result<Answer, Status> {
        (self.run)(arguments::conform(arguments, self.name, self.signature())?, call).await
    }
}

impl Group {
    pub(crate) const ALL: [Self; 5] = [Self::Markdown, Self::Files, Self::Commands, Self::Tasks, Self::Web];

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

/// For `#[serde(default = "yes")]`.
pub(crate) fn yes() -> bool {
    true
}
