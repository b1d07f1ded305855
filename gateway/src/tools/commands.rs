//! The tools for configured commands.

use devkit_proto::files::v1::exec_command_response::End;
use devkit_proto::files::v1::{self as pb, Interruption};
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use crate::tool::{Call, Declared, Effect, Group, Reply, Tool, framing};

/// What the labels of a listed command take, and that of each of its arguments.
const COMMAND_LABEL_BYTES: u32 = 90;
const ARGUMENT_LABEL_BYTES: u32 = 12;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::of::<AvailableCommands>(),
        Declared::of::<ExecCommand>(),
    ]
}

/// List the commands that the user has configured for exec_command, such as build and test, with
/// their arguments.
#[derive(Deserialize, JsonSchema)]
struct AvailableCommands {}

impl Tool for AvailableCommands {
    const NAME: &str = "available_commands";
    const GROUP: Group = Group::Commands;
    const EFFECT: Effect = Effect::Reads;
    type Output = Reply;

    fn framing(&self) -> Framing {
        Framing {
            entry_bytes: ARGUMENT_LABEL_BYTES,
            ..framing::lines(COMMAND_LABEL_BYTES)
        }
    }

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let list = call
            .commands()
            .list_commands(pb::ListCommandsRequest {})
            .await?
            .into_inner();
        let none = "no command is configured; the user can add them under [commands] in \
                    .nixdevkit/config.ini";
        Ok(Reply::new(
            list.commands
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join("\n\n"),
        )
        .note(list.commands.is_empty().then(|| none.to_owned()))
        .unlisted(list.omitted, "commands"))
    }
}

fn describe(command: &pb::Command) -> String {
    let mut lines = vec![format!("Command: {}", command.name)];
    lines.extend(
        command
            .arguments
            .iter()
            .map(|name| format!("Arguments: {name}")),
    );
    if command.arguments.is_empty() {
        lines.push("Arguments: no arguments are taken, invoke without arguments".to_owned());
    }
    lines.extend(
        command
            .description
            .as_ref()
            .map(|text| format!("Description: {text}")),
    );
    lines.join("\n")
}

/// Run one of available_commands in the root, with exactly its arguments; there is no shell. Gives
/// stdout and stderr, and notes a failing exit status. timeout is in seconds. Cannot be undone.
#[derive(Deserialize, JsonSchema)]
struct ExecCommand {
    /// The command's name.
    name: String,
    /// Its arguments, in order. Each is passed as one word.
    #[serde(default)]
    arguments: Vec<String>,
    /// The seconds, up to 3600, after which the command and all that it started are stopped.
    #[serde(default = "a_minute")]
    timeout: f64,
}

fn a_minute() -> f64 {
    60.0
}

impl Tool for ExecCommand {
    const NAME: &str = "exec_command";
    const GROUP: Group = Group::Commands;
    const EFFECT: Effect = Effect::Runs;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let Self {
            name,
            arguments,
            timeout,
        } = self;
        let request = pb::ExecCommandRequest {
            name,
            arguments,
            timeout_seconds: Some(timeout),
        };
        let ran = call.commands().exec_command(request).await?.into_inner();
        let interruption = ran.interruption();
        let omitted = ran.omitted_bytes;

        let mut text = ran.output;
        if omitted > 0 {
            text.extend((!text.ends_with('\n')).then_some('\n'));
            text += &format!("[… {omitted} bytes omitted …]\n{}", ran.output_tail);
        }
        if interruption == Interruption::Timeout {
            text.insert_str(0, "Command timed out. Partial output.\n");
        }
        let ending = match (interruption, ran.end) {
            (Interruption::Timeout, _) => Some(format!(
                "stopped after {timeout} s; timeout can be up to 3600"
            )),
            (Interruption::Shutdown, _) => {
                Some("stopped early, since Devkit is shutting down".to_owned())
            }
            (_, Some(End::ExitStatus(0)) | None) => None,
            (_, Some(End::ExitStatus(status))) => Some(format!("exit status {status}")),
            (_, Some(End::Signal(signal))) => Some(format!(
                "exit status {}: killed by signal {signal}",
                128 + signal
            )),
        };
        let cut = (omitted > 0).then(|| {
            format!("the output was too long, so {omitted} bytes of its middle are omitted")
        });
        Ok(Reply::new(text).note(ending).note(cut))
    }
}
