//! Finding a name as it is spelt on disk, which is what the rules about paths go by.

use std::ffi::OsString;

use unicode_normalization::UnicodeNormalization;

use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::relative::{RelPath, unescape};
use crate::workspace::Workspace;

impl Workspace {
    /// The entry that a path's last name stands for: literally, in a folder that ignores case or
    /// Unicode form, as it is displayed, or in its other Unicode form. If there is none, the path
    /// stays as it is.
    pub(super) fn entry_named(&self, literal: RelPath) -> Result<(RelPath, Option<Kind>), Error> {
        if let Some(kind) = self.kind_of(&literal)? {
            return Ok((self.as_spelt_on_disk(literal)?, Some(kind)));
        }
        let raw = unescape(literal.name()).map(|raw| literal.parent().join(raw));
        for other in [raw, self.in_other_form(&literal)].into_iter().flatten() {
            if let Some(kind) = self.kind_of(&other)? {
                return Ok((self.as_spelt_on_disk(other)?, Some(kind)));
            }
        }
        Ok((literal, None))
    }

    pub(crate) fn kind_of(&self, path: &RelPath) -> Result<Option<Kind>, Error> {
        Ok(self
            .noting_failure(self.disk.stat(path).reading(path))?
            .map(|metadata| metadata.kind))
    }

    fn as_spelt_on_disk(&self, path: RelPath) -> Result<RelPath, Error> {
        if !self.disk.may_be_spelt_otherwise(&path) {
            return Ok(path);
        }
        let names = self.noting_failure(
            self.listings
                .spellings(&self.disk, &path, true)
                .reading(&path),
        )?;
        match &names[..] {
            _ if names.iter().any(|name| name == path.name()) => Ok(path),
            [only] => Ok(path.parent().join(only)),
            _ => Err(Error::BadPath {
                path: path.to_string(),
                cause: "it is spelt otherwise on disk; list its folder for the name",
            }),
        }
    }

    /// The one entry whose name differs from a missing one only in its Unicode form.
    fn in_other_form(&self, missing: &RelPath) -> Option<RelPath> {
        let wanted = missing.name().to_str().filter(|name| !name.is_ascii())?;
        let mut names = self.listings.spellings(&self.disk, missing, false).ok()?;
        names.retain(|name: &OsString| {
            name.to_str()
                .is_some_and(|name| name.nfd().eq(wanted.nfd()))
        });
        let [only] = &names[..] else { return None };
        Some(missing.parent().join(only))
    }
}
