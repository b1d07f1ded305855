//! A file's content while a patch works on it.

use std::collections::BTreeMap;
use std::rc::Rc;

use devkit_guards::{Manner, Write};
use devkit_markdown_core::Document;
use devkit_text::{EncodeError, Splice, Text};
use devkit_workspace::Error::{Binary, Unencodable};
use devkit_workspace::{Kind, MAX_FILE_BYTES, Origin, VisiblePath, Workspace};

use crate::error::Error;
use crate::files::patch::apply::{Applied, apply};
use crate::files::patch::hunk::{Hunk, Line};
use crate::files::patch::locate::loose;

/// The most that one patch may read and produce, all of which may be in memory at once.
const MAX_TOTAL_BYTES: usize = 1 << 30;

#[derive(Clone, Default)]
pub(super) struct Content {
    /// The file on disk that it comes from.
    pub(super) source: Option<VisiblePath>,
    pub(super) is_copy: bool,
    /// Its bytes, once hunks have been applied. Until then the source is not read, so any file can be renamed.
    pub(super) patched: Option<Rc<[u8]>>,
    pub(super) executable: Option<bool>,
}

/// Reads each file at most once.
pub(super) struct Disk<'a> {
    workspace: &'a Workspace,
    read: BTreeMap<VisiblePath, (Origin, Rc<[u8]>)>,
    total: usize,
}

impl Content {
    pub(super) fn on_disk(path: &VisiblePath) -> Option<Self> {
        (path.kind() == Some(Kind::File)).then(|| Self { source: Some(path.clone()), ..Self::default() })
    }

    pub(super) fn bytes(&self, disk: &mut Disk<'_>) -> Result<Rc<[u8]>, Error> {
        match (&self.patched, &self.source) {
            (None, Some(source)) => Ok(disk.read(source)?.1),
            (patched, _) => Ok(patched.clone().unwrap_or_default()),
        }
    }

    /// Whether it holds nothing but, perhaps, a BOM.
    pub(super) fn is_blank(&self, disk: &mut Disk<'_>) -> Result<bool, Error> {
        Ok(Text::decode(self.bytes(disk)?.to_vec()).is_some_and(|text| text.as_str().is_empty()))
    }

    /// Applies hunks, and gives the encoding if that had to be guessed.
    pub(super) fn patch(
        &mut self,
        disk: &mut Disk<'_>,
        path: &VisiblePath,
        hunks: &[Hunk<'_>],
        force: bool,
    ) -> Result<Option<&'static str>, Error> {
        if hunks.is_empty() {
            return Ok(None);
        }
        let legacy = disk.workspace.settings().encoding;
        let text = Text::decode_with(self.bytes(disk)?.to_vec(), legacy).ok_or_else(|| Binary(path.to_string()))?;
        let misfit = |misfit| Error::Misfit { path: path.to_string(), misfit };
        let raw = str::from_utf8(text.as_bytes()).ok();
        let ends_at_cr = raw.is_some_and(|raw| !raw.contains('\n') && raw.contains('\r'));
        // To a true diff, a file whose lines end at CR is one unterminated line.
        let raw = raw.filter(|_| {
            !ends_at_cr || hunks.iter().flat_map(Hunk::old).any(|it| it.is_marked && it.text.contains('\r'))
        });
        let (new, changes) = match raw {
            Some(raw) => {
                let Applied { text, changes } = apply(raw, hunks).map_err(misfit)?;
                (Text::from_utf8(text).ok_or(EncodeError::Nul), changes)
            }
            None => {
                let hunks: Vec<_> = hunks.iter().map(as_shown).collect();
                let applied = apply(text.as_str(), &hunks).map_err(misfit)?;
                (text.spliced(&[Splice::new(0..text.as_str().len(), applied.text)]), applied.changes)
            }
        };
        let new = Document::new(new.map_err(|cause| Unencodable { path: path.to_string(), cause })?);
        let splices: Vec<_> = changes.into_iter().map(|(lines, new)| Splice::new(text.span_of(lines), new)).collect();
        let old = Document::new(text);
        let write = Write { old: &old, new: &new, splices: &splices, manner: Manner::ByContent };
        disk.workspace.guard(path, write, force)?;

        disk.count(new.text.as_bytes().len())?;
        self.patched = Some(new.text.into_bytes().into());
        Ok(old.text.charset().guessed())
    }
}

/// The hunk for decoded text, which has neither a BOM nor CRLF.
fn as_shown<'a>(hunk: &Hunk<'a>) -> Hunk<'a> {
    Hunk { lines: hunk.lines.iter().map(|line| Line { text: loose(line.text), ..*line }).collect(), ..*hunk }
}

impl<'a> Disk<'a> {
    pub(super) fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, read: BTreeMap::new(), total: 0 }
    }

    pub(super) fn read(&mut self, path: &VisiblePath) -> Result<(Origin, Rc<[u8]>), Error> {
        if let Some(known) = self.read.get(path) {
            return Ok(known.clone());
        }
        let (origin, bytes) = self.workspace.read(path, MAX_FILE_BYTES)?;
        self.count(bytes.len())?;
        Ok(self.read.entry(path.clone()).or_insert((origin, bytes.into())).clone())
    }

    fn count(&mut self, len: usize) -> Result<(), Error> {
        self.total += len;
        if self.total > MAX_TOTAL_BYTES {
            return Err(Error::Argument("one patch may read and write 1 GiB in all; apply it in parts"));
        }
        Ok(())
    }
}
