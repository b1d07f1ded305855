//! Whether time and memory grow faster than the work does.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{self, Client};
use crate::corpus::{self, Writer};
use crate::measure::{self, Size, megabytes, peak, seconds, timed};
use crate::server::Server;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    size: Size,
}

/// Some work at one scale, on a server of its own.
struct Trial {
    process: u32,
    /// Gives the seconds that it took.
    work: Box<dyn FnMut() -> anyhow::Result<f64>>,
}

type Kind = fn(usize, TempDir) -> anyhow::Result<Trial>;

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let kinds: [(&str, usize, Kind); 7] = [
            ("First outline, by bytes", 400_000, |bytes, root| outline(Writer::new(0).document(bytes, 900), root)),
            ("First outline, by headings", 10_000, |count, root| outline("## Same\n\ntext\n\n".repeat(count), root)),
            ("`grep`, by files", 1000, |count, root| search(count, "grep", json!({"pattern": r"\d{9}"}), root)),
            ("`md_find`, by files", 1000, |count, root| search(count, "md_find", json!({"query": "kalo"}), root)),
            ("One write, by changes in the history", 500, |changes, root| write(changes, "256", root)),
            ("The same with a full history", 500, |changes, root| write(changes, "1", root)),
            ("100 reads from each client, by clients", 25, clients),
        ];
        measure::heading(&["Work", "From, to", "Time", "Ratio", "Peak memory", "Ratio"])?;
        for (work, scale, kind) in kinds {
            let scale = self.size.pick(scale, 1);
            let (mut small, mut large) = (kind(scale, tempfile::tempdir()?)?, kind(10 * scale, tempfile::tempdir()?)?);
            let times = self.size.alternate(15, [&mut *small.work, &mut *large.work])?.map(|it| it.median());
            let show =
                |unit: fn(f64) -> String, [a, b]: [f64; 2]| format!("{}, {} | **{:.1}**", unit(a), unit(b), b / a);
            let memory = show(megabytes, [peak(small.process)?, peak(large.process)?]);
            measure::row(&[&work, &format!("{scale}, {}", 10 * scale), &show(seconds, times), &memory])?;
        }
        Ok(())
    }
}

fn outline(mut text: String, root: TempDir) -> anyhow::Result<Trial> {
    let mut devkit = Client::start(&mut client::devkit(root.path())?)?;
    let process = devkit.process_id();
    let work = move || {
        text.push('\n');
        std::fs::write(root.path().join("a.md"), &text)?;
        Ok(timed(|| devkit.call("md_get_outline", json!({"file": "a.md", "compact": true})))?.0)
    };
    Ok(Trial { process, work: Box::new(work) })
}

fn search(files: usize, tool: &'static str, arguments: Value, root: TempDir) -> anyhow::Result<Trial> {
    corpus::library(root.path(), files, 5000)?;
    let mut devkit = Client::start(&mut client::devkit(root.path())?)?;
    let process = devkit.process_id();
    let work = move || {
        let _kept = &root;
        Ok(timed(|| devkit.call(tool, arguments.clone()))?.0)
    };
    Ok(Trial { process, work: Box::new(work) })
}

fn write(changes: usize, history_mb: &str, root: TempDir) -> anyhow::Result<Trial> {
    std::fs::write(root.path().join("a.md"), Writer::new(0).document(2000, 900))?;
    let mut devkit = Client::start(client::devkit(root.path())?.args(["--undo-mb", history_mb]))?;
    let (process, mut numbers) = (devkit.process_id(), 0..);
    let mut work = move || {
        let _kept = &root;
        let content = format!("# {}", numbers.next().unwrap_or(0));
        Ok(timed(|| devkit.call("edit", json!({"path": "a.md", "line_range": "0:1", "content": content})))?.0)
    };
    (0..changes).try_for_each(|_| work().map(drop))?;
    Ok(Trial { process, work: Box::new(work) })
}

fn clients(count: usize, root: TempDir) -> anyhow::Result<Trial> {
    let read = json!({"path": corpus::library(root.path(), 1, 1000)?[0]});
    let gateway = Server::start(client::devkit(root.path())?.arg("--http"))?;
    let process = gateway.process_id();
    let work = move || {
        let _kept = &root;
        Ok(timed(|| gateway.load(count, ("read", &read), |made| made < 100))?.0)
    };
    Ok(Trial { process, work: Box::new(work) })
}
