//! The syntax of `config.ini`. Each line stands alone and values are literal, so a bad line spoils
//! no other.

use devkit_text::{Splice, Text};

use crate::error::Error;

/// The section of Devkit's own settings.
pub(crate) const CORE: &str = "core";

#[derive(Clone, Debug, Default)]
pub(crate) struct Ini {
    lines: Vec<Line>,
}

/// A line with a key and a value.
pub(crate) struct Pair<'a> {
    pub(crate) index: usize,
    pub(crate) section: &'a str,
    pub(crate) key: &'a str,
    pub(crate) value: &'a str,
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
                // Even a broken header opens its section, so that `[core` does not silently drop
                // `readonly`.
                let (name, rest) = header.split_once(']').unwrap_or((header, "unclosed"));
                section = name.trim();
                let is_whole = rest.is_empty() || rest.trim_start().starts_with(['#', ';']);
                if is_whole {
                    Content::Header
                } else {
                    Content::Malformed
                }
            } else {
                match line.split_once('=').filter(|(key, _)| !key.is_empty()) {
                    Some((key, value)) => Content::Pair {
                        key: key.trim().to_owned(),
                        value: value.trim().to_owned(),
                    },
                    None => Content::Malformed,
                }
            };
            lines.push(Line {
                index,
                section: section.to_owned(),
                content,
            });
        }
        Self { lines }
    }

    /// A setting's value. The last of several wins, but one spelt exactly so wins over the rest.
    pub(crate) fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.find(section, key).map(|pair| pair.value)
    }

    /// The edit that gives a setting a value, and leaves every other line as it is.
    pub(crate) fn set(text: &Text, section: &str, key: &str, value: &str) -> Result<Splice, Error> {
        let is_name = |name: &str| {
            !name.is_empty()
                && !name.starts_with(['#', ';'])
                && !name.contains(|c: char| {
                    c.is_whitespace() || c.is_control() || "[]=\u{feff}".contains(c)
                })
        };
        if !is_name(section) || !is_name(key) {
            return Err(Error::Refused(format!(
                "{section}.{key} is no setting's name; one looks like core.readonly"
            )));
        }
        if value.contains(['\n', '\r']) {
            return Err(Error::Refused("a value must be one line".to_owned()));
        }
        let ini = Self::parse(text);
        let value = value.trim();
        if let Some(Pair {
            index, value: old, ..
        }) = ini.find(section, key)
        {
            let end = text.offset_of(index) + text.line(index).trim_end().len();
            return Ok(Splice::new(end - old.len()..end, value));
        }
        let header = format!("[{section}]");
        let pair = format!("{key}={value}");
        let end = text.line_count();
        Ok(match ini.within(section).next_back() {
            Some(last) => text.replace_lines(last.index + 1..last.index + 1, &[&pair]),
            None if end == 0 || text.line(end - 1).trim().is_empty() => {
                text.replace_lines(end..end, &[&header, &pair])
            }
            None => text.replace_lines(end..end, &["", &header, &pair]),
        })
    }

    /// The pair that counts for a setting.
    pub(crate) fn find(&self, section: &str, key: &str) -> Option<Pair<'_>> {
        let spellings = self.pairs().filter(|pair| {
            pair.section.eq_ignore_ascii_case(section) && is_same_key(section, pair.key, key)
        });
        spellings.max_by_key(|pair| (pair.key == key, pair.index))
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair<'_>> {
        self.lines.iter().filter_map(|line| match &line.content {
            Content::Pair { key, value } => Some(Pair {
                index: line.index,
                section: &line.section,
                key,
                value,
            }),
            _ => None,
        })
    }

    /// Each malformed line, with its section.
    pub(crate) fn malformed(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = self
            .lines
            .iter()
            .filter(|line| matches!(line.content, Content::Malformed));
        lines.map(|line| (line.index, &*line.section))
    }

    fn within<'a>(&'a self, section: &str) -> impl DoubleEndedIterator<Item = &'a Line> {
        self.lines
            .iter()
            .filter(move |line| line.section.eq_ignore_ascii_case(section))
    }
}

/// Outside [`CORE`], keys hold names that the user chose, and `a-b` is not `a_b`.
pub(crate) fn is_same_key(section: &str, a: &str, b: &str) -> bool {
    if section.eq_ignore_ascii_case(CORE) {
        fold(a) == fold(b)
    } else {
        a.eq_ignore_ascii_case(b)
    }
}

/// `readOnly` and `read-only` must not be taken for some other program's keys, and go unenforced.
pub(crate) fn fold(key: &str) -> String {
    key.to_lowercase().replace(['_', '-', ' '], "")
}
