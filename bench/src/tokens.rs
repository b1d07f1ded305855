//! The bytes that a model sends and receives for everyday jobs, beside reading and writing whole
//! files.

mod jobs;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{self, Client, Reply};
use crate::{corpus, measure};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of Markdown documents. The jobs work on a copy
    folder: PathBuf,

    /// Print each call and its reply
    #[arg(long)]
    show: bool,
}

/// A job in progress.
struct Desk {
    devkit: Client,
    root: TempDir,
    /// Each document as it was when the job began.
    before: BTreeMap<String, String>,
    exchanges: Vec<(String, String)>,
    /// What the plain way takes besides the files that change.
    plain_bytes: usize,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let root = tempfile::tempdir()?;
        let paths = corpus::copy(&self.folder, root.path(), "md", usize::MAX)?;
        let devkit = Client::start(&mut client::devkit(root.path())?)?;
        let before = paths
            .into_iter()
            .map(|path| (path, String::new()))
            .collect();
        let mut desk = Desk {
            devkit,
            root,
            before,
            exchanges: Vec::new(),
            plain_bytes: 0,
        };
        let subject = jobs::Subject::choose(&mut desk)?;

        measure::heading(&["Job", "Calls", "Bytes", "Whole files", "Ratio"])?;
        let mut ratios = Vec::new();
        for (name, job) in jobs::ALL {
            (desk.before, desk.exchanges, desk.plain_bytes) = (desk.documents()?, Vec::new(), 0);
            job(&mut desk, &subject).context(name)?;
            let bytes = desk
                .exchanges
                .iter()
                .map(|(call, reply)| call.len() + reply.len())
                .sum::<usize>();
            let plain = desk.plain()?;
            ensure!(plain > 0, "{name} did nothing");
            let ratio = bytes as f64 / plain as f64;
            measure::row(&[
                &name,
                &desk.exchanges.len(),
                &bytes,
                &plain,
                &format!("{ratio:.3}"),
            ])?;
            desk.exchanges
                .iter()
                .filter(|_| self.show)
                .try_for_each(|(call, reply)| measure::row(&[call, reply]))?;
            ratios.push(ratio);
        }
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        measure::row(&[&"Geometric mean", &"", &"", &"", &format!("**{mean:.3}**")])
    }
}

impl Desk {
    /// A call that counts.
    fn call(&mut self, tool: &str, arguments: Value) -> anyhow::Result<Reply> {
        let reply = self.devkit.call(tool, arguments.clone())?;
        self.exchanges.push((
            format!("{tool}{arguments}"),
            format!("{}{}", reply.text, reply.note),
        ));
        Ok(reply)
    }

    /// Says that the plain way would read a document.
    fn plain_read(&mut self, path: &str) {
        self.plain_bytes += read_cost(path, self.before.get(path).map_or("", String::as_str));
    }

    /// The plain way reads and writes each file that changed, and is not charged for finding them.
    fn plain(&self) -> anyhow::Result<usize> {
        let changed = self
            .documents()?
            .into_iter()
            .filter(|(path, text)| self.before[path] != *text);
        let cost = |(path, text): (String, String)| {
            read_cost(&path, &self.before[&path])
                + format!("write{}", json!({"path": path, "content": text})).len()
        };
        Ok(self.plain_bytes + changed.map(cost).sum::<usize>())
    }

    fn documents(&self) -> anyhow::Result<BTreeMap<String, String>> {
        self.before
            .keys()
            .map(|path| {
                Ok((
                    path.clone(),
                    std::fs::read_to_string(self.root.path().join(path))?,
                ))
            })
            .collect()
    }
}

fn read_cost(path: &str, text: &str) -> usize {
    format!("read{}", json!({"path": path})).len() + text.len()
}
