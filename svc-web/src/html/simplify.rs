//! Walks the content, and tells the writer what each element amounts to in Markdown.

use dom_query::{Element, NodeData, NodeRef, local_name};

use super::content::{Content, Kind, TRUE_TAG};
use super::link::{self, Links};
use super::survey::LANGUAGE;
use super::table::Grid;
use super::writer::{Gap, Writer};
use super::{code, math, noise, one_line};

/// Each list, item and quote is indented and copied once more, so those deeper than this become paragraphs.
const MAX_NESTED_BLOCKS: usize = 20;
const MAX_LIST_START: u32 = 99_999;
const MAX_DESCRIPTION_BYTES: usize = 300;
const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

pub(super) struct Simple {
    pub(super) html: String,
    /// There is text or an image below the title.
    pub(super) has_content: bool,
    pub(super) is_cut: bool,
}

pub(super) fn simplify(content: &Content, links: &Links) -> Simple {
    let (kind, title) = (content.kind, &content.title);
    let mut walk = Walk { out: Writer::new(), links, kind, title, heading: None, awaits_h1: true };
    walk.out.begin_block("h1", None);
    walk.out.text(if content.title.is_empty() { links.page_name() } else { &content.title });
    walk.out.end_block();
    walk.out.has_text = false;
    let title_end = walk.out.len();
    walk.children(&content.root());
    Simple { has_content: walk.out.len() > title_end, is_cut: walk.out.is_full(), html: walk.out.finish() }
}

/// Whether an element starts on a new line.
pub(super) fn is_block(name: &str) -> bool {
    matches!(name, "p" | "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "pre" | "hr" | "blockquote" | "address")
        || matches!(name, "table" | "caption" | "tr" | "td" | "th" | "figure" | "figcaption" | "details" | "summary")
        || matches!(name, "main" | "article" | "section" | "aside" | "nav" | "header" | "footer" | "hgroup" | "menu")
        || matches!(name, "form" | "fieldset" | "legend" | "center" | "dialog" | "noscript")
        || HEADINGS.contains(&name)
}

struct Walk<'a> {
    out: Writer,
    links: &'a Links,
    kind: Kind,
    title: &'a str,
    /// The length of the text of the heading that is being written.
    heading: Option<usize>,
    /// No heading has been met, so the next may be the `<h1>` whose place the title takes.
    awaits_h1: bool,
}

