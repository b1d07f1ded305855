//! Reading one hunk, whose header may be wrong about it.

/// Some lines of a file, and what becomes of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hunk<'a> {
    /// The number that the header gives the first old line, or with no old lines the line before.
    pub(crate) stated: Option<usize>,
    pub(crate) lines: Vec<Line<'a>>,
    /// How many of the last lines were wholly empty, and so may only have set the hunk off from
    /// what follows.
    pub(crate) padding: usize,
    /// The header's counts fit, so there is no doubt where it ends.
    pub(crate) is_counted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Line<'a> {
    pub(crate) role: Role,
    /// Without its LF, but with any CR.
    pub(crate) text: &'a str,
    /// A marker says that it ends the file and has no terminator.
    pub(crate) is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Context,
    Removed,
    Added,
}

impl<'a> Hunk<'a> {
    /// Reads the hunk with this `@@` line from the lines after that, and says how many of those it
    /// takes.
    pub(crate) fn parse(header: &str, rest: &[&'a str]) -> (Self, usize) {
        let mut ranges = header
            .split('@')
            .find(|part| !part.is_empty())
            .unwrap_or_default()
            .split_whitespace();
        let old = range(ranges.next(), '-');
        let new = range(ranges.next(), '+');
        let counted = old
            .zip(new)
            .and_then(|((_, old), (_, new))| counted_len(rest, old, new));
        let body = &rest[..counted.unwrap_or_else(|| apparent_len(rest))];

        // A header that ends in CR shows that the patch itself was saved with CRLF.
        let is_crlf = header.ends_with('\r');
        let mut lines = Vec::<Line<'_>>::new();
        for line in body.iter().map(|line| {
            if is_crlf {
                line.strip_suffix('\r').unwrap_or(line)
            } else {
                line
            }
        }) {
            match role(line) {
                Some(role) if is_empty(line) => lines.push(Line {
                    role,
                    text: line,
                    is_marked: false,
                }),
                Some(role) => lines.push(Line {
                    role,
                    text: &line[1..],
                    is_marked: false,
                }),
                None => lines
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.is_marked = true),
            }
        }
        let padding = body.iter().rev().take_while(|line| is_empty(line)).count();
        (
            Self {
                stated: old.map(|(start, _)| start),
                lines,
                padding,
                is_counted: counted.is_some(),
            },
            body.len(),
        )
    }

    /// The lines that the file has before the change.
    pub(crate) fn old(&self) -> impl DoubleEndedIterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.role != Role::Added)
    }

    /// The lines that it has afterwards.
    pub(crate) fn fresh(&self) -> impl DoubleEndedIterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.role != Role::Removed)
    }

    /// Whether a marker ties it to the end of the file.
    pub(crate) fn is_marked(&self) -> bool {
        self.lines.iter().any(|line| line.is_marked)
    }

    /// Whether a marker stands anywhere but after the last old or new line.
    pub(crate) fn has_stray_marker(&self) -> bool {
        self.old()
            .rev()
            .skip(1)
            .chain(self.fresh().rev().skip(1))
            .any(|line| line.is_marked)
    }
}

/// Whether these lines start with a `---` and a `+++` line.
pub(crate) fn starts_with_names(lines: &[&str]) -> bool {
    matches!(lines, [old, new, ..] if old.starts_with("--- ") && new.starts_with("+++ "))
}

/// Whether these lines start with the line that git puts between a patch and its mail's signature.
pub(crate) fn starts_with_signature(lines: &[&str]) -> bool {
    matches!(lines, [dashes, next, ..] if dashes.trim_end_matches('\r') == "-- " && next.starts_with(char::is_alphanumeric))
}

/// The start and the count in `-12,3`.
fn range(word: Option<&str>, sign: char) -> Option<(usize, usize)> {
    let numbers = word?.strip_prefix(sign)?;
    let (start, count) = numbers.split_once(',').unwrap_or((numbers, "1"));
    Some((start.parse().ok()?, count.parse().ok()?))
}

/// The length of the body, if the counts fit it and leave no hunk line over.
fn counted_len(rest: &[&str], mut old: usize, mut new: usize) -> Option<usize> {
    let mut len = 0;
    let mut has_context = false;
    while old > 0 || new > 0 || rest.get(len).is_some_and(|line| is_marker(line)) {
        let line = rest.get(len)?;
        // A true hunk can end in what looks like the next file's names, but only in a diff without
        // context.
        if has_context && starts_file(&rest[len..]) {
            return None;
        }
        if !is_marker(line) {
            let role = role(line)?;
            old = old.checked_sub(usize::from(role != Role::Added))?;
            new = new.checked_sub(usize::from(role != Role::Removed))?;
            has_context |= role == Role::Context;
        }
        len += 1;
    }
    let is_blank = |line: &&str| line.trim().is_empty();
    let after = &rest[len..];
    (starts_with_signature(after) || after[..apparent_len(after)].iter().all(is_blank))
        .then_some(len)
}

/// The length of the body as its lines alone show it.
fn apparent_len(rest: &[&str]) -> usize {
    let belongs = |at: &usize| {
        (role(rest[*at]).is_some() || is_marker(rest[*at])) && !starts_file(&rest[*at..])
    };
    (0..rest.len())
        .take_while(belongs)
        .filter(|at| !is_empty(rest[*at]))
        .last()
        .map_or(0, |last| last + 1)
}

fn starts_file(lines: &[&str]) -> bool {
    starts_with_names(lines)
        && lines[2..]
            .iter()
            .find(|line| !is_empty(line))
            .is_some_and(|next| next.starts_with("@@"))
}

fn role(line: &str) -> Option<Role> {
    match line.as_bytes() {
        [] | [b'\r'] | [b' ', ..] => Some(Role::Context),
        [b'-', ..] => Some(Role::Removed),
        [b'+', ..] => Some(Role::Added),
        _ => None,
    }
}

fn is_empty(line: &str) -> bool {
    matches!(line, "" | "\r")
}

/// GNU diff translates the marker's words.
fn is_marker(line: &str) -> bool {
    line.starts_with("\\ ")
}
