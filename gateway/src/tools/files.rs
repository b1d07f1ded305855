//! The file tools.

mod browse;
mod entries;
mod notes;
mod range;
mod read;
mod undo;
mod write;

use devkit_proto::files::v1 as pb;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::tool::Declared;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::of::<browse::Ls>(),
        Declared::of::<browse::Find>(),
        Declared::of::<read::Grep>(),
        Declared::of::<read::Read>(),
        Declared::of::<browse::Stat>(),
        Declared::of::<read::Diff>(),
        Declared::of::<entries::Create>(),
        Declared::of::<write::Edit>(),
        Declared::of::<write::Patch>(),
        Declared::of::<write::Sed>(),
        Declared::of::<entries::Mv>(),
        Declared::of::<entries::Rm>(),
        Declared::of::<undo::Undo>(),
    ]
}

/// A path a line, with a slash after a directory's.
fn listing(entries: &[pb::Entry]) -> String {
    let slash = |entry: &pb::Entry| if entry.kind() == pb::Kind::Directory && entry.path != "/" { "/" } else { "" };
    let mut text: String = entries.iter().flat_map(|entry| [&entry.path, slash(entry), "\n"]).collect();
    text.pop();
    text
}

/// ISO 8601, with the offset of the gateway's time zone.
fn local_time(seconds: i64) -> String {
    let time = Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX });
    time.display_with_offset(TimeZone::system().to_offset(time)).to_string()
}
