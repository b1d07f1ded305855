//! Lines in bytes that have not been decoded.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr_iter};

pub(super) const CONTEXT_LINES: usize = 3;

/// What ends a line of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineEnd {
    Lf,
    Cr,
    Utf16Le,
    Utf16Be,
}

impl LineEnd {
    pub(super) fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ if memchr(b'\n', bytes).is_none() && memchr(b'\r', bytes).is_some() => Self::Cr,
            _ => Self::Lf,
        }
    }

    /// Where each line starts that starts after `from`.
    pub(super) fn starts_after(self, bytes: &[u8], from: usize) -> impl Iterator<Item = usize> {
        memchr_iter(self.byte(), &bytes[from..])
            .filter_map(move |at| self.next_start(bytes, from + at))
    }

    /// Where each line starts that starts at or before `at`, the nearest first.
    pub(super) fn starts_up_to(self, bytes: &[u8], at: usize) -> impl Iterator<Item = usize> {
        let head = &bytes[..at];
        memrchr_iter(self.byte(), head)
            .filter_map(move |at| self.next_start(head, at))
            .chain([0])
    }

    /// The two ends of a range of whole lines, and each place between two of its lines.
    pub(super) fn boundaries(
        self,
        bytes: &[u8],
        range: Range<usize>,
    ) -> impl Iterator<Item = usize> {
        let Range { start, end } = range;
        let inner = self
            .starts_after(&bytes[..end], start)
            .filter(move |at| *at < end);
        [start]
            .into_iter()
            .chain(inner)
            .chain((end > start).then_some(end))
    }

    pub(super) fn context_before(self, bytes: &[u8], at: usize) -> &[u8] {
        &bytes[self.starts_up_to(bytes, at).nth(CONTEXT_LINES).unwrap_or(0)..at]
    }

    pub(super) fn context_after(self, bytes: &[u8], at: usize) -> &[u8] {
        &bytes[at..self
            .starts_after(bytes, at)
            .nth(CONTEXT_LINES - 1)
            .unwrap_or(bytes.len())]
    }

    /// Whether what is appended to `bytes` would start a line.
    pub(super) fn allows_line_after(self, bytes: &[u8]) -> bool {
        bytes.is_empty()
            || bytes.ends_with(match self {
                Self::Lf => b"\n",
                Self::Cr => b"\r",
                Self::Utf16Le => b"\n\0",
                Self::Utf16Be => b"\0\n",
            })
    }

    fn byte(self) -> u8 {
        if self == Self::Cr { b'\r' } else { b'\n' }
    }

    /// Where the next line starts, unless the byte `at` is only part of another character.
    fn next_start(self, bytes: &[u8], at: usize) -> Option<usize> {
        match self {
            Self::Lf | Self::Cr => Some(at + 1),
            Self::Utf16Le => {
                (at.is_multiple_of(2) && bytes.get(at + 1) == Some(&0)).then_some(at + 2)
            }
            Self::Utf16Be => (!at.is_multiple_of(2) && bytes[at - 1] == 0).then_some(at + 1),
        }
    }
}
