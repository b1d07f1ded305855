//! The jobs. Each makes the calls that the tool descriptions lead a model to.

use std::io::Write;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::Desk;

/// What the jobs are about.
pub(super) struct Subject {
    /// The document of median size, or the next larger one that has some sections.
    file: String,
    /// The text of a section in its middle that has no children.
    heading: String,
    /// Another document.
    other: String,
}

/// Added to the subject and, in part, to the other document, since not every folder has such
/// things.
const ADDED: &str =
    "\n## Changelog\n\n- Add `widgetCount`\n\n## To do\n\n- [ ] Review\n- [ ] Publish\n";

type Job = fn(&mut Desk, &Subject) -> anyhow::Result<()>;

pub(super) const ALL: [(&str, Job); 12] = [
    ("See what a page covers", |desk, subject| {
        desk.plain_read(&subject.file);
        desk.call(
            "md_get_outline",
            json!({"file": subject.file, "compact": true}),
        )
        .map(drop)
    }),
    ("Read one entry", |desk, subject| {
        desk.plain_read(&subject.file);
        desk.call(
            "md_get_section",
            json!({"file": subject.file, "heading": subject.heading}),
        )
        .map(drop)
    }),
    (
        "Find the page on a topic, and read its section",
        |desk, subject| {
            desk.plain_read(&subject.file);
            let found = desk
                .call("md_find", json!({"query": subject.heading}))?
                .json()?;
            let mut results = found["metadata"]["results"]
                .as_array()
                .into_iter()
                .flatten();
            let result = results
                .find(|result| result["file"] == subject.file)
                .context("topic was not found")?;
            desk.call(
                "md_get_section",
                json!({"file": subject.file, "heading": result["anchor"]}),
            )
            .map(drop)
        },
    ),
    ("Find where a word is used", |desk, subject| {
        [&subject.file, &subject.other]
            .into_iter()
            .for_each(|file| desk.plain_read(file));
        desk.call("grep", json!({"pattern": "widgetCount"}))
            .map(drop)
    }),
    ("Add a changelog line", |desk, subject| {
        desk.call(
            "md_append_to_section",
            json!({"file": subject.file, "heading": "Changelog", "content": "- Fix a leak"}),
        )
        .map(drop)
    }),
    ("Tick a box", |desk, subject| {
        desk.call(
            "edit",
            json!({"path": subject.file, "old_text": "[ ] Review", "content": "[x] Review"}),
        )
        .map(drop)
    }),
    ("Read and rewrite a section", |desk, subject| {
        let old = desk.call(
            "md_get_section",
            json!({"file": subject.file, "heading": subject.heading, "include_heading": false}),
        )?;
        let content = old.json()?["content"]
            .as_str()
            .unwrap_or_default()
            .replace(" the ", " this ")
            + "\nSee also below.";
        desk.call(
            "md_upsert_section",
            json!({"file": subject.file, "heading": subject.heading, "content": content}),
        )
        .map(drop)
    }),
    ("Set a front matter key", |desk, subject| {
        desk.call(
            "md_set_frontmatter",
            json!({"file": subject.file, "updates": {"reviewed": true}}),
        )
        .map(drop)
    }),
    ("Rename a symbol", |desk, _| {
        desk.call(
            "sed",
            json!({"pattern": "widgetCount", "replacement": "gadgetCount", "pathspec": "**"}),
        )
        .map(drop)
    }),
    ("Rename a heading, and its links", |desk, subject| {
        desk.call(
            "md_rename_heading",
            json!({"file": subject.file, "heading": "Changelog", "new_heading": "History"}),
        )
        .map(drop)
    }),
    ("Move a section to another page", |desk, subject| {
        desk.call(
            "md_move_section",
            json!({"file": subject.file, "heading": subject.heading, "to_file": subject.other}),
        )
        .map(drop)
    }),
    ("Delete a section", |desk, subject| {
        desk.call(
            "md_delete_section",
            json!({"file": subject.file, "heading": "To do"}),
        )
        .map(drop)
    }),
];

impl Subject {
    pub(super) fn choose(desk: &mut Desk) -> anyhow::Result<Self> {
        let mut by_size: Vec<_> = desk.documents()?.into_iter().collect();
        ensure!(by_size.len() > 1, "the jobs need two documents");
        by_size.sort_by_key(|(_, text)| text.len());
        let has_sections = |&index: &usize| by_size[index].1.matches("\n##").count() > 3;
        let chosen = (by_size.len() / 2..by_size.len())
            .find(has_sections)
            .context("no document has four sections")?;
        let [other, file] = [1, 0].map(|back| by_size[chosen - back].0.clone());

        let outline = desk
            .devkit
            .call("md_get_outline", json!({"file": file}))?
            .json()?;
        let headings = outline["metadata"]["headings"]
            .as_array()
            .context("no outline")?;
        let is_unique = |heading: &Value| {
            headings
                .iter()
                .filter(|other| other["text"] == heading["text"])
                .count()
                == 1
        };
        let is_leaf = |pair: &&[Value]| {
            pair[1]["level"].as_u64() <= pair[0]["level"].as_u64() && is_unique(&pair[0])
        };
        let leaf = headings[headings.len() / 2..]
            .windows(2)
            .find(is_leaf)
            .context("too few sections")?;
        let heading = leaf[0]["text"].as_str().unwrap_or_default().to_owned();

        let link = format!("\nSee [`widgetCount`](/{file}#changelog).\n");
        for (path, text) in [(&file, ADDED), (&other, &link)] {
            std::fs::File::options()
                .append(true)
                .open(desk.root.path().join(path))?
                .write_all(text.as_bytes())?;
        }
        Ok(Self {
            file,
            heading,
            other,
        })
    }
}
