//! A `read` that was cut, written back in place of the whole file.

use crate::slip::Slip;
use crate::write::{Comparison, Manner};

pub(crate) fn more_than_a_reply(write: &Comparison<'_>) -> Option<Slip> {
    if write.manner != Manner::ByLineNumbers {
        return None;
    }
    let mut replaced = write.splices.iter().map(|splice| &write.old.text.as_str()[splice.range.clone()]);
    // A reply does not count the last terminator.
    let unseen = replaced.find(|text| text.strip_suffix('\n').unwrap_or(text).len() > write.reply_bytes)?;
    Some(Slip::MoreThanAReply { lines: unseen.lines().count(), bytes: unseen.len() })
}
