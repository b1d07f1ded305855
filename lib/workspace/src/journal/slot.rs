use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::layout::{KEPT, PENDING, TRASH, state};
use super::record::{Payload, Record};
use super::seal::seal;
use crate::disk::{self, Barrier, Disk, Lock, fault};
use crate::relative::RelPath;

/// The folder of one change, locked for as long as this exists. Beside the `record` it holds, named
/// by step, each removed entry (`3`) and the new bytes of each file that is written in place
/// (`4.new`).
pub(crate) struct Slot<'a> {
    disk: &'a Disk,
    path: RelPath,
    folder: Lock,
}

impl<'a> Slot<'a> {
    /// Makes a pending change's folder. Only its owner may enter, since it holds copies of private
    /// files.
    pub(crate) fn begin(disk: &'a Disk, record: &Record) -> io::Result<Self> {
        let path = state(PENDING).join(name_of(record));
        disk.make_folder(&path, 0o700)?;
        Self::open(disk, path)
    }

    pub(super) fn open(disk: &'a Disk, path: RelPath) -> io::Result<Self> {
        let folder = Lock::wait_for(disk.open_folder(&path)?)?;
        Ok(Self { disk, path, folder })
    }

    pub(crate) fn path(&self) -> &RelPath {
        &self.path
    }

    /// Writes the record's first line. The caller appends the old bytes.
    pub(crate) fn start_record(&self, record: &Record) -> io::Result<File> {
        let line = seal(record)? + "\n";
        let mut file = self.disk.create(&self.path.join("record"), 0o600)?;
        fault::point()?;
        file.write_all(line.as_bytes())?;
        Ok(file)
    }

    /// Whether its writer died before it had written anything down, and so before it had done
    /// anything.
    pub(crate) fn is_blank(&self) -> io::Result<bool> {
        let has_record = self
            .disk
            .stat(&self.path.join("record"))?
            .is_some_and(|record| record.len > 0);
        Ok(!has_record
            && self
                .disk
                .list(&self.path)?
                .iter()
                .all(|(name, _)| name == "record"))
    }

    pub(crate) fn read_record(&self) -> io::Result<(Record, Payload)> {
        Record::read(self.disk.open(&self.path.join("record"))?.0)
    }

    /// Where a step's removed entry is.
    pub(crate) fn removed(&self, index: usize) -> RelPath {
        self.path.join(index.to_string())
    }

    /// Makes a step's removed entry from one on another file system. It appears whole or not at
    /// all.
    pub(crate) fn copy_in(
        &self,
        from: &RelPath,
        index: usize,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let partial = self.path.join("partial");
        self.disk.delete_tree(&partial)?;
        self.disk.copy_tree(from, &partial)?;
        self.disk.rename(&partial, &self.removed(index))?;
        self.add_to(barrier)
    }

    /// Where the bytes are that a step writes in place. With them, a torn file can be told from an
    /// edited one.
    pub(crate) fn in_place(&self, index: usize) -> RelPath {
        self.path.join(format!("{index}.new"))
    }

    /// Makes a file in this folder, over any that an earlier attempt left.
    pub(crate) fn put(
        &self,
        path: &RelPath,
        bytes: &[u8],
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        self.disk.delete_tree(path)?;
        let mut file = self.disk.create(path, 0o600)?;
        file.write_all(bytes)?;
        barrier.add(&file)?;
        self.add_to(barrier)
    }

    /// Adds the folder itself, but not its place.
    pub(crate) fn add_to(&self, barrier: &mut Barrier) -> io::Result<()> {
        barrier.add(&self.folder)
    }

    /// Has a step's temporary entry deleted once the change is no longer pending.
    pub(crate) fn delete_later(
        &self,
        record: &Record,
        index: usize,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let path = state(TRASH).join(format!("{}-{index}", name_of(record)));
        let mut note = self.disk.create(&path, 0o600)?;
        note.write_all(seal(&record.temporary(index))?.as_bytes())?;
        barrier.add(&note)?;
        barrier.add_parent(self.disk, &path)
    }

    /// Makes a change of the history pending again, so that it is rolled back even if this process
    /// dies.
    pub(crate) fn reopen(&mut self, record: &Record) -> io::Result<()> {
        self.move_durably(state(PENDING).join(name_of(record)))
    }

    /// Ends a change that there is no more need for.
    pub(crate) fn discard(&mut self) -> io::Result<()> {
        self.move_durably(state(TRASH).join(uuid::Uuid::new_v4().simple().to_string()))
    }

    /// Ends a change, but keeps its folder for a person to look through.
    pub(crate) fn keep(&mut self) -> io::Result<()> {
        disk::unless(
            &[ErrorKind::AlreadyExists],
            self.disk.make_folder(&state(KEPT), 0o777),
        )?;
        self.move_durably(state(KEPT).join(uuid::Uuid::new_v4().simple().to_string()))
    }

    /// Moves to another state for good, or else stays in this one.
    pub(crate) fn move_durably(&mut self, to: RelPath) -> io::Result<()> {
        let from = self.move_to(to)?;
        self.sync_move(from, Barrier::default())
    }

    /// Gives the place that it left.
    pub(super) fn move_to(&mut self, to: RelPath) -> io::Result<RelPath> {
        self.disk.rename(&self.path, &to)?;
        Ok(std::mem::replace(&mut self.path, to))
    }

    /// Syncs the move together with what is in `barrier`, or else takes it back.
    pub(super) fn sync_move(&mut self, from: RelPath, mut barrier: Barrier) -> io::Result<()> {
        let synced = barrier
            .add_parent(self.disk, &self.path)
            .and_then(|()| barrier.wait());
        if synced.is_err() {
            self.move_to(from)?;
        }
        synced
    }
}

fn name_of(record: &Record) -> String {
    format!("{:016x}", record.id)
}
