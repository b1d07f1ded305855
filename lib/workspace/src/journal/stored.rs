//! Reading a change's folder: one sealed line of JSON in its `record`, and then what each rewrite
//! replaced, in order.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;

use super::layout::{RECORD, entry};
use super::record::{Record, Rewrite, Step};
use super::replaced::Replaced;
use super::seal::{seal, unseal};
use crate::disk::{Disk, MAX_FILE_BYTES, Stamp};
use crate::relative::RelPath;

/// The start of the name of a file that lists the steps which an undo of some paths has reverted.
const PARTLY_UNDONE: &str = "undone-";

/// A change in the journal. It holds no file open.
pub(crate) struct Stored {
    pub(crate) folder: RelPath,
    pub(crate) record: Record,
    /// For each step, where its part of the file starts.
    offsets: Vec<u64>,
    /// The size of the `record` file.
    pub(crate) len: u64,
}

impl Stored {
    /// Only a change in the history has one, and no undo.
    pub(crate) fn number(&self) -> Option<u64> {
        let number = self.folder.name().to_str()?.parse().ok()?;
        (self.folder == entry(number)).then_some(number)
    }

    pub(crate) fn read(disk: &Disk, folder: RelPath) -> io::Result<Self> {
        let (file, found) = disk.open(&folder.join(RECORD))?;
        let mut line = Vec::new();
        BufReader::new(file).read_until(b'\n', &mut line)?;
        let record = unseal(&line)
            .filter(Record::is_well_formed)
            .ok_or_else(damaged)?;
        let mut offsets = Vec::new();
        let mut offset = line.len() as u64;
        for step in &record.steps {
            offsets.push(offset);
            offset = offset.saturating_add(step.payload().map_or(0, |stamp| stamp.len));
        }
        Ok(Self {
            folder,
            record,
            offsets,
            len: found.len,
        })
    }

    /// What a `Replace` step replaced, checked against its stamp.
    pub(crate) fn replaced(&self, disk: &Disk, index: usize) -> io::Result<Replaced> {
        let step = &self.record.steps[index];
        let offset = self.offsets[index];
        let is_there = |stamp: &Stamp| {
            stamp.len <= MAX_FILE_BYTES && offset.saturating_add(stamp.len) <= self.len
        };
        let stamp = step.payload().filter(is_there).ok_or_else(damaged)?;
        let mut bytes = vec![0; stamp.len as usize];
        disk.open(&self.folder.join(RECORD))?
            .0
            .read_exact_at(&mut bytes, offset)?;
        if Stamp::of(&bytes) != stamp {
            return Err(damaged());
        }
        Replaced::decode(
            bytes,
            matches!(step, Step::Replace(Rewrite { delta: Some(_), .. })),
        )
        .ok_or_else(damaged)
    }

    /// The steps that have been undone apart from the others.
    pub(crate) fn undone_steps(&self, disk: &Disk) -> io::Result<BTreeSet<usize>> {
        let mut steps = BTreeSet::new();
        for (name, _) in disk.list(&self.folder)? {
            if name
                .as_encoded_bytes()
                .starts_with(PARTLY_UNDONE.as_bytes())
            {
                let listed: Option<Vec<usize>> =
                    unseal(&disk.snapshot(&self.folder.join(name))?.bytes);
                steps.extend(listed.ok_or_else(damaged)?);
            }
        }
        Ok(steps)
    }

    /// The path and the content of a new file that adds to [`Stored::undone_steps`].
    pub(crate) fn note_of_undone(&self, steps: &[usize]) -> io::Result<(RelPath, Vec<u8>)> {
        let name = format!("{PARTLY_UNDONE}{}", uuid::Uuid::new_v4().simple());
        Ok((self.folder.join(name), seal(&steps)?.into_bytes()))
    }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its record is damaged")
}
