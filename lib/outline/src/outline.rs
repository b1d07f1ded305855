use std::collections::HashMap;
use std::ops::Range;

use comrak::Arena;
use comrak::nodes::{Node, NodeHeading, NodeValue};

use crate::anchor::{self, Anchors};
use crate::front_matter::FrontMatter;
use crate::heading::{Extent, Heading};
use crate::{html, syntax};

/// The sections of one document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    headings: Vec<Heading>,
    front_matter: Option<FrontMatter>,
    blocks: Vec<(Range<usize>, Block)>,
    closing_definitions: Range<usize>,
}

/// A top-level block that further lines of its kind would continue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// A bullet or numbered list.
    List,
    /// A GFM table.
    Table,
}

impl Outline {
    /// Outlines a text. Every text is valid Markdown, so this cannot fail.
    pub fn parse(text: &str) -> Self {
        let front_matter = FrontMatter::find(text);
        let arena = Arena::new();
        let root = syntax::parse(&arena, text, front_matter.as_ref());
        let lines = syntax::split_lines(text);
        Self::read(root, &lines, front_matter, &mut Anchors::default())
    }

    pub(crate) fn read(
        root: Node<'_>,
        lines: &[&str],
        front_matter: Option<FrontMatter>,
        anchors: &mut Anchors,
    ) -> Self {
        let mut outline = Self { front_matter, ..Self::default() };
        let mut definitions_start = None;
        for node in root.children() {
            let span = syntax::lines_of(node);
            match &node.data().value {
                NodeValue::LinkReferenceDefinition(_) | NodeValue::FootnoteDefinition(_) => {
                    definitions_start.get_or_insert(span.start);
                    continue;
                }
                NodeValue::Heading(kind) => outline.headings.push(read_heading(node, kind, lines, anchors)),
                NodeValue::List(_) => outline.blocks.push((span, Block::List)),
                NodeValue::Table(_) => outline.blocks.push((span, Block::Table)),
                _ => {}
            }
            definitions_start = None;
        }
        outline.closing_definitions = definitions_start.unwrap_or(lines.len())..lines.len();
        nest(&mut outline.headings, outline.closing_definitions.start);
        outline
    }

    /// The top-level headings, in order. Those in quotes and lists open no section.
    pub fn headings(&self) -> &[Heading] {
        &self.headings
    }

    /// The front matter, if the document opens with some.
    pub fn front_matter(&self) -> Option<&FrontMatter> {
        self.front_matter.as_ref()
    }

    /// The link and footnote definitions that end the document and belong to no section. If there are none, the
    /// empty range after the last line.
    pub fn closing_definitions(&self) -> Range<usize> {
        self.closing_definitions.clone()
    }

    /// The headings that start within some lines.
    pub fn headings_in(&self, lines: Range<usize>) -> &[Heading] {
        let before = |line: usize| self.headings.partition_point(|heading| heading.lines.start < line);
        &self.headings[before(lines.start)..before(lines.end.max(lines.start))]
    }

    /// Every heading below one, at any depth.
    pub(crate) fn descendants(&self, heading: &Heading) -> &[Heading] {
        self.headings_in(heading.body(Extent::WithChildren))
    }

    /// The headings directly below one.
    pub fn children<'a>(&'a self, heading: &'a Heading) -> impl Iterator<Item = &'a Heading> {
        self.descendants(heading).iter().filter(|child| self.parent(child).is_some_and(|it| it.lines == heading.lines))
    }

    /// The heading whose section directly holds this one.
    pub fn parent(&self, heading: &Heading) -> Option<&Heading> {
        self.headings.get(heading.parent?)
    }

    /// The innermost section that holds a line.
    pub fn section_at(&self, line: usize) -> Option<&Heading> {
        self.headings_in(0..line + 1).last().filter(|heading| line < heading.end)
    }

    /// The lines that go where a section goes: with its children and the HTML anchors above its heading, and without
    /// those above the next.
    pub fn portable_lines(&self, heading: &Heading) -> Range<usize> {
        heading.top..self.headings_in(heading.end..heading.end + 1).first().map_or(heading.end, |next| next.top)
    }

    /// The heading that an HTML anchor on a line would name.
    pub fn heading_named_at(&self, line: usize) -> Option<&Heading> {
        self.headings.get(self.headings.partition_point(|it| it.lines.end <= line)).filter(|it| it.top <= line)
    }

    /// The list or table that holds a line.
    pub fn block_at(&self, line: usize) -> Option<Block> {
        let started = self.blocks.partition_point(|(lines, _)| lines.start <= line);
        self.blocks[..started].last().filter(|(lines, _)| lines.contains(&line)).map(|&(_, block)| block)
    }

    /// Gives each heading's line in a compact outline, such as `12-40 ## Text`. Where a text repeats in the
    /// document, the line ends with the anchor that tells them apart.
    pub fn compact(&self) -> impl Fn(&Heading) -> String {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for heading in &self.headings {
            *uses.entry(heading.text.clone()).or_default() += 1;
        }
        move |heading| {
            let marks = "#".repeat(heading.level.into());
            let line = format!("{}-{} {marks} {}", heading.line(), heading.end_line(), heading.text);
            if uses.get(&heading.text) > Some(&1) { format!("{line} #{}", heading.anchor) } else { line }
        }
    }
}

pub(crate) fn read_heading(node: Node<'_>, kind: &NodeHeading, lines: &[&str], anchors: &mut Anchors) -> Heading {
    let span = syntax::lines_of(node);
    let source = source_of(lines.get(span.clone()).unwrap_or_default(), kind);
    let shown = syntax::plain_text(node);
    // Only the source tells an ID from the same characters escaped or in a code span.
    let (text, wanted) = match anchor::split_id(&source) {
        Some((_, id)) => (shown.rsplit_once('{').map_or(&*shown, |(text, _)| text), id.to_owned()),
        None => (&*shown, anchor::slug(&shown)),
    };
    Heading {
        level: kind.level,
        text: text.trim().replace('\n', " "),
        anchor: anchors.claim(wanted),
        source,
        top: top_of(span.start, lines),
        own_end: span.end,
        end: span.end,
        lines: span,
        parent: None,
    }
}

/// Where the HTML anchors above a heading start. No line of code ends just above a heading without an indent or a fence.
fn top_of(heading: usize, lines: &[&str]) -> usize {
    let above = lines.iter().enumerate().take(heading).rev().filter(|(_, line)| !line.trim_ascii().is_empty());
    above.take_while(|(_, line)| html::is_anchors_only(line)).last().map_or(heading, |(index, _)| index)
}

fn source_of(lines: &[&str], kind: &NodeHeading) -> String {
    match lines {
        [text @ .., _underline] if kind.setext => text.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" "),
        [line, ..] => {
            let text = line.trim().trim_start_matches('#');
            (if kind.closed { text.trim_end_matches('#') } else { text }).trim().to_owned()
        }
        [] => String::new(),
    }
}

/// Gives each heading its parent and its section's ends.
fn nest(headings: &mut [Heading], document_end: usize) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..headings.len() {
        let (level, start) = (headings[index].level, headings[index].lines.start);
        while let Some(closed) = open.pop_if(|outer| headings[*outer].level >= level) {
            headings[closed].end = start;
        }
        headings[index].parent = open.last().copied();
        headings[index].own_end = headings.get(index + 1).map_or(document_end, |next| next.lines.start);
        open.push(index);
    }
    for index in open {
        headings[index].end = document_end;
    }
}
