//! `devkit completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::tool::Group;
use crate::tools;

pub(super) fn script(shell: Shell) -> anyhow::Result<String> {
    let mut command = Cli::command();
    // Until then the subcommands have no arguments.
    command.build();
    let mut command = with_choices(command).mut_subcommands(with_choices);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "devkit", &mut script);
    Ok(String::from_utf8(script)?)
}

/// The real command line checks these names itself, since it can then suggest the nearest.
fn with_choices(command: Command) -> Command {
    let names = || tools::all().iter().map(|tool| tool.name);
    command.mut_args(|argument: Arg| {
        let choices: Vec<_> = match argument.get_id().as_str() {
            "tool" => names().collect(),
            "show" | "hide" => Group::ALL
                .map(Group::name)
                .into_iter()
                .chain(names())
                .collect(),
            "words" => vec!["get", "set", "core.readonly", "commands.list"],
            _ => return argument,
        };
        argument
            .hide(false)
            .value_parser(PossibleValuesParser::new(choices))
    })
}
