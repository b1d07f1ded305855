//! How often `md_find` ranks a right section near the top.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::client::{self, Client};

const CUTOFFS: [usize; 3] = [1, 5, 8];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Markdown documents, which are only read
    folder: PathBuf,
    /// A line per question: its text, then each right section as FILE#ANCHOR, separated by tabs. #
    /// starts a comment
    questions: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let listed = std::fs::read_to_string(&self.questions)
            .with_context(|| self.questions.display().to_string())?;
        let mut devkit = Client::start(
            client::program("devkit")?
                .env_clear()
                .arg("--read-only")
                .arg(&self.folder),
        )?;
        let mut out = std::io::stdout();
        let mut ranks = Vec::new();
        for line in listed
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
        {
            let (question, answers) = line
                .split_once('\t')
                .with_context(|| format!("{line:?} has no answer"))?;
            let rank =
                rank(&mut devkit, question, answers).with_context(|| format!("in {question:?}"))?;
            writeln!(
                out,
                "{:>2}  {question}",
                rank.map_or("-".to_owned(), |rank| rank.to_string())
            )?;
            ranks.push(rank);
        }
        ensure!(
            !ranks.is_empty(),
            "{} holds no questions",
            self.questions.display()
        );
        for cutoff in CUTOFFS {
            let right = ranks
                .iter()
                .flatten()
                .filter(|&&rank| rank <= cutoff)
                .count();
            writeln!(out, "in the first {cutoff}: {right} of {}", ranks.len())?;
        }
        Ok(())
    }
}

/// The place of the first right section, from 1. An answer that names no section is an error, not a
/// miss.
fn rank(devkit: &mut Client, question: &str, answers: &str) -> anyhow::Result<Option<usize>> {
    let mut right = Vec::new();
    for answer in answers.split('\t') {
        let (file, anchor) = answer
            .split_once('#')
            .with_context(|| format!("{answer:?} is not FILE#ANCHOR"))?;
        devkit.call(
            "md_get_section",
            json!({"file": file, "heading": format!("#{anchor}")}),
        )?;
        right.push((file, anchor));
    }
    let reply = devkit.call(
        "md_find",
        json!({"query": question, "max_results": CUTOFFS.iter().max()}),
    )?;
    let reply: Value = serde_json::from_str(&reply.text)?;
    let results = reply["metadata"]["results"]
        .as_array()
        .context("the reply has no results")?;
    let is_right = |result: &Value| {
        right
            .iter()
            .any(|&(file, anchor)| result["file"] == file && result["anchor"] == anchor)
    };
    Ok(results.iter().position(is_right).map(|index| index + 1))
}
