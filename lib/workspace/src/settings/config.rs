//! `.nixdevkit/config.ini`. Each line stands alone and values are literal, so a bad line spoils no other.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::disk::Disk;
use crate::error::Error;
use crate::root::Workspace;
use crate::text::{Splice, Text};
use crate::write::OwnFile;

/// The settings in `config.ini`. Names of sections and keys ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Config {
    lines: Vec<Line>,
    unreadable: Option<String>,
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

impl Config {
    pub(crate) fn load(disk: &Disk) -> Self {
        match super::read_file(disk, OwnFile::Config.path()) {
            Ok(Some(text)) => {
                let config = Self::parse(&text);
                config.log_malformed(&text);
                config
            }
            Ok(None) => Self::default(),
            Err(error) => Self { lines: Vec::new(), unreadable: Some(error.to_string()) },
        }
    }

    /// Reads settings from text.
    pub fn parse(text: &Text) -> Self {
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
        Self { lines, unreadable: None }
    }

    /// A setting's value. The last of several wins, but one spelt exactly so wins over the rest.
    pub fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.find(section, key).map(|(_, value)| value)
    }

    /// The edit that gives a setting a value, and leaves every other line as it is.
    pub fn set(text: &Text, section: &str, key: &str, value: &str) -> Result<Splice, Error> {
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
        let (config, value) = (Self::parse(text), value.trim());
        if let Some((index, old)) = config.find(section, key) {
            let end = text.offset_of(index) + text.line(index).trim_end().len();
            return Ok(Splice::new(end - old.len()..end, value));
        }
        let (header, pair, end) = (format!("[{section}]"), format!("{key}={value}"), text.line_count());
        Ok(match config.within(section).next_back() {
            Some(last) => text.replace_lines(last.index + 1..last.index + 1, &[&pair]),
            None if end == 0 || text.line(end - 1).trim().is_empty() => text.replace_lines(end..end, &[&header, &pair]),
            None => text.replace_lines(end..end, &["", &header, &pair]),
        })
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.get("core", "readonly").and_then(super::parse_switch) == Some(true)
    }

    /// Why the file may be meant to say `readonly`, though it does not.
    pub(crate) fn doubt(&self) -> Option<String> {
        let path = OwnFile::Config.path();
        if let Some(cause) = &self.unreadable {
            return Some(format!("{path} cannot be read ({cause}) and may set core.readonly; mend it"));
        }
        let malformed = self.within("core").find(|line| matches!(line.content, Content::Malformed));
        let unclear = self.find("core", "readonly").filter(|(_, value)| super::parse_switch(value).is_none());
        let number = malformed.map(|line| line.index).or(unclear.map(|(index, _)| index))? + 1;
        Some(format!("line {number} of {path} may be a mistyped readonly=true or readonly=false; mend it"))
    }

    fn within<'a>(&'a self, section: &str) -> impl DoubleEndedIterator<Item = &'a Line> {
        self.lines.iter().filter(move |line| line.section.eq_ignore_ascii_case(section))
    }

    fn find(&self, section: &str, wanted: &str) -> Option<(usize, &str)> {
        let matches = self.within(section).filter_map(|line| match &line.content {
            Content::Pair { key, value } if key.eq_ignore_ascii_case(wanted) => {
                Some((key == wanted, line.index, value))
            }
            _ => None,
        });
        matches.max().map(|(_, index, value)| (index, &**value))
    }

    /// Logs once per version of the file rather than once per request.
    fn log_malformed(&self, text: &Text) {
        static LOGGED: AtomicU64 = AtomicU64::new(0);
        let version = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        if LOGGED.swap(version, Ordering::Relaxed) != version {
            for line in self.lines.iter().filter(|line| matches!(line.content, Content::Malformed)) {
                tracing::warn!(line = line.index + 1, "skipping a malformed line of config.ini");
            }
        }
    }
}

impl Workspace {
    /// Changes one setting in `config.ini`. Read-only mode does not prevent it, as this is how it is turned off.
    pub fn set_config(&self, section: &str, key: &str, value: &str) -> Result<(), Error> {
        self.update_own(OwnFile::Config, |text| Ok(((), vec![Config::set(text, section, key, value)?])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(text: &str) -> Config {
        Config::parse(&Text::decode(text.into()).unwrap())
    }

    fn set(before: &str, name: &str, value: &str) -> String {
        let (text, (section, key)) = (Text::decode(before.into()).unwrap(), name.split_once('.').unwrap());
        String::from_utf8(text.encode(&[Config::set(&text, section, key, value).unwrap()]).unwrap()).unwrap()
    }

    #[test]
    fn values_are_literal_and_lines_stand_alone() {
        let config = config("[Commands] ; mine\nwhat\na = \"C:\\new\" #1; \\\ntest:unit_cmdline=x=y\n");
        assert_eq!(config.get("commands", "a"), Some("\"C:\\new\" #1; \\"));
        assert_eq!(config.get("commands", "test:unit_cmdline"), Some("x=y"));
        assert_eq!(config.doubt(), None);
    }

    #[test]
    fn what_may_be_a_mistyped_readonly_is_named_by_its_line() {
        for text in ["[core]\nreadonly true\n", "[core]\nreadonly=ture\n", "[core]\nreadonly=\"yes\"", "\n[core\nx=1\n"]
        {
            assert!(config(text).doubt().unwrap().starts_with("line 2 of .nixdevkit/config.ini"), "{text}");
        }
        assert!(config("\u{feff}[CORE]\r\n ReadOnly = YES \r\n").is_read_only());
    }

    #[test]
    fn setting_changes_one_line() {
        assert_eq!(set("; c\r\n[a]\r\nk = 1 \r\n", "a.k", "2"), "; c\r\n[a]\r\nk = 2 \r\n");
        assert_eq!(set("[a]\nk=1\n\n; b\n[b]\n", "a.n", "2"), "[a]\nk=1\nn=2\n\n; b\n[b]\n");
        assert_eq!(set("[a]\nk=1", "b.k", "2"), "[a]\nk=1\n\n[b]\nk=2");
    }

    #[test]
    fn what_is_written_is_ordinary_ini() {
        let written = set(&set("", "core.readonly", "yes"), "commands.x_cmdline", r#""C:\new" #1"#);
        let literal = ini::ParseOption { enabled_quote: false, enabled_escape: false, ..Default::default() };
        let parsed = ini::Ini::load_from_str_opt(&written, literal).unwrap();
        assert_eq!(parsed.get_from(Some("core"), "readonly"), Some("yes"));
        assert_eq!(parsed.get_from(Some("commands"), "x_cmdline"), Some(r#""C:\new" #1"#));
    }
}
