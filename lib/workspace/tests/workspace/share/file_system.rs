//! A file system in memory that ignores case, cannot sync a folder, and knows no flags for a
//! rename.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use fuser::{
    BsdFileFlags, Errno, FileAttr, FileHandle, FileType, Filesystem, FopenFlags, Generation,
    INodeNo, LockOwner, OpenFlags, Owner, RenameFlags, ReplyAttr, ReplyCreate, ReplyData,
    ReplyDirectory, ReplyEmpty, ReplyEntry, ReplyWrite, Request, TimeOrNow, WriteFlags,
};

const UNCACHED: &Duration = &Duration::ZERO;

/// The nodes, by their inode number less 1.
pub(super) struct Share(Mutex<Vec<Node>>);

struct Node {
    kind: FileType,
    mode: u32,
    modified: SystemTime,
    bytes: Vec<u8>,
    /// Each name and its node, by the name in lower case.
    entries: BTreeMap<OsString, (OsString, INodeNo)>,
}

impl Node {
    fn new(kind: FileType, mode: u32) -> Self {
        Self {
            kind,
            mode,
            modified: SystemTime::now(),
            bytes: Vec::new(),
            entries: BTreeMap::new(),
        }
    }
}

impl Default for Share {
    fn default() -> Self {
        Self(Mutex::new(vec![Node::new(FileType::Directory, 0o755)]))
    }
}

impl Share {
    fn with<T>(&self, ino: INodeNo, work: impl FnOnce(&mut Node) -> T) -> T {
        work(&mut self.0.lock().unwrap()[ino.0 as usize - 1])
    }

    fn change<T>(&self, ino: INodeNo, work: impl FnOnce(&mut Node) -> T) -> T {
        self.with(ino, |node| node.modified = SystemTime::now());
        self.with(ino, work)
    }

    fn attributes(&self, ino: INodeNo) -> FileAttr {
        self.with(ino, |node| FileAttr {
            ino,
            size: node.bytes.len() as u64,
            blocks: node.bytes.len().div_ceil(512) as u64,
            atime: node.modified,
            mtime: node.modified,
            ctime: node.modified,
            crtime: node.modified,
            kind: node.kind,
            perm: node.mode as u16 & 0o7777,
            nlink: 1,
            uid: rustix::process::geteuid().as_raw(),
            gid: rustix::process::getegid().as_raw(),
            rdev: 0,
            blksize: 512,
            flags: 0,
        })
    }

    fn link(&self, parent: INodeNo, name: &OsStr, ino: INodeNo) {
        self.change(parent, |folder| {
            folder
                .entries
                .insert(name.to_ascii_lowercase(), (name.to_owned(), ino))
        });
    }

    fn unlink_name(&self, parent: INodeNo, name: &OsStr) -> INodeNo {
        self.change(parent, |folder| {
            folder.entries.remove(&name.to_ascii_lowercase()).unwrap().1
        })
    }

    fn make(&self, parent: INodeNo, name: &OsStr, node: Node) -> FileAttr {
        let mut nodes = self.0.lock().unwrap();
        nodes.push(node);
        let ino = INodeNo(nodes.len() as u64);
        drop(nodes);
        self.link(parent, name, ino);
        self.attributes(ino)
    }

    fn find(&self, parent: INodeNo, name: &OsStr) -> Option<INodeNo> {
        self.with(parent, |folder| {
            Some(folder.entries.get(&name.to_ascii_lowercase())?.1)
        })
    }
}

impl Filesystem for Share {
    fn lookup(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        match self.find(parent, name) {
            Some(ino) => reply.entry(UNCACHED, &self.attributes(ino), Generation(0)),
            None => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        reply.attr(UNCACHED, &self.attributes(ino));
    }

    fn setattr(
        &self,
        _: &Request,
        ino: INodeNo,
        mode: Option<u32>,
        _: Option<u32>,
        _: Option<u32>,
        size: Option<u64>,
        _: Option<TimeOrNow>,
        _: Option<TimeOrNow>,
        _: Option<SystemTime>,
        _: Option<FileHandle>,
        _: Option<SystemTime>,
        _: Option<SystemTime>,
        _: Option<SystemTime>,
        _: Option<BsdFileFlags>,
        _: bool,
        reply: ReplyAttr,
    ) {
        self.change(ino, |node| {
            node.mode = mode.unwrap_or(node.mode);
            node.bytes
                .resize(size.map_or(node.bytes.len(), |size| size as usize), 0);
        });
        reply.attr(UNCACHED, &self.attributes(ino));
    }

    fn mkdir(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        mode: u32,
        _: u32,
        _: Owner,
        reply: ReplyEntry,
    ) {
        reply.entry(
            UNCACHED,
            &self.make(parent, name, Node::new(FileType::Directory, mode)),
            Generation(0),
        );
    }

    fn create(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        mode: u32,
        _: u32,
        _: i32,
        _: bool,
        _: Owner,
        reply: ReplyCreate,
    ) {
        let made = self.make(parent, name, Node::new(FileType::RegularFile, mode));
        reply.created(
            UNCACHED,
            &made,
            Generation(0),
            FileHandle(0),
            FopenFlags::empty(),
        );
    }

    fn unlink(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        self.unlink_name(parent, name);
        reply.ok();
    }

    fn rmdir(&self, request: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        if self.with(self.find(parent, name).unwrap(), |folder| {
            folder.entries.is_empty()
        }) {
            self.unlink(request, parent, name, reply);
        } else {
            reply.error(Errno::ENOTEMPTY);
        }
    }

    fn rename(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        new_parent: INodeNo,
        new_name: &OsStr,
        flags: RenameFlags,
        _: Option<Owner>,
        reply: ReplyEmpty,
    ) {
        if !flags.is_empty() {
            return reply.error(Errno::EINVAL);
        }
        self.link(new_parent, new_name, self.unlink_name(parent, name));
        reply.ok();
    }

    fn read(
        &self,
        _: &Request,
        ino: INodeNo,
        _: FileHandle,
        offset: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        self.with(ino, |file| {
            let rest = file.bytes.get(offset as usize..).unwrap_or_default();
            reply.data(&rest[..rest.len().min(size as usize)]);
        });
    }

    fn write(
        &self,
        _: &Request,
        ino: INodeNo,
        _: FileHandle,
        offset: u64,
        data: &[u8],
        _: WriteFlags,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyWrite,
    ) {
        let range = offset as usize..offset as usize + data.len();
        self.change(ino, |file| {
            file.bytes.resize(file.bytes.len().max(range.end), 0);
            file.bytes[range].copy_from_slice(data);
        });
        reply.written(data.len() as u32);
    }

    fn readdir(
        &self,
        _: &Request,
        ino: INodeNo,
        _: FileHandle,
        offset: u64,
        mut reply: ReplyDirectory,
    ) {
        // A folder is listed in one go, so that deleting from it meanwhile shifts nothing.
        let entries = self.with(ino, |folder| folder.entries.clone());
        for (name, entry) in entries.into_values().filter(|_| offset == 0) {
            assert!(!reply.add(entry, 1, self.attributes(entry).kind, name));
        }
        reply.ok();
    }

    fn fsyncdir(&self, _: &Request, _: INodeNo, _: FileHandle, _: bool, reply: ReplyEmpty) {
        reply.error(Errno::EINVAL);
    }
}
