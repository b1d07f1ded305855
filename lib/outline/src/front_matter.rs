use std::ops::Range;

/// Where a document's front matter is. Its content is not looked at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrontMatter {
    format: Format,
    line_count: usize,
    content: Range<usize>,
    end: usize,
}

/// The language of front matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Opened by `---`, and closed by `---` or `...`.
    Yaml,
    /// Opened and closed by `+++`.
    Toml,
}

impl FrontMatter {
    /// Finds the block that opens on the first line. One that is never closed is ordinary text.
    pub fn find(text: &str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let opening = lines.next()?;
        let (format, closers): (_, &[&str]) = match opening.trim_ascii_end() {
            "---" => (Format::Yaml, &["---", "..."]),
            "+++" => (Format::Toml, &["+++"]),
            _ => return None,
        };
        let mut offset = opening.len();
        for (index, line) in lines.enumerate() {
            if closers.contains(&line.trim_ascii_end()) {
                let content = opening.len()..offset;
                return Some(Self {
                    format,
                    line_count: index + 2,
                    content,
                    end: offset + line.len(),
                });
            }
            offset += line.len();
        }
        None
    }

    /// Its language.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its lines, with both fences.
    pub fn lines(&self) -> Range<usize> {
        0..self.line_count
    }

    /// The bytes between the fences.
    pub fn content(&self) -> Range<usize> {
        self.content.clone()
    }

    /// The offset of the first byte after the closing fence's line.
    pub fn end(&self) -> usize {
        self.end
    }
}
