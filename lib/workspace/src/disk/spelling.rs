//! Names that some file systems take for the same: in another letter case, or another Unicode form.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use unicode_normalization::UnicodeNormalization;

use super::handle::Disk;
use super::metadata::{Kind, Metadata};
use crate::relative::RelPath;

/// The same for all spellings of a name.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy()
        .to_uppercase()
        .to_lowercase()
        .nfd()
        .collect()
}

/// Spellings that differ from a name. A folder that ignores the difference has an entry under one
/// of them too.
fn other_spellings(name: &str) -> impl Iterator<Item = String> {
    let case = [name.to_lowercase(), name.to_uppercase()]
        .into_iter()
        .find(|other| other != name);
    let form = (!name.is_ascii()).then(|| {
        [name.nfc().collect::<String>(), name.nfd().collect()]
            .into_iter()
            .find(|other| other != name)
    });
    case.into_iter().chain(form.flatten())
}

/// Whether a rename changes only how a name is spelt.
pub(crate) fn is_respelling(from: &RelPath, to: &RelPath) -> bool {
    from.parent() == to.parent() && folded(from.name()) == folded(to.name())
}

impl Disk {
    /// Whether a folder has an entry that is spelt just so.
    pub(crate) fn exists_as_spelt(&self, path: &RelPath) -> io::Result<bool> {
        Ok(self.exists(path)?
            && self
                .list(&path.parent())?
                .iter()
                .any(|(name, _)| name == path.name()))
    }

    /// Whether an entry that exists may be spelt otherwise on disk, since its folder ignores the
    /// difference.
    pub(crate) fn may_be_spelt_otherwise(&self, path: &RelPath) -> bool {
        let mut spellings = path.name().to_str().into_iter().flat_map(other_spellings);
        spellings.any(|name| self.has_entry(&path.parent().join(name)))
    }
}

/// The names in the folders that one call has had to list, by their [`folded`] form.
#[derive(Debug, Default)]
pub(crate) struct Listings(Mutex<HashMap<RelPath, (Metadata, Arc<Names>)>>);

type Names = HashMap<String, Vec<OsString>>;

impl Listings {
    /// The names in a path's folder that are spellings of its own. With `is_known_to_exist`, an
    /// empty answer is checked.
    pub(crate) fn spellings(
        &self,
        disk: &Disk,
        path: &RelPath,
        is_known_to_exist: bool,
    ) -> io::Result<Vec<OsString>> {
        let folder = path.parent();
        let Some(now) = disk
            .stat(&folder)?
            .filter(|found| found.kind == Kind::Directory)
        else {
            return Ok(Vec::new());
        };
        let key = folded(path.name());
        let listings = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |(then, names): &&(Metadata, Arc<Names>)| {
            then.is_same_state(&now) && (!is_known_to_exist || names.contains_key(&key))
        };
        let known = listings()
            .get(&folder)
            .filter(is_current)
            .map(|(_, names)| Arc::clone(names));
        let names = match known {
            Some(names) => names,
            None => {
                let mut names = Names::new();
                for (name, _) in disk.list(&folder)? {
                    names.entry(folded(&name)).or_default().push(name);
                }
                Arc::clone(
                    &listings()
                        .entry(folder)
                        .insert_entry((now, Arc::new(names)))
                        .get()
                        .1,
                )
            }
        };
        Ok(names.get(&key).cloned().unwrap_or_default())
    }
}
