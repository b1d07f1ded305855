//! Memory must follow neither the size of the input nor the time under load.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::json;

use crate::client::{self, Client};
use crate::corpus::{self, Writer};
use crate::measure::{self, Size, megabytes, peak, resident};
use crate::server::Server;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    size: Size,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        measure::heading(&["Work", "Memory"])?;
        self.huge_input()?;
        self.many_clients()
    }

    fn huge_input(&self) -> anyhow::Result<()> {
        let root = tempfile::tempdir()?;
        let megs = self.size.pick(2000, 2);
        let mut file = std::fs::File::create(root.path().join("huge.txt"))?;
        let block = Writer::new(0).document(1_000_000, 900);
        (0..megs).try_for_each(|_| file.write_all(block.as_bytes()))?;
        file.write_all(b"THE END\n")?;
        std::fs::create_dir(root.path().join(".nixdevkit"))?;
        let command = format!("sh -c 'yes | head -c {}000000; echo THE END'", megs / 2);
        std::fs::write(
            root.path().join(".nixdevkit/config.ini"),
            format!("[commands]\nlist=go\ngo_cmdline={command}\n"),
        )?;

        let last_line = format!("{}:", megs * block.lines().count());
        for (work, tool, arguments) in [
            (
                format!("`read` of the last line of {megs} MB"),
                "read",
                json!({"path": "huge.txt", "line_range": last_line}),
            ),
            (
                format!("`grep` in {megs} MB"),
                "grep",
                json!({"pattern": "THE END"}),
            ),
            (
                format!("A command that prints {} MB", megs / 2),
                "exec_command",
                json!({"name": "go"}),
            ),
        ] {
            let mut devkit = Client::start(&mut client::devkit(root.path())?)?;
            ensure!(
                devkit.call(tool, arguments)?.text.contains("THE END"),
                "{tool} did not reach the end"
            );
            measure::row(&[
                &work,
                &format!("{} at its peak", megabytes(peak(devkit.process_id())?)),
            ])?;
        }
        Ok(())
    }

    fn many_clients(&self) -> anyhow::Result<()> {
        let root = tempfile::tempdir()?;
        let call = json!({"file": corpus::library(root.path(), 1, 10_000)?[0], "compact": true});
        let gateway = Server::start(client::devkit(root.path())?.arg("--http"))?;
        let clients = self.size.pick(256, 2);
        let time = Duration::from_secs(self.size.pick(60, 1) as u64);
        let end = Instant::now() + time;
        let (calls, memory) = std::thread::scope(|scope| {
            let load = scope.spawn(|| {
                gateway.load(clients, ("md_get_outline", &call), |_| Instant::now() < end)
            });
            let sample = |_| {
                std::thread::sleep(time / 4);
                resident(gateway.process_id()).map(megabytes)
            };
            let memory = (0..4).map(sample).collect::<anyhow::Result<Vec<_>>>()?;
            anyhow::Ok((load.join().ok().context("a client panicked")??, memory))
        })?;
        let work = format!("{clients} HTTP clients for {time:?}: {calls} outlines, no error");
        measure::row(&[&work, &format!("{}, after each quarter", memory.join(", "))])
    }
}
