use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use devkit_text::Text;
use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use crate::error::is_missing_or_forbidden;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The lines of one `.gitignore`, or of a file like it.
#[derive(Default)]
pub(super) struct Patterns(Vec<Pattern>);

impl Patterns {
    /// As with git, a file that is missing or may not be read has none.
    pub(super) fn read(file: io::Result<File>) -> io::Result<Self> {
        let mut bytes = Vec::new();
        match file {
            Err(error) if is_missing_or_forbidden(&error) => {}
            file => drop(file?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?),
        }
        // Like names, patterns are bytes, so a guess at their encoding would only spoil them.
        let text = Text::decode(bytes).unwrap_or_default();
        let bytes = if text.charset().guessed().is_some() {
            text.as_bytes()
        } else {
            text.as_str().as_bytes()
        };
        Ok(Self(
            gix_ignore::parse(bytes, false)
                .map(|(pattern, ..)| pattern)
                .collect(),
        ))
    }

    /// Reads a file by its host path.
    pub(super) fn read_at(path: &Path) -> io::Result<Self> {
        // Opening a FIFO would wait for ever.
        if path.is_file() {
            Self::read(File::open(path))
        } else {
            Ok(Self::default())
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the last line that matches ignores a path, which is relative to the file's folder.
    pub(super) fn ignore(&self, path: &[u8], is_folder: bool, case: Case) -> Option<bool> {
        let name_start = path
            .iter()
            .rposition(|byte| *byte == b'/')
            .map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(
                path.into(),
                name_start,
                Some(is_folder),
                case,
                Mode::NO_MATCH_SLASH_LITERAL,
            )
        };
        self.0
            .iter()
            .rev()
            .find(matches)
            .map(|pattern| !pattern.is_negative())
    }
}
