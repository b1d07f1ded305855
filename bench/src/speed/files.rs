//! Work on many source files.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::ensure;
use serde_json::{Value, json};

use super::{Args, output};
use crate::client::{self, Client};
use crate::corpus;
use crate::measure::{Comparison, seconds, timed};

/// Rare enough for one reply, so that neither side can stop early.
pub(super) const PATTERN: &str = r"fn \w+_timeout\w*\(";

pub(super) fn walk(args: &Args) -> anyhow::Result<()> {
    let root = tempfile::tempdir()?;
    let count = corpus::copy(
        args.sources()?,
        root.path(),
        "rs",
        args.size.pick(10_000, 30),
    )?
    .len();
    corpus::copy_rules(args.sources()?, root.path())?;
    std::fs::write(root.path().join("build.rs"), "fn a_timeout() {}\n")?;
    // Other sources may have more matches than a reply holds by default.
    let mut devkit = Client::start(client::devkit(root.path())?.args(["--max-output-kb", "1024"]))?;
    let cases: [(&str, Value, &[&str]); 2] = [
        (
            "grep",
            json!({"pattern": PATTERN}),
            &["--line-number", PATTERN],
        ),
        (
            "find",
            json!({"pattern": "**/b*.rs"}),
            &["--files", "--type-add", "wanted:b*.rs", "--type", "wanted"],
        ),
    ];
    for (tool, arguments, words) in cases {
        let mut found = String::new();
        let mut wanted = String::new();
        let mut ours = || {
            timed(|| {
                devkit
                    .call(tool, arguments.clone())
                    .map(|reply| found = reply.text)
            })
            .map(|run| run.0)
        };
        let mut ripgrep = Command::new("rg");
        ripgrep
            .current_dir(root.path())
            .args([
                "--no-config",
                "--hidden",
                "--no-require-git",
                "--no-ignore-parent",
                "--no-ignore-global",
            ])
            .args(words);
        let mut theirs =
            || timed(|| output(&mut ripgrep).map(|text| wanted = text)).map(|run| run.0);
        let mut compare = || args.size.alternate(31, [&mut ours, &mut theirs]);
        let alone = compare()?;
        let crowded = on_busy_cores(compare)?;
        ensure!(
            found.lines().collect::<BTreeSet<_>>() == wanted.lines().collect(),
            "{tool} and ripgrep disagree"
        );
        let work = &format!("`{tool}` over {count} source files");
        Comparison {
            work,
            beside: "ripgrep, unsorted",
            target: 1.0,
        }
        .print(seconds, alone.each_ref())?;
        Comparison {
            work: "The same while another program keeps all cores busy",
            beside: "ripgrep, unsorted",
            target: 1.25,
        }
        .print(seconds, crowded.each_ref())?;
    }
    Ok(())
}

/// Does some `work` beside a spinning thread for each core, which stand for a build.
fn on_busy_cores<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let cores = std::thread::available_parallelism()?.get();
    // The threads end when this is dropped, also after a panic.
    let in_use = Arc::new(());
    for _ in 0..cores {
        let in_use = Arc::downgrade(&in_use);
        std::thread::spawn(move || {
            while in_use.strong_count() > 0 {
                std::hint::spin_loop();
            }
        });
    }
    work()
}

pub(super) fn sed(args: &Args) -> anyhow::Result<()> {
    let roots = [tempfile::tempdir()?, tempfile::tempdir()?];
    let mut paths = Vec::new();
    for root in &roots {
        paths = corpus::copy(args.sources()?, root.path(), "rs", args.size.pick(1000, 5))?;
        for path in paths.iter().map(|path| root.path().join(path)) {
            std::fs::write(
                &path,
                [b"// Revision 0\n", &*std::fs::read(&path)?].concat(),
            )?;
        }
    }
    let sync = || output(&mut Command::new("sync"));
    let mut devkit = Client::start(&mut client::devkit(roots[0].path())?)?;
    let mut our_rounds = 1..;
    let mut their_rounds = 1..;
    let mut ours = || {
        let replacement = format!("Revision {}", our_rounds.next().unwrap_or_default());
        let arguments =
            json!({"pattern": "Revision [0-9]+", "replacement": replacement, "pathspec": "**"});
        sync()?;
        Ok(timed(|| devkit.call("sed", arguments))?.0)
    };
    let mut theirs = || {
        let script = format!(
            "s/Revision [0-9]+/Revision {}/g",
            their_rounds.next().unwrap_or_default()
        );
        let mut sed = Command::new("sed");
        sed.current_dir(roots[1].path())
            .env("LC_ALL", "C")
            .args(["-E", "-i", "--", &script])
            .args(&paths);
        sync()?;
        Ok(timed(|| output(&mut sed).and_then(|_| sync()))?.0)
    };
    let [ours, theirs] = args.size.alternate(11, [&mut ours, &mut theirs])?;
    let read = |root: &Path| {
        paths
            .iter()
            .map(|path| std::fs::read(root.join(path)))
            .collect::<Result<Vec<_>, _>>()
    };
    ensure!(
        read(roots[0].path())? == read(roots[1].path())?,
        "the results differ"
    );
    let work = &format!("`sed` that changes {} files, durably", paths.len());
    Comparison {
        work,
        beside: "GNU `sed -i`, then `sync`",
        target: 1.5,
    }
    .print(seconds, [&ours, &theirs])
}
