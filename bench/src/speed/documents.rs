//! Work on Markdown, beside the least that it could cost.

use std::fs::File;
use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use comrak::nodes::NodeValue;
use comrak::{Arena, Options};
use serde_json::json;

use super::Args;
use crate::client::{self, Client};
use crate::corpus::{self, Writer};
use crate::measure::{Comparison, seconds, timed};

const PARSE: &str = "comrak's bare parse";

/// Gives the number of headings.
fn parse(text: &str) -> usize {
    let arena = Arena::new();
    let blocks = comrak::parse_document(&arena, black_box(text), &Options::default()).children();
    blocks
        .filter(|block| matches!(block.data().value, NodeValue::Heading(_)))
        .count()
}

pub(super) fn one(args: &Args) -> anyhow::Result<()> {
    let read =
        |path: &PathBuf| std::fs::read_to_string(path).with_context(|| path.display().to_string());
    let generated = || Ok(Writer::new(0).document(args.size.pick(262_000, 3000), 900));
    let text = args.document.as_ref().map_or_else(generated, read)?;
    let root = tempfile::tempdir()?;
    let path = root.path().join("a.md");
    let mut devkit = Client::start(&mut client::devkit(root.path())?)?;
    let mut bare = || Ok(timed(|| Ok(parse(&text)))?.0);

    let mut outline = json!(null);
    let mut rounds = 0..;
    let mut first_outline = || {
        // New content each time, so that no cache has it.
        std::fs::write(
            &path,
            format!("Round {}\n\n{text}", rounds.next().unwrap_or_default()),
        )?;
        let (time, reply) = timed(|| devkit.call("md_get_outline", json!({"file": "a.md"})))?;
        outline = reply.json()?["metadata"].take();
        Ok(time)
    };
    let [ours, theirs] = args.size.alternate(101, [&mut first_outline, &mut bare])?;
    ensure!(
        outline["heading_count"] == parse(&text),
        "the outlines differ"
    );
    let work = &format!("First outline of {} KB", text.len() / 1000);
    Comparison {
        work,
        beside: PARSE,
        target: 1.5,
    }
    .print(seconds, [&ours, &theirs])?;

    let headings = outline["headings"].as_array().context("no headings")?;
    let middle = &headings[headings.len() / 2];
    let heading = middle["anchor"].as_str().map(|anchor| format!("#{anchor}"));
    let mut section = || {
        let (time, reply) = timed(|| {
            devkit.call(
                "md_get_section",
                json!({"file": "a.md", "heading": heading}),
            )
        })?;
        ensure!(
            reply.json()?["start_line"] == middle["line"],
            "another section came"
        );
        Ok(time)
    };
    let [ours, theirs] = args.size.alternate(101, [&mut section, &mut bare])?;
    Comparison {
        work: "A section of it, unchanged",
        beside: PARSE,
        target: 0.25,
    }
    .print(seconds, [&ours, &theirs])?;

    let mut upsert = || {
        let content = format!("Body {}", rounds.next().unwrap_or_default());
        let time = timed(|| {
            devkit.call(
                "md_upsert_section",
                json!({"file": "a.md", "heading": heading, "content": content}),
            )
        })?
        .0;
        ensure!(
            std::fs::read_to_string(&path)?.contains(&content),
            "nothing was written"
        );
        Ok(time)
    };
    let write = || {
        let mut file = File::create(root.path().join("b.tmp"))?;
        black_box(parse(&text));
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(std::fs::rename(
            root.path().join("b.tmp"),
            root.path().join("b.md"),
        )?)
    };
    let [ours, theirs] = args
        .size
        .alternate(101, [&mut upsert, &mut || Ok(timed(write)?.0)])?;
    Comparison {
        work: "Upsert in it",
        beside: "One parse, write, sync and rename",
        target: 2.0,
    }
    .print(seconds, [&ours, &theirs])
}

pub(super) fn find(args: &Args) -> anyhow::Result<()> {
    let root = tempfile::tempdir()?;
    let paths = corpus::library(root.path(), args.size.pick(5000, 5), 10_000)?;
    let texts = paths
        .iter()
        .map(|path| std::fs::read_to_string(root.path().join(path)))
        .collect::<Result<Vec<_>, _>>()?;
    // A file that has only just been written is read again by each query.
    std::thread::sleep(Duration::from_secs(args.size.pick(3, 0) as u64));
    let mut questions = Writer::new(1);
    let mut ask = |devkit: &mut Client| {
        let (time, reply) = timed(|| devkit.call("md_find", json!({"query": questions.words(6)})))?;
        ensure!(
            reply.json()?["metadata"]["results"][0].is_object(),
            "nothing was found"
        );
        Ok(time)
    };
    let start = || Client::start(&mut client::devkit(root.path())?);

    let mut parse_all = || Ok(timed(|| Ok(texts.iter().map(|text| parse(text)).sum::<usize>()))?.0);
    let [ours, theirs] = args
        .size
        .alternate(5, [&mut || ask(&mut start()?), &mut parse_all])?;
    let work = &format!(
        "First `md_find` in {} documents, {} MB",
        paths.len(),
        texts.concat().len() / 1_000_000
    );
    Comparison {
        work,
        beside: PARSE,
        target: 1.5,
    }
    .print(seconds, [&ours, &theirs])?;

    let walk = || {
        walkdir::WalkDir::new(root.path())
            .into_iter()
            .try_for_each(|entry| entry?.metadata().map(drop))
    };
    let mut devkit = start()?;
    let [ours, theirs] = args.size.alternate(
        31,
        [&mut || ask(&mut devkit), &mut || {
            Ok(timed(|| Ok(walk()?))?.0)
        }],
    )?;
    Comparison {
        work: "A later `md_find`",
        beside: "A walk that stats them",
        target: 3.0,
    }
    .print(seconds, [&ours, &theirs])
}
