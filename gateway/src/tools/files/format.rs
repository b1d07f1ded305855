//! The forms in which several file tools print entries and times.

use devkit_proto::files::v1 as pb;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// A path a line, with a slash after a directory's.
pub(super) fn listing(entries: &[pb::Entry]) -> String {
    let slash = |entry: &pb::Entry| {
        if entry.kind() == pb::Kind::Directory && entry.path != "/" {
            "/"
        } else {
            ""
        }
    };
    let mut text: String = entries
        .iter()
        .flat_map(|entry| [&entry.path, slash(entry), "\n"])
        .collect();
    text.pop();
    text
}

/// ISO 8601, with the offset of the gateway's time zone.
pub(super) fn local_time(seconds: i64) -> String {
    let time = Timestamp::from_second(seconds).unwrap_or(if seconds < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    });
    time.display_with_offset(TimeZone::system().to_offset(time))
        .to_string()
}
