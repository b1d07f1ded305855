//! The Markdown service as a program of its own.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use devkit_service::{Address, ProgramArgs, Threads, without_empty_variable};
use devkit_workspace::Root;
use devkit_workspace_service::WorkspaceArgs;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Devkit's Markdown service: sections, front matter, search and links, by gRPC.
#[derive(Parser)]
#[command(name = "devkit-markdown", version, mut_args = without_empty_variable)]
struct Cli {
    /// The folder that the service is confined to [default: the working directory]
    root: Option<PathBuf>,

    /// Where to listen
    #[arg(
        long,
        env = "DEVKIT_ADDRESS",
        value_name = "HOST:PORT",
        default_value = "localhost:50051"
    )]
    address: Address,

    #[command(flatten)]
    workspace: WorkspaceArgs,

    #[command(flatten)]
    program: ProgramArgs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    devkit_service::serve(
        "devkit-markdown",
        cli.address,
        cli.program,
        Threads::One,
        move |_| {
            devkit_markdown::service(&Root::open(cli.root.as_deref(), &cli.workspace.settings())?)
        },
    )
}
