//! The command line.

mod call;
mod client;
mod completions;
mod config;
mod go_flags;
mod health;
mod init;
mod reference;
mod serve;
mod setup;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use devkit_service::{LogFormat, Threads, without_empty_variable};

const EXAMPLES: &str = "\
Examples:
  devkit init                            Set up the project in the working directory
  devkit ~/notes                         Serve a folder to an MCP client on stdio
  devkit --http ~/notes                  Serve it at http://localhost:8080/mcp
  devkit tools                           See the tools and their arguments
  devkit call outline path=README.md     Try one on the working directory";

/// An MCP server with precise, cheap and safe tools for Markdown, files, commands, tasks and the
/// web.
#[derive(Parser)]
#[command(name = "devkit", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
#[command(mut_args = without_empty_variable)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    serve: serve::Args,
}

// Only the one that is used is built, since `call` has nearly all of the server's flags again.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Add Devkit to a project's MCP clients, and offer its build and test commands
    Init(init::Args),
    #[command(about = call::ABOUT)]
    Call(Box<call::Args>),
    /// Describe the tools
    Tools(reference::Args),
    /// Read or change a setting in ROOT/.nixdevkit/config.ini
    Config(config::Args),
    /// Ask a gateway or a service whether it is ready, and exit with 1 if it is not
    Health(health::Args),
    /// Print the script that completes this command in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

pub(crate) fn main() -> ExitCode {
    let mut command = Cli::command();
    let matches = command
        .try_get_matches_from_mut(go_flags::translate(std::env::args_os()))
        .unwrap_or_else(|mut error| {
            if error.use_stderr()
                && std::env::args_os().skip(2).any(|word| word == "call")
                && std::env::args_os()
                    .nth(1)
                    .is_some_and(|first| first != "call")
            {
                error = command.error(
                    error.kind(),
                    "flags go after the subcommand: devkit call TOOL [KEY=VALUE ...] [FLAGS]",
                );
            }
            error.exit()
        });
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let given = setup::Given::new(&command, &matches);
    let log_format = match &cli.command {
        None => cli.serve.program.log_format,
        Some(Command::Call(call)) => call.program.log_format,
        Some(_) => LogFormat::Text,
    };
    let threads = if cli.command.is_none() && cli.serve.is_http() {
        Threads::PerCore
    } else {
        Threads::One
    };
    devkit_service::run(
        "devkit",
        log_format,
        threads,
        async move |lifecycle| match cli.command {
            None => cli.serve.run(&given, lifecycle).await,
            Some(Command::Call(call)) => call.run(&given, &lifecycle).await,
            Some(Command::Init(init)) => init.run(),
            Some(Command::Tools(tools)) => tools.run(),
            Some(Command::Config(config)) => config.run(),
            Some(Command::Health(health)) => health.run().await,
            Some(Command::Completions { shell }) => print(&completions::script(shell)?),
        },
    )
}

/// Prints whole lines. A reader that has had enough, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<ExitCode> {
    let end = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    match write!(std::io::stdout(), "{text}{end}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
