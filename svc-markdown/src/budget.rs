//! The size limit of a reply. Text is counted as it is once escaped in JSON, since that is what a client receives.

use std::ops::Range;

use devkit_proto::markdown::v1 as pb;
use devkit_text::Text;

/// For field names, numbers and a note.
const ENVELOPE_BYTES: usize = 480;
const MIN_BYTES: usize = 256;

/// The bytes that are left.
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_reply(limit: usize, file: &str) -> Self {
        Self(limit.saturating_sub(ENVELOPE_BYTES + cost(file)).max(MIN_BYTES))
    }

    pub(crate) fn of(bytes: usize) -> Self {
        Self(bytes)
    }

    /// Moves up to `bytes` to a budget of their own.
    pub(crate) fn split_off(&mut self, bytes: usize) -> Self {
        let share = bytes.min(self.0);
        self.0 -= share;
        Self(share)
    }

    pub(crate) fn left(self) -> usize {
        self.0
    }

    /// Spends `bytes`, if there are that many.
    pub(crate) fn take(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }

    /// The first of some items that fit in a quarter of what is left, and how many do not.
    pub(crate) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, size: impl Fn(&T) -> usize) -> (Vec<T>, u32) {
        let (mut share, mut items) = (Self(self.0 / 4), items.into_iter().peekable());
        self.0 -= share.0;
        let listed = std::iter::from_fn(|| items.next_if(|item| share.take(size(item)))).collect();
        self.0 += share.0;
        (listed, number(items.count()))
    }

    /// [`Budget::list`] for texts.
    pub(crate) fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> (Vec<String>, u32) {
        let (listed, omitted) = self.list(texts, |text| cost(text) + 3);
        (listed.into_iter().map(str::to_owned).collect(), omitted)
    }

    /// As much of a name as fits in a quarter of what is left.
    pub(crate) fn label(&mut self, text: &str) -> String {
        let kept = start_within(text, self.0 / 4);
        self.0 -= cost(kept);
        if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
    }

    /// As many whole `lines` as fit, or else the start of the first.
    pub(crate) fn excerpt(&mut self, text: &Text, lines: Range<usize>) -> pb::Excerpt {
        let wanted = text.lines(lines.clone());
        let fitting = start_within(wanted, self.0);
        let (content, end, line_cut) = if fitting.len() == wanted.len() {
            (wanted, lines.end, false)
        } else {
            match text.line_at(text.offset_of(lines.start) + fitting.len() + 1) {
                end if end > lines.start => (text.lines(lines.start..end), end, false),
                _ => (fitting, lines.start + 1, true),
            }
        };
        self.0 = self.0.saturating_sub(cost(content));
        pb::Excerpt {
            start_line: number(lines.start + 1),
            end_line: number(end),
            content: content.to_owned(),
            wanted_end_line: number(lines.end),
            line_cut,
        }
    }
}

/// A count or a line number, as the protos have them.
pub(crate) fn number(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

pub(crate) fn cost(text: &str) -> usize {
    text.bytes().map(cost_of).sum()
}

/// The longest start of a text that costs at most `bytes`.
pub(crate) fn start_within(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(fitting(text.bytes(), bytes))]
}

/// The longest end of a text that costs at most `bytes`.
pub(crate) fn end_within(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len() - fitting(text.bytes().rev(), bytes))..]
}

fn fitting(text: impl Iterator<Item = u8>, bytes: usize) -> usize {
    let mut budget = Budget(bytes);
    text.take_while(|&byte| budget.take(cost_of(byte))).count()
}

fn cost_of(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    }
}
