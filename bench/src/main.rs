//! Devkit's benchmarks. They drive the built programs over their real transports.

mod client;
mod extraction;

use clap::Parser;

#[derive(Parser)]
#[command(name = "devkit-bench")]
enum Command {
    /// Score the extraction of main content on a folder laid out like Mozilla's Readability test pages
    Extraction(extraction::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Extraction(args) => args.run(),
    }
}
