//! Links among documents that are held in memory.

use std::collections::HashSet;
use std::sync::Arc;

use devkit_markdown_core::Page;
use devkit_markdown_core::links::{
    Edited, Entry, Files, Kind, Rearranged, Site, broken_links, repair,
};
use devkit_markdown_core::section::{relocate, rename};

struct Memory<'a>(&'a [Page]);

impl Memory<'_> {
    fn page(&self, path: &str) -> Option<&Page> {
        self.0.iter().find(|page| *page.path == *path)
    }
}

impl Files for Memory<'_> {
    fn look_up(&self, path: &str) -> Option<Entry> {
        let is_folder = self
            .0
            .iter()
            .any(|page| path.is_empty() || page.path.starts_with(&format!("{path}/")));
        let kind = if is_folder {
            Kind::Folder
        } else {
            self.page(path).map(|_| Kind::Document)?
        };
        Some(Entry {
            path: path.to_owned(),
            kind,
        })
    }

    fn anchors(&self, document: &str) -> Option<Arc<HashSet<String>>> {
        let anchors = self.page(document)?.links().anchors();
        Some(Arc::new(
            anchors.map(|anchor| anchor.name.to_string()).collect(),
        ))
    }
}

fn site(pages: &[Page]) -> Site<'_> {
    Site::new(
        Memory(pages),
        pages.iter().map(|page| page.path.to_string()).collect(),
        Vec::new(),
    )
}

/// The texts of the rearranged pages, and then that of one that only links to them.
fn repaired(site: &Site<'_>, rearranged: Rearranged, bystander: &Page) -> Vec<String> {
    let source = Arc::clone(&rearranged.pages[0].page.path);
    let pages = rearranged
        .pages
        .into_iter()
        .chain([Edited::in_place(bystander.clone())]);
    let pages = pages.map(|edited| {
        repair(site, &rearranged.redirects, edited, &source)
            .unwrap()
            .page
    });
    pages.map(|page| page.text.as_str().to_owned()).collect()
}

#[test]
fn a_missing_file_or_anchor_is_a_broken_link() {
    let pages = [
        Page::from_text(
            "a.md",
            "# A\n[1](#a) [2](#b) [3](d/b.md#b) [4](d/b.md#a) [5](c.md) [6](d) `[7](c.md)`\n",
        ),
        Page::from_text("d/b.md", "# B\n"),
    ];
    let site = site(&pages);
    let broken: Vec<_> = broken_links(&site, &pages[0], 0..2)
        .map(|link| link.target.url.to_string())
        .collect();
    assert_eq!(broken, ["#b", "d/b.md#a", "c.md"]);
}

#[test]
fn links_follow_a_renamed_heading_and_the_namesake_that_takes_its_anchor() {
    let pages = [
        Page::from_text("a.md", "# Use\n[x](#use)\n# Use\n"),
        Page::from_text("d/b.md", "[x](../a.md#use) [y](../a.md#use-1)\n"),
    ];
    let rearranged = rename(&pages[0], "#use", "Set up").unwrap();
    let wanted = [
        "# Set up\n[x](#set-up)\n# Use\n",
        "[x](../a.md#set-up) [y](../a.md#use)\n",
    ];
    assert_eq!(repaired(&site(&pages), rearranged, &pages[1]), wanted);
}

#[test]
fn links_into_and_out_of_a_moved_section_keep_their_meaning() {
    let pages = [
        Page::from_text("a.md", "# Stays\n\n# Goes\n\n[x](#stays)\n"),
        Page::from_text("d/b.md", "# B\n"),
        Page::from_text("c.md", "[x](a.md#goes)\n"),
    ];
    let site = site(&pages);
    let rearranged = relocate(&site, &pages[0], "Goes", None, Some(&pages[1])).unwrap();
    let wanted = [
        "# Stays\n",
        "# B\n\n# Goes\n\n[x](../a.md#stays)\n",
        "[x](d/b.md#goes)\n",
    ];
    assert_eq!(repaired(&site, rearranged, &pages[2]), wanted);
}
