//! Which section holds each element that a link within the page can lead to.

use std::ops::Range;

use percent_encoding::percent_decode_str;

const MAX_TARGETS: usize = 20_000;
const MAX_ID_BYTES: usize = 256;
/// How much text, such as a badge, may come before the heading of the section that an element
/// wraps.
const MAX_LEAD_BYTES: usize = 40;

/// Element IDs, each with the index of its heading among those that are in no list or quote.
#[derive(Default)]
pub(crate) struct Targets(Vec<(Box<str>, usize)>);

impl Targets {
    /// Like a browser, this tries a fragment as it is written and then decoded.
    pub(crate) fn heading(&self, fragment: &str) -> Option<usize> {
        let find = |wanted: &str| {
            self.0
                .iter()
                .find(|(id, _)| **id == *wanted)
                .map(|&(_, heading)| heading)
        };
        find(fragment).or_else(|| find(&percent_decode_str(fragment).decode_utf8_lossy()))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.0[..]) + self.0.iter().map(|(id, _)| id.len()).sum::<usize>()
    }
}

/// Element IDs, each with the part of the text that its element became.
#[derive(Default)]
pub(super) struct Extents {
    ids: Vec<(Box<str>, Range<usize>)>,
    /// The place of the `<h1>` that the title replaced.
    pub(super) title_at: Option<usize>,
}

impl Extents {
    pub(super) fn add(&mut self, id: &str, text: Range<usize>) {
        if self.ids.len() < MAX_TARGETS && id.len() <= MAX_ID_BYTES {
            self.ids.push((id.into(), text));
        }
    }

    /// `headings` are the places in the text at which headings start, in order.
    pub(super) fn into_targets(self, headings: &[usize]) -> Targets {
        let heading = |text: Range<usize>| {
            if self.title_at.is_some_and(|at| text.contains(&at)) {
                return 0;
            }
            let next = headings.partition_point(|&start| start < text.start);
            let leads = |&at: &usize| {
                at == text.start || at < text.end && at - text.start <= MAX_LEAD_BYTES
            };
            if headings.get(next).is_some_and(leads) {
                next
            } else {
                next.saturating_sub(1)
            }
        };
        Targets(
            self.ids
                .into_iter()
                .map(|(id, text)| (id, heading(text)))
                .collect(),
        )
    }
}
