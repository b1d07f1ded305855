//! The syntax of `config.ini`. Each line stands alone and values are literal, so a bad line spoils no other.

use devkit_text::{Splice, Text};

use crate::error::Error;

/// The section of Devkit's own settings.
pub(crate) const CORE: &str = "core";

#[derive(Clone, Debug, Default)]
pub(crate) struct Ini {
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    index: usize,
    section: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Header,
    Pair { key: String, value: String },
    Malformed,
}

impl Ini {
    /// Reads settings from text.
    pub(crate) fn parse(text: &Text) -> Self {
        let mut section = "";
        let mut lines = Vec::new();
        for (index, line) in text.as_str().split('\n').enumerate() {
            // Joining two files leaves a BOM in the middle.
            let line = line.trim_start_matches('\u{feff}').trim();
            let content = if line.is_empty() || line.starts_with(['#', ';']) {
                continue;
            } else if let Some(header) = line.strip_prefix('[') {
                // Even a broken header opens its section, so that `[core` does not silently drop `readonly`.
                let (name, rest) = header.split_once(']').unwrap_or((header, "unclosed"));
                section = name.trim();
                let is_whole = rest.is_empty() || rest.trim_start().starts_with(['#', ';']);
                if is_whole { Content::Header } else { Content::Malformed }
            } else {
                match line.split_once('=').filter(|(key, _)| !key.is_empty()) {
                    Some((key, value)) => Content::Pair { key: key.trim().to_owned(), value: value.trim().to_owned() },
                    None => Content::Malformed,
                }
            };
            lines.push(Line { index, section: section.to_owned(), content });
        }
        Self { lines }
    }

    /// A setting's value. The last of several wins, but one spelt exactly so wins over the rest.
    pub(crate) fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.find(section, key).map(|(_, value)| value)
    }

    /// The edit that gives a setting a value, and leaves every other line as it is.
    pub(crate) fn set(text: &Text, section: &str, key: &str, value: &str) -> Result<Splice, Error> {
        let is_name = |name: &str| {
            !name.is_empty()
                && !name.starts_with(['#', ';'])
                && !name.contains(|c: char| c.is_whitespace() || c.is_control() || "[]=\u{feff}".contains(c))
        };
        if !is_name(section) || !is_name(key) {
            return Err(Error::Refused(format!("{section}.{key} is no setting's name; one looks like core.readonly")));
        }
        if value.contains(['\n', '\r']) {
            return Err(Error::Refused("a value must be one line".to_owned()));
        }
        let (ini, value) = (Self::parse(text), value.trim());
        if let Some((index, old)) = ini.find(section, key) {
            let end = text.offset_of(index) + text.line(index).trim_end().len();
            return Ok(Splice::new(end - old.len()..end, value));
        }
        let (header, pair, end) = (format!("[{section}]"), format!("{key}={value}"), text.line_count());
        Ok(match ini.within(section).next_back() {
            Some(last) => text.replace_lines(last.index + 1..last.index + 1, &[&pair]),
            None if end == 0 || text.line(end - 1).trim().is_empty() => text.replace_lines(end..end, &[&header, &pair]),
            None => text.replace_lines(end..end, &["", &header, &pair]),
        })
    }

    /// The line and value that count for a setting.
    pub(crate) fn find(&self, section: &str, wanted: &str) -> Option<(usize, &str)> {
        let ranked = self.pairs(section, wanted).map(|(index, key, value)| (key == wanted, index, value));
        ranked.max().map(|(_, index, value)| (index, value))
    }

    /// The line, key and value of every spelling of a setting.
    pub(crate) fn pairs(&self, section: &str, wanted: &str) -> impl Iterator<Item = (usize, &str, &str)> {
        self.within(section).filter_map(move |line| match &line.content {
            Content::Pair { key, value } if is_same_key(section, key, wanted) => Some((line.index, &**key, &**value)),
            _ => None,
        })
    }

    /// The line and value of what names one of [`CORE`]'s settings in another section, or with the section before it.
    pub(crate) fn misplaced(&self, wanted: &str) -> impl Iterator<Item = (usize, &str)> {
        self.lines.iter().filter_map(move |line| {
            let Content::Pair { key, value } = &line.content else { return None };
            let name = key.split_once('.').filter(|(section, _)| section.eq_ignore_ascii_case(CORE)).map(|it| it.1);
            let is_astray = name.is_some() || !line.section.eq_ignore_ascii_case(CORE);
            (is_astray && is_same_key(CORE, name.unwrap_or(key), wanted)).then_some((line.index, &**value))
        })
    }

    /// Each malformed line, with its section.
    pub(crate) fn malformed(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = self.lines.iter().filter(|line| matches!(line.content, Content::Malformed));
        lines.map(|line| (line.index, &*line.section))
    }

    fn within<'a>(&'a self, section: &str) -> impl DoubleEndedIterator<Item = &'a Line> {
        self.lines.iter().filter(move |line| line.section.eq_ignore_ascii_case(section))
    }
}

/// Outside [`CORE`], keys hold names that the user chose, and `a-b` is not `a_b`.
pub(crate) fn is_same_key(section: &str, a: &str, b: &str) -> bool {
    if section.eq_ignore_ascii_case(CORE) { fold(a) == fold(b) } else { a.eq_ignore_ascii_case(b) }
}

/// `readOnly` and `read-only` must not be taken for some other program's keys, and go unenforced.
pub(crate) fn fold(key: &str) -> String {
    key.to_lowercase().replace(['_', '-', ' '], "")
}
