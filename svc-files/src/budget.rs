//! Cutting results to the size of a reply.

use devkit_proto::files::v1::Paths;
use devkit_workspace::Workspace;

/// The room that is left in a reply whose items are printed one to a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    left: usize,
    is_untouched: bool,
}

impl Budget {
    pub(crate) fn of(workspace: &Workspace) -> Self {
        Self::new(workspace.settings().max_output())
    }

    pub(crate) fn new(bytes: usize) -> Self {
        Self { left: bytes, is_untouched: true }
    }

    pub(crate) fn left(self) -> usize {
        self.left
    }

    /// Takes the room for a line of `len` bytes, if there is any. There always is for the first line, so that a
    /// caller who continues gets ahead.
    pub(crate) fn admit(&mut self, len: usize) -> bool {
        let fits = self.is_untouched || len < self.left;
        if fits {
            *self = Self { left: self.left.saturating_sub(len + 1), is_untouched: false };
        }
        fits
    }

    /// The items after `offset` that fit, and the offset of the next one if there are more.
    pub(crate) fn page<T>(
        mut self,
        items: impl IntoIterator<Item = T>,
        offset: u64,
        len: impl Fn(&T) -> usize,
    ) -> (Vec<T>, Option<u64>) {
        let mut page = Vec::new();
        for item in items.into_iter().skip(index(offset)) {
            if !self.admit(len(&item)) {
                let next = offset + page.len() as u64;
                return (page, Some(next));
            }
            page.push(item);
        }
        (page, None)
    }

    pub(crate) fn paths(self, all: Vec<String>) -> Paths {
        let total = all.len();
        let (paths, _) = self.page(all, 0, String::len);
        Paths { omitted: (total - paths.len()) as u64, paths }
    }
}

/// A number from a request as an index. One that is too large for the machine is past the end of anything.
pub(crate) fn index(number: u64) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}
