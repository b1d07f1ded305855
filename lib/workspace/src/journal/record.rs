//! The `record` file of a change: one sealed line of JSON, and then the old bytes of each replaced
//! file, in order.
//!
//! This is stored data. A change to these types needs a new format version, unless old records
//! still read.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::seal::unseal;
use crate::disk::{MAX_FILE_BYTES, Stamp};
use crate::relative::RelPath;

const TEMPORARY: (&str, &str) = (".devkit-", ".tmp");

/// What a change does, written down before it does any of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Random. It names the change's folder while that is pending, and its temporary files.
    pub(crate) id: u64,
    pub(crate) tool: String,
    /// In seconds since 1970.
    pub(crate) time: u64,
    /// What it counts for in the history's size.
    pub(crate) size: u64,
    /// The history's size that its writer allowed. A program that allows less does not drop it any
    /// sooner.
    #[serde(default)]
    pub(crate) limit: u64,
    pub(crate) steps: Vec<Step>,
}

/// One reversible step. Whether it has been taken can be told from the tree and the change's folder
/// alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(crate) enum Step {
    MakeFolder {
        path: RelPath,
    },
    /// The file is prepared in the nearest folder that already exists.
    Create {
        path: RelPath,
        staged_in: RelPath,
        new: Stamp,
    },
    Replace {
        path: RelPath,
        old: Stamp,
        new: Stamp,
        old_mode: u32,
        new_mode: u32,
    },
    Remove {
        path: RelPath,
    },
    Move {
        from: RelPath,
        path: RelPath,
        digest: Stamp,
    },
}

/// The old bytes that follow a record's first line.
pub(crate) struct Payload {
    file: File,
    /// For each step, where its old bytes start.
    offsets: Vec<u64>,
}

impl Record {
    pub(super) fn read(file: File) -> io::Result<(Self, Payload)> {
        let mut line = Vec::new();
        BufReader::new(&file).read_until(b'\n', &mut line)?;
        let record: Self = unseal(&line).ok_or_else(damaged)?;
        if record
            .steps
            .iter()
            .flat_map(Step::paths)
            .any(RelPath::is_root)
        {
            return Err(damaged());
        }
        let offsets = record.steps.iter().scan(line.len() as u64, |offset, step| {
            let len = if let Step::Replace { old, .. } = step {
                old.len
            } else {
                0
            };
            Some(std::mem::replace(offset, offset.saturating_add(len)))
        });
        let offsets = offsets.collect();
        Ok((record, Payload { file, offsets }))
    }

    /// Where a step's file or tree waits, beside its place, to be renamed into it or deleted.
    pub(crate) fn temporary(&self, index: usize) -> RelPath {
        self.temporary_named(index, index)
    }

    /// Where a removed tree is copied to, on its way back from another file system.
    pub(crate) fn partial_copy(&self, index: usize) -> RelPath {
        self.temporary_named(index, self.steps.len() + index)
    }

    fn temporary_named(&self, index: usize, number: usize) -> RelPath {
        let folder = match &self.steps[index] {
            Step::Create { staged_in, .. } => staged_in.clone(),
            step => step.path().parent(),
        };
        folder.join(format!(
            "{}{:016x}-{number}{}",
            TEMPORARY.0, self.id, TEMPORARY.1
        ))
    }
}

impl Step {
    /// The path that the step makes, changes or removes.
    pub(crate) fn path(&self) -> &RelPath {
        let (Self::MakeFolder { path }
        | Self::Create { path, .. }
        | Self::Replace { path, .. }
        | Self::Remove { path }
        | Self::Move { path, .. }) = self;
        path
    }

    /// Every path that it touches.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        let from = if let Self::Move { from, .. } = self {
            Some(from)
        } else {
            None
        };
        from.into_iter().chain([self.path()])
    }
}

impl Payload {
    /// The bytes that a step replaced, checked against their stamp.
    pub(crate) fn old_bytes(&self, index: usize, old: Stamp) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; old.len.min(MAX_FILE_BYTES) as usize];
        match self.file.read_exact_at(&mut bytes, self.offsets[index]) {
            Ok(()) if Stamp::of(&bytes) == old => Ok(bytes),
            Err(error)
                if !matches!(
                    error.kind(),
                    io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput
                ) =>
            {
                Err(error)
            }
            _ => Err(damaged()),
        }
    }
}

pub(crate) fn is_temporary(name: &OsStr) -> bool {
    let middle = name
        .to_str()
        .and_then(|name| name.strip_prefix(TEMPORARY.0)?.strip_suffix(TEMPORARY.1));
    middle
        .and_then(|middle| middle.split_once('-'))
        .is_some_and(|(id, number)| {
            id.len() == 16 && u64::from_str_radix(id, 16).is_ok() && number.parse::<usize>().is_ok()
        })
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its record is damaged")
}
