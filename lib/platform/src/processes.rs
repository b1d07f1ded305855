//! The process groups that a command's descendants have made for themselves, as GNU `timeout` and
//! shells do.

use std::collections::{HashMap, HashSet};

use rustix::process::Pid;

use crate::branch::is_linux;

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
