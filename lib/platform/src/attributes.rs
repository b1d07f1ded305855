//! Extended attributes, which on Linux hold the ACLs.

use std::collections::BTreeMap;
use std::fs::File;

use rustix::fs;
use rustix::io::{Errno, Result};

/// Gives `copy` the extended attributes of `original`, and no others.
pub fn copy_extended_attributes(original: &File, copy: &File) -> Result<()> {
    let wanted = read(original)?;
    let found = read(copy)?;
    for name in found.keys().filter(|name| !wanted.contains_key(*name)) {
        fs::fremovexattr(copy, &**name)?;
    }
    for (name, value) in wanted
        .iter()
        .filter(|(name, value)| found.get(*name) != Some(value))
    {
        fs::fsetxattr(copy, &**name, value, fs::XattrFlags::empty())?;
    }
    Ok(())
}

fn read(file: &File) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
    let names = match fs::flistxattr_query(file) {
        Err(Errno::NOTSUP) => Vec::new(),
        len => filled(len?, |buffer| fs::flistxattr(file, buffer))?,
    };
    let value = |name| {
        filled(fs::fgetxattr_query(file, name)?, |buffer| {
            fs::fgetxattr(file, name, buffer)
        })
    };
    let names = names
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty());
    names
        .map(|name| Ok((name.to_vec(), value(name)?)))
        .collect()
}

fn filled(len: usize, fill: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut buffer = vec![0; len];
    if len > 0 {
        let len = fill(&mut buffer)?;
        buffer.truncate(len);
    }
    Ok(buffer)
}
