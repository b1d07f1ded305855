//! The web service as a program of its own.

use std::process::ExitCode;

use clap::Parser;
use devkit_service::{Address, ProgramArgs, Threads, without_empty_variable};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Devkit's web service: pages as Markdown, and search, by gRPC.
#[derive(Parser)]
#[command(name = "devkit-web", version, mut_args = without_empty_variable)]
struct Cli {
    /// Where to listen
    #[arg(
        long,
        env = "DEVKIT_ADDRESS",
        value_name = "HOST:PORT",
        default_value = "localhost:50053"
    )]
    address: Address,

    /// The most text of a page in one reply, if that is to be less than 200
    #[arg(long, env = "DEVKIT_MAX_OUTPUT_KB", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=8192))]
    max_output_kb: Option<u32>,

    #[command(flatten)]
    settings: devkit_web::Settings,

    #[command(flatten)]
    program: ProgramArgs,
}

fn main() -> ExitCode {
    if let Some(status) = devkit_web::convert_if_asked() {
        return status;
    }
    let cli = Cli::parse();
    let max_output = cli.max_output_kb.map(|kb| kb as usize * 1024);
    devkit_service::serve(
        "devkit-web",
        cli.address,
        cli.program,
        Threads::PerCore,
        move |_| devkit_web::service(&cli.settings, max_output),
    )
}
