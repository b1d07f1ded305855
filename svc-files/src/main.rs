//! The file service as a program of its own.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use devkit_files::CommandSettings;
use devkit_service::{Address, ProgramArgs, Threads, without_empty_variable};
use devkit_workspace::Root;
use devkit_workspace_service::WorkspaceArgs;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Devkit's file service: files, commands, tasks and undo, by gRPC.
#[derive(Parser)]
#[command(name = "devkit-files", version, mut_args = without_empty_variable)]
struct Cli {
    /// The folder to work in [default: the working directory]
    root: Option<PathBuf>,

    /// Where to listen
    #[arg(
        long,
        env = "DEVKIT_ADDRESS",
        value_name = "HOST:PORT",
        default_value = "localhost:50052"
    )]
    address: Address,

    #[command(flatten)]
    workspace: WorkspaceArgs,

    #[command(flatten)]
    commands: CommandSettings,

    #[command(flatten)]
    program: ProgramArgs,
}

fn main() -> ExitCode {
    let as_child = devkit_files::launch_if_asked().or_else(devkit_documents::convert_if_asked);
    if let Some(status) = as_child {
        return status;
    }
    let mut cli = Cli::parse();
    cli.commands.token_files.extend(cli.program.secret_files());
    devkit_service::serve(
        "devkit-files",
        cli.address,
        cli.program,
        Threads::One,
        move |lifecycle| {
            Ok(devkit_files::service(
                &Root::open(cli.root.as_deref(), &cli.workspace.settings())?,
                cli.commands,
                lifecycle,
            ))
        },
    )
}
