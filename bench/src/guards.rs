//! How often a guard refuses a change that somebody really made.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde_json::json;
use similar::TextDiff;

use crate::client::{self, Client};

/// The unchanged lines on each side of an edit, as a model would quote them.
const CONTEXT_LINES: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repositories, which are only read
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// How many of each one's latest commits to replay
    #[arg(long, default_value_t = 200)]
    commits: usize,
}

/// One file in one commit.
struct Change {
    path: String,
    old: String,
    new: String,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let root = tempfile::tempdir()?;
        let mut devkit = Client::start(client::devkit(root.path())?.args([
            "--undo-mb",
            "0",
            "--allow-secrets",
            "**",
            "--allow-write",
            "**",
        ]))?;
        let mut out = std::io::stdout();
        let mut replayed = 0;
        let mut refused = 0;
        for repository in &self.repositories {
            for change in changes(repository, self.commits)? {
                replayed += 1;
                if let Some(refusal) =
                    replay(&mut devkit, root.path(), &change).context(change.path.clone())?
                {
                    refused += 1;
                    writeln!(
                        out,
                        "{}: {refusal}",
                        repository.join(&change.path).display()
                    )?;
                }
            }
        }
        ensure!(replayed > 0, "those commits modify no text file");
        let percent = 100.0 * f64::from(refused) / f64::from(replayed);
        Ok(writeln!(
            out,
            "{refused} of {replayed} changes to a file met a guard: {percent:.2}%"
        )?)
    }
}

/// The modifications of regular UTF-8 files with LF line ends.
fn changes(repository: &Path, commits: usize) -> anyhow::Result<Vec<Change>> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .arg("-C")
            .arg(repository)
            .args(arguments)
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout).ok())
    };
    let count = format!("--max-count={commits}");
    let log = git(&[
        "log",
        &count,
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--diff-filter=M",
        "--format=",
    ])?;
    let mut changes = Vec::new();
    for (facts, path) in log
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.split_once('\t'))
    {
        let [_, "100644" | "100755", old, new, _] = facts.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let is_plain = |text: &String| !text.contains(['\0', '\r', '\u{feff}']);
        let [old, new] = [
            git(&["cat-file", "blob", old])?,
            git(&["cat-file", "blob", new])?,
        ]
        .map(|text| text.filter(is_plain));
        if let (Some(old), Some(new)) = (old, new) {
            changes.extend((!old.is_empty() && old != new).then(|| Change {
                path: path.to_owned(),
                old,
                new,
            }));
        }
    }
    Ok(changes)
}

/// Makes a change with an `edit` for each hunk, and gives the first refusal. The last hunk goes
/// first, so that the line numbers of the others hold.
fn replay(devkit: &mut Client, root: &Path, change: &Change) -> anyhow::Result<Option<String>> {
    let name = Path::new(&change.path)
        .file_name()
        .context("no name")?
        .to_string_lossy();
    let file = root.join(&*name);
    std::fs::write(&file, &change.old)?;
    let old: Vec<_> = change.old.split_inclusive('\n').collect();
    let new: Vec<_> = change.new.split_inclusive('\n').collect();
    for hunk in TextDiff::from_slices(&old, &new)
        .grouped_ops(CONTEXT_LINES)
        .iter()
        .rev()
    {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else {
            continue;
        };
        let old_lines = first.old_range().start..last.old_range().end;
        let arguments = json!({
            "path": name,
            "line_range": format!("{}:{}", old_lines.start, old_lines.end),
            "old_text": old[old_lines].concat(),
            "content": new[first.new_range().start..last.new_range().end].concat(),
        });
        let reply = devkit.attempt("edit", arguments)?;
        if reply.failed {
            ensure!(reply.text.contains("force=true"), "{}", reply.text);
            return Ok(Some(reply.text));
        }
    }
    ensure!(
        std::fs::read_to_string(&file)? == change.new,
        "the edits did not give the commit's text"
    );
    Ok(None)
}
