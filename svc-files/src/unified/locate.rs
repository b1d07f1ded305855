//! Finding each hunk's place: where it says it is, or else the only place where it can be.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use memchr::memchr_iter;
use memchr::memmem::Finder;

use super::hunk::{Hunk, Line, Role};

pub(super) const BOM: char = '\u{feff}';
const QUOTED_BYTES: usize = 200;
/// Each hunk that is not where it says costs a pass over the file. This bounds the sum to some
/// seconds.
const MAX_SEARCHED_BYTES: u64 = 4 << 30;

/// A hunk at its place.
pub(super) struct Placed<'h> {
    /// The file's lines that it stands for.
    pub(super) range: Range<usize>,
    pub(super) lines: &'h [Line<'h>],
    /// Its old lines are the file's very bytes, so its new ones are meant to be too.
    pub(super) is_exact: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("hunk {number} {cause}")]
pub(crate) struct HunkMismatch {
    number: usize,
    cause: Cause,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error(
        "does not match, since the file has no line {0:?}; read the file and copy the old lines \
         from it"
    )]
    MissingLine(String),
    #[error(
        "does not match: its old lines are not in that order after the previous hunk; read the \
         file again"
    )]
    MissingRun,
    #[error(
        "says that the file ends with it, but the file does not; drop the \"\\ No newline\" line"
    )]
    NotAtEnd,
    #[error("fits both at line {0} and at line {1}; give it more context or the right line number")]
    Ambiguous(usize, usize),
    #[error("has no old lines, and no line number within the file; give it some context")]
    Unanchored,
    #[error("overlaps an earlier hunk; join the two")]
    Overlap,
    #[error(
        "is one of too many without the right line number for so large a file; give the numbers, \
         or fewer hunks"
    )]
    TooManySearches,
}

/// Places the hunks among a file's lines, which have their terminators. The result is in the file's
/// order.
pub(super) fn locate<'h>(
    lines: &[&str],
    hunks: &'h [Hunk<'h>],
) -> Result<Vec<Placed<'h>>, HunkMismatch> {
    let file = File {
        lines,
        joined: OnceCell::new(),
        searched: Cell::new(0),
    };
    let mut placed = BTreeMap::<_, Placed<'_>>::new();
    let mut from = 0;
    for (index, hunk) in hunks.iter().enumerate() {
        let mismatch = |cause| HunkMismatch {
            number: index + 1,
            cause,
        };
        let unpadded = &hunk.lines[..hunk.lines.len() - hunk.padding];
        let place = match file.place(hunk, &hunk.lines, from) {
            Err(Cause::MissingLine(_) | Cause::MissingRun) if hunk.padding > 0 => {
                file.place(hunk, unpadded, from)
            }
            place => place,
        };
        let place = place.map_err(mismatch)?;
        let key = (place.range.start, place.range.end, index);
        let overlaps_earlier = placed
            .range(..key)
            .next_back()
            .is_some_and(|(_, earlier)| earlier.range.end > place.range.start);
        if overlaps_earlier
            || placed
                .range(key..)
                .next()
                .is_some_and(|(_, later)| later.range.start < place.range.end)
        {
            return Err(mismatch(Cause::Overlap));
        }
        from = place.range.end;
        placed.insert(key, place);
    }
    Ok(placed.into_values().collect())
}

struct File<'a> {
    lines: &'a [&'a str],
    /// The lines as `join` gives them, so that a search takes linear time however much they repeat.
    joined: OnceCell<String>,
    searched: Cell<u64>,
}

impl File<'_> {
    fn place<'h>(
        &self,
        hunk: &Hunk<'_>,
        lines: &'h [Line<'h>],
        from: usize,
    ) -> Result<Placed<'h>, Cause> {
        let old: Vec<_> = lines
            .iter()
            .filter(|line| line.role != Role::Added)
            .collect();
        let fits = |start: &usize| {
            let there = self
                .lines
                .get(*start..)
                .and_then(|rest| rest.get(..old.len()));
            there.is_some_and(|there| {
                there
                    .iter()
                    .zip(&old)
                    .all(|(line, old)| loose(line) == loose(old.text))
            })
        };
        let stated = hunk
            .stated
            .map(|number| number.saturating_sub(usize::from(!old.is_empty())))
            .filter(fits);
        let start = if hunk.is_marked() {
            let last = self.lines.len().checked_sub(old.len()).filter(fits);
            let last =
                last.filter(|last| !old.is_empty() || stated.is_none_or(|stated| stated == *last));
            last.ok_or_else(|| self.missing_line(&old).unwrap_or(Cause::NotAtEnd))?
        } else if old.is_empty() {
            stated
                .or(self.lines.is_empty().then_some(0))
                .ok_or(Cause::Unanchored)?
        } else {
            stated.map_or_else(|| self.search(&old, from), Ok)?
        };

        let range = start..start + old.len();
        let is_same = |(line, old): (&&str, &&Line<'_>)| {
            line.strip_prefix(old.text) == Some(if old.is_marked { "" } else { "\n" })
        };
        // Lines that are only inserted show nothing of the file, unless by a CR of their own.
        let is_telling = !old.is_empty()
            || self.lines.is_empty()
            || lines.iter().any(|line| line.text.ends_with('\r'));
        Ok(Placed {
            is_exact: is_telling && self.lines[range.clone()].iter().zip(&old).all(is_same),
            range,
            lines,
        })
    }

    fn search(&self, old: &[&Line<'_>], from: usize) -> Result<usize, Cause> {
        let text = self.joined().as_bytes();
        let needle = join(old.iter().map(|line| line.text));
        let finder = Finder::new(&needle);
        self.searched.update(|bytes| bytes + text.len() as u64);
        if self.searched.get() > MAX_SEARCHED_BYTES {
            return Err(Cause::TooManySearches);
        }
        let find = |offset: usize| finder.find(&text[offset..]).map(|at| offset + at);
        let line_at = |offset: usize| memchr_iter(b'\n', &text[..offset]).count();
        let first = memchr_iter(b'\n', text).nth(from).and_then(find);
        let first = first.ok_or_else(|| self.missing_line(old).unwrap_or(Cause::MissingRun))?;
        find(first + 1).map_or(Ok(line_at(first)), |second| {
            Err(Cause::Ambiguous(line_at(first) + 1, line_at(second) + 1))
        })
    }

    fn missing_line(&self, old: &[&Line<'_>]) -> Option<Cause> {
        let present: HashSet<_> = self.lines.iter().map(|line| loose(line)).collect();
        let line = old
            .iter()
            .map(|line| loose(line.text))
            .find(|line| !present.contains(line))?;
        Some(Cause::MissingLine(
            line[..line.floor_char_boundary(QUOTED_BYTES)].to_owned(),
        ))
    }

    fn joined(&self) -> &str {
        self.joined.get_or_init(|| join(self.lines.iter().copied()))
    }
}

/// Loose lines, with an LF before each and after the last.
fn join<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines
        .flat_map(|line| ["\n", loose(line)])
        .chain(["\n"])
        .collect()
}

/// A line without what its author may not have seen: a BOM and the line end.
pub(super) fn loose(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    let line = line.strip_suffix('\r').unwrap_or(line);
    line.strip_prefix(BOM).unwrap_or(line)
}
