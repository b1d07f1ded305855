//! What the gateway adds to a service's payload when it renders a reply. The service leaves room
//! for it.

use devkit_proto::service::v1::Framing;

/// The field names and numbers of one diff, which is the item of every Markdown write.
pub(crate) const DIFF_BYTES: u32 = 70;
/// The field names, numbers and note of an envelope.
const ENVELOPE_BYTES: u32 = 480;
/// The field names and notes that go with a list of skipped files.
const COVERAGE_BYTES: u32 = 80;

/// Plain text with an item to a line, to which `extra_bytes` are added.
pub(crate) fn lines(extra_bytes: u32) -> Framing {
    Framing {
        reply_bytes: 0,
        item_bytes: extra_bytes + 1,
        entry_bytes: 2,
        json: false,
    }
}

/// A JSON envelope, whose items take `item_bytes` each beside their texts.
pub(crate) fn envelope(item_bytes: u32) -> Framing {
    Framing {
        reply_bytes: ENVELOPE_BYTES,
        item_bytes,
        entry_bytes: 3,
        json: true,
    }
}

/// An envelope that may name skipped files, and repeats some more `echoed` arguments.
pub(crate) fn envelope_of_many(item_bytes: u32, echoed: &[&str]) -> Framing {
    let echoed_bytes: u32 = echoed.iter().map(|text| json_bytes(text)).sum();
    Framing {
        reply_bytes: ENVELOPE_BYTES + COVERAGE_BYTES + echoed_bytes,
        ..envelope(item_bytes)
    }
}

/// What a text takes between its quotes.
pub(crate) fn json_bytes(text: &str) -> u32 {
    serde_json::to_string(text).map_or(0, |json| json.len() as u32 - 2)
}
