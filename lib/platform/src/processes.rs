//! What only `/proc` tells about processes.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use rustix::process::Pid;

use crate::branch::is_linux;

/// Whether the program was started by `nohup` or the like. Only Linux tells without `unsafe`.
pub fn ignores_hangup() -> bool {
    if !is_linux() {
        return false;
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals & 1 != 0)
}

/// A path that starts this very program. On Linux it still does after an upgrade has replaced the
/// file.
pub fn own_program() -> std::io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if is_linux() && link.exists() {
        Ok(link)
    } else {
        std::env::current_exe()
    }
}

/// The groups of all who descend from a member of `group`, and that one. Without `/proc`, only that
/// one.
pub fn descendant_groups(group: Pid) -> Vec<Pid> {
    if !is_linux() {
        return vec![group];
    }
    let mut children = HashMap::<Pid, Vec<_>>::new();
    let mut pending = Vec::new();
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(process) = entry.file_name().to_str().and_then(pid) else {
            continue;
        };
        match parent_and_group(process) {
            Some((_, own)) if own == group => pending.push(process),
            Some((parent, own)) => children.entry(parent).or_default().push((process, own)),
            None => {}
        }
    }
    let mut groups = HashSet::from([group]);
    while let Some(process) = pending.pop() {
        for (child, own) in children.remove(&process).unwrap_or_default() {
            pending.push(child);
            // A process may join any group of its session, Devkit's among them, but leads only one
            // that it made.
            groups.extend((own == child).then_some(own));
        }
    }
    groups.into_iter().collect()
}

fn parent_and_group(process: Pid) -> Option<(Pid, Pid)> {
    let stat = std::fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    // The name, in parentheses, may hold anything. The state follows it.
    let mut fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?)
        .ok()?
        .split_whitespace()
        .skip(1);
    Some((pid(fields.next()?)?, pid(fields.next()?)?))
}

fn pid(digits: &str) -> Option<Pid> {
    Pid::from_raw(digits.parse().ok().filter(|&number| number > 0)?)
}