impl Walk<'_> {
    fn children(&mut self, parent: &NodeRef<'_>) {
        for node in parent.children_it(false) {
            if self.out.is_full() {
                return;
            }
            node.query(|data| match &data.data {
                NodeData::Text { contents } => self.out.text(contents),
                NodeData::Element(element) if !self.omits(&node, element) => self.element(&node, element),
                _ => {}
            });
        }
    }

    fn omits(&self, node: &NodeRef<'_>, element: &Element) -> bool {
        match self.kind {
            // A section that folds may have its whole heading in a button.
            _ if noise::is_control(&element.name.local) => {
                !(&element.name.local == "button" && self.is_whole_heading(node))
            }
            _ if noise::is_tracking_pixel(element) => true,
            Kind::Body => false,
            Kind::Article => noise::is_for_screen_readers(element),
            Kind::Documentation => {
                // Hidden code is the sample for another language or platform.
                let holds_code = || node.has_name("pre") || node.descendants_it().any(|it| it.has_name("pre"));
                let holds_math = || node.first_element_child().is_some_and(|it| it.has_name("math"));
                noise::is_navigation(element) || noise::is_hidden(element) && !holds_code() && !holds_math()
            }
        }
    }

    fn element(&mut self, node: &NodeRef<'_>, element: &Element) {
        let name = &*element.name.local;
        let has_lines = self.out.widest_gap == Gap::Paragraph;
        let can_nest = has_lines && self.out.depth() < MAX_NESTED_BLOCKS;
        match name {
            "a" => self.link(node, element),
            // Alone, the number would not say what it is.
            "span" if element.has_class("since") && node.text().starts_with(|it: char| it.is_ascii_digit()) => {
                self.out.text("Since ");
                self.children(node);
            }
            "b" | "strong" if self.heading.is_none() => self.marked("b", None, node),
            "i" | "em" => self.marked("i", None, node),
            "del" | "s" | "strike" => self.marked("del", None, node),
            "pre" if has_lines => self.code_block(node, element),
            "code" | "tt" | "kbd" | "samp" | "pre" => self.code_span(node),
            "math" => self.math(node),
            "sup" => self.superscript(node),
            "img" => self.image(element),
            "input" if element.attr_ref(local_name!("type")) == Some("checkbox") => self.checkbox(element),
            "br" => self.out.gap(Gap::Line),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if has_lines => self.heading(node, element),
            "ul" | "menu" if can_nest => self.block("ul", None, node),
            "ol" if can_nest => {
                let start = element.attr("start").and_then(|start| start.trim().parse().ok()).unwrap_or(1u32);
                self.block("ol", Some(("start", &start.min(MAX_LIST_START).to_string())), node);
            }
            "li" if has_lines && matches!(self.out.innermost_block(), Some("ul" | "ol")) => {
                self.block("li", None, node)
            }
            "blockquote" if can_nest => self.block("blockquote", None, node),
            "table" if has_lines && let Some(grid) = Grid::of(node) => self.table(node, &grid),
            _ if is_block(name) => {
                self.out.gap(Gap::Paragraph);
                if name == "dt" && noise::is_signature(element) {
                    self.code_span(node)
                } else {
                    self.children(node)
                }
                self.out.gap(Gap::Paragraph);
            }
            // The labels of tabs are set apart by style sheets only.
            "label" => {
                self.children(node);
                self.out.gap(Gap::Space);
            }
            _ => self.children(node),
        }
    }

    fn block(&mut self, name: &'static str, attribute: Option<(&str, &str)>, node: &NodeRef<'_>) {
        self.out.begin_block(name, attribute);
        self.children(node);
        self.out.end_block();
    }

    fn marked(&mut self, name: &'static str, attribute: Option<(&str, &str)>, node: &NodeRef<'_>) {
        if self.out.has_mark(name) {
            return self.children(node);
        }
        self.out.begin_mark(name, attribute);
        self.children(node);
        self.out.end_mark();
    }

    fn heading(&mut self, node: &NodeRef<'_>, element: &Element) {
        let true_tag = element.attr(TRUE_TAG);
        let is_h1 = true_tag.as_deref().unwrap_or(&element.name.local) == "h1";
        // A date or a badge may come before the heading that the title repeats.
        let is_leading = || !self.out.has_text || self.title.contains(&one_line(&code::text(node), self.title.len()));
        if std::mem::take(&mut self.awaits_h1) && is_h1 && is_leading() {
            return;
        }
        let name = true_tag.as_deref().filter(|_| !is_h1).unwrap_or(&element.name.local);
        self.out.begin_block(HEADINGS.into_iter().find(|known| *known == name).unwrap_or("h2"), None);
        (self.out.widest_gap, self.heading) = (Gap::Space, Some(node.text().trim().len()));
        if noise::is_signature(element) {
            self.code_span(node)
        } else {
            self.children(node)
        }
        (self.out.widest_gap, self.heading) = (Gap::Paragraph, None);
        self.out.end_block();
    }

    fn is_whole_heading(&self, node: &NodeRef<'_>) -> bool {
        self.heading.is_some_and(|length| node.text().trim().len() == length)
    }

    fn link(&mut self, node: &NodeRef<'_>, element: &Element) {
        let target = element.attr_ref(local_name!("href")).and_then(|href| self.links.target(href));
        let Some(target) = target.filter(|_| !self.out.has_mark("a")) else { return self.children(node) };
        let text = node.text();
        // A heading stays a link only if all of it leads to another page, as in a list of posts.
        let is_in_heading = self.heading.is_some() && (target.starts_with('#') || !self.is_whole_heading(node));
        let only_enlarges = text.trim().is_empty() && (target.starts_with('#') || link::is_image(&target));
        if is_in_heading || only_enlarges || element.attr_ref(local_name!("role")) == Some("doc-backlink") {
            self.children(node);
        } else if *text == *target && !target.contains(['&', '(', '#']) {
            // Unescaped, the text equals the target, and htmd writes it once.
            self.out.literal("a", Some(("href", &target)), &target);
        } else {
            self.marked("a", Some(("href", &target)), node);
        }
        if node.next_sibling().is_some_and(|next| link::is_apart(node, &next)) {
            self.out.gap(Gap::Space);
        }
    }

    fn code_block(&mut self, node: &NodeRef<'_>, element: &Element) {
        let text = node.text();
        let code = text.trim_end().trim_start_matches('\n');
        if !code.is_empty() {
            self.out.code_block(element.attr(LANGUAGE).as_deref(), code);
        }
    }

    /// Markdown has no links within code, but one that covers all of it can go around it.
    fn code_span(&mut self, node: &NodeRef<'_>) {
        let sole_link = node.first_child().filter(|child| child.has_name("a") && child.next_sibling().is_none());
        let target = sole_link.and_then(|link| self.links.target(&link.attr("href")?));
        let target = target.filter(|_| self.heading.is_none() && !self.out.has_mark("a"));
        if let Some(target) = &target {
            self.out.begin_mark("a", Some(("href", target)));
        }
        self.out.literal("code", None, &code::text(node));
        if target.is_some() {
            self.out.end_mark();
        }
    }

    fn math(&mut self, node: &NodeRef<'_>) {
        match math::tex(node) {
            Some(tex) => self.out.literal("span", Some(("class", "math math-inline")), &tex),
            None => self.out.text(&math::plain(node)),
        }
    }

    /// Without a sign, 2<sup>8</sup> would read as 28.
    fn superscript(&mut self, node: &NodeRef<'_>) {
        let starts_with = |test: fn(char) -> bool| {
            node.first_child().is_some_and(|first| first.is_text() && first.text().starts_with(test))
        };
        let is_ordinal = || node.has_only_text() && matches!(&*node.text(), "st" | "nd" | "rd" | "th");
        if starts_with(|it| it.is_alphanumeric() || matches!(it, '-' | '−'))
            && !is_ordinal()
            && self.out.is_within_line()
        {
            let is_compound = node.has_only_text() && node.text().trim().contains(' ');
            self.out.text(if is_compound { "^(" } else { "^" });
            self.children(node);
            self.out.text(if is_compound { ")" } else { "" });
        } else {
            self.children(node);
        }
    }

    fn image(&mut self, element: &Element) {
        let description = one_line(element.attr_ref(local_name!("alt")).unwrap_or_default(), MAX_DESCRIPTION_BYTES);
        match self.links.image(element) {
            Some(source) if self.heading.is_none() => self.out.image(&source, &description),
            _ => self.out.text(&description),
        }
    }

    fn checkbox(&mut self, element: &Element) {
        if self.out.innermost_block() == Some("li") {
            self.out.text(if element.has_attr("checked") { "☑ " } else { "☐ " });
        }
    }

    fn table(&mut self, node: &NodeRef<'_>, grid: &Grid<'_>) {
        for caption in node.children_it(false).filter(|child| child.has_name("caption")) {
            self.out.gap(Gap::Paragraph);
            self.children(&caption);
        }
        self.out.begin_block("table", None);
        for row in &grid.rows {
            if self.out.is_full() {
                break;
            }
            self.out.begin_block("tr", None);
            for cell in row {
                self.out.begin_block("td", None);
                self.out.open_blocks();
                self.out.widest_gap = Gap::Line;
                cell.iter().for_each(|cell| self.children(cell));
                self.out.widest_gap = Gap::Paragraph;
                self.out.end_block();
            }
            self.out.end_block();
        }
        self.out.end_block();
    }
}
