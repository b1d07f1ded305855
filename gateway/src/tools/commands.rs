//! The tools for configured commands.

use devkit_proto::files::v1::exec_command_response::End;
use devkit_proto::files::v1::{self as pb, Grant, Interruption};
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::files::in_one_line;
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
        .note((!list.unused_keys.is_empty()).then(|| {
            format!("nothing uses these keys under [commands]; each is misspelt, or its command is not in list: {}", list.unused_keys.join(", "))
        }))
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

/// Run one of available_commands in the root, sandboxed; no shell. An argument named x? is optional,
/// x... repeats. Gives stdout and stderr; notes a failing exit status and a change to undo. timeout
/// is in seconds.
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
        let denied = denial(&ran);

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
        let cut = (omitted > 0).then(|| match ran.kept_output {
            Some(pb::KeptOutput { number, cut }) => {
                let part = if cut {
                    "the first 64 MiB are"
                } else {
                    "the whole output is"
                };
                format!("{part} in run:{number}, which read and grep take as a path")
            }
            None => {
                format!("the output was too long, so {omitted} bytes of its middle are omitted")
            }
        });
        let mut reply = Reply::new(text).note(ending).note(cut).note(denied);
        reply.change = ran.changes.as_ref().and_then(|changes| changes.change);
        reply.notes.extend(changes(ran.changes.unwrap_or_default()));
        Ok(reply)
    }
}

/// The flags that may make a failed command work.
fn denial(ran: &pb::ExecCommandResponse) -> Option<String> {
    let flags = ran.missing_grants().filter_map(|grant| match grant {
        Grant::Unspecified => None,
        Grant::ReadOrWrite => Some("--sandbox-read PATH or --sandbox-write PATH"),
        Grant::Write => Some("--sandbox-write PATH"),
        Grant::Network => Some("--sandbox-network"),
        Grant::Secrets => Some("--allow-secrets GLOB"),
        Grant::ProtectedFiles => Some("--allow-write GLOB"),
        Grant::Repository => Some("--sandbox-read PATH for the repository around the root"),
    });
    let mut flags: Vec<_> = flags.map(str::to_owned).collect();
    if !ran.missing_variables.is_empty() {
        flags.push(format!("--sandbox-env {}", ran.missing_variables.join(",")));
    }
    (!flags.is_empty()).then(|| {
        format!(
            "if the sandbox is the cause, the user can start Devkit with {}",
            flags.join(", ")
        )
    })
}

/// The notes on what a command did to the root.
fn changes(changes: pb::CommandChanges) -> impl Iterator<Item = String> {
    let pb::CommandChanges {
        change,
        changed,
        unrecorded,
        recording_failure,
        put_back,
        displaced_in,
        put_back_failure,
        shared_changes,
    } = changes;
    let number = change.map_or(0, |change| change.number);
    let changed = changed.map(|paths| match number {
        0 => format!("changed: {}", in_one_line(paths)),
        _ => format!("change {number}: {}", in_one_line(paths)),
    });
    let shared = shared_changes.split_last().map(|(last, others)| {
        let others: Vec<_> = others.iter().map(u64::to_string).collect();
        let changes = match others.join(", ") {
            none if none.is_empty() => format!("change {last}"),
            others => format!("changes {others} and {last}"),
        };
        format!("commands ran at the same time, so {changes} may hold the work of any of them")
    });
    let displaced = displaced_in.map_or_else(String::new, |folder| {
        format!("; what was there is kept in {folder}")
    });
    let notes = [
        changed,
        shared,
        recording_failure.map(|cause| format!("not recorded, so its changes cannot be undone: {cause}")),
        unrecorded.map(|paths| format!("not recorded, since they are over 64 MiB, have no copy, or another call made or removed them meanwhile: {}", in_one_line(paths))),
        put_back.map(|paths| format!("put back, since commands may not change them (see --allow-write and --allow-secrets): {}{displaced}", in_one_line(paths))),
        put_back_failure.map(|cause| format!("warning: tell the user that a protected file may have changed, and could not be put back: {cause}")),
    ];
    notes.into_iter().flatten()
}
