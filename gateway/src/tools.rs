//! Every tool, in the order of the list.

mod commands;
mod files;
mod lossy;
mod markdown;
mod tasks;
mod web;

use std::sync::LazyLock;

use crate::tool::{self, Declared};

/// What a model is told before it sees the tools.
pub(crate) const INSTRUCTIONS: &str = "\
Paths are relative to the workspace root. Never load a whole document: in Markdown, md_find \
     locates a topic, md_get_outline (compact=true) lists sections, md_get_section reads one, and \
     the other md_ tools edit by heading with no read first. A heading is its text, \"#anchor\" \
     or \"Parent > Child\". In other files, grep, then read a line_range, then edit with \
     old_text. Line numbers count from 1, both ends included, except in line_range: \"from:to\" \
     counts from 0 and excludes to, so line N is \"N-1:N\". A write changes all or nothing, \
     dry_run previews it, and undo reverts it. On web pages too, get the outline and then one \
     section.";

static ALL: LazyLock<Vec<Declared>> = LazyLock::new(|| {
    [
        markdown::tools,
        files::tools,
        commands::tools,
        tasks::tools,
        web::tools,
    ]
    .iter()
    .flat_map(|tools| tools())
    .collect()
});

pub(crate) fn all() -> &'static [Declared] {
    &ALL
}

/// Finds a tool, or says which one may have been meant.
pub(crate) fn named(name: &str) -> Result<&'static Declared, String> {
    all().iter().find(|tool| tool.name == name).ok_or_else(|| {
        let nearest = tool::nearest(name, all().iter().map(|tool| tool.name)).unwrap_or_default();
        format!("unknown tool \"{name:.64}\"; the nearest is \"{nearest}\"")
    })
}
