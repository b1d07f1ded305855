//! The format of `tasks.txt`: a line such as `2.1 [X] Text` for each task, among any other lines.

use std::fmt;
use std::ops::Range;

use devkit_text::Text;

const LINE_BREAKS: [char; 7] = [
    '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
];

/// A task's number after those of the tasks above it. IDs sort as the file does; the empty one is
/// the top level's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(Vec<u64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Created,
    Begun,
    Completed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Task<'a> {
    pub(super) id: Id,
    pub(super) progress: Progress,
    pub(super) description: &'a str,
    /// The index of its line.
    pub(super) line: usize,
    /// The offsets of its marker in the whole text.
    pub(super) marker: Range<usize>,
}

/// The tasks in a text with LF line ends. Spaces and the marker's letter case may be as a person
/// typed them.
pub(super) fn parse(text: &str) -> Vec<Task<'_>> {
    let mut next_start = 0;
    let tasks = text.split('\n').enumerate().filter_map(|(index, line)| {
        let start = next_start;
        next_start += line.len() + 1;
        let (id, rest) = line.split_once('[')?;
        let (mark, description) = rest.split_once(']')?;
        // Neither a link nor a note that starts with a number is a task.
        if description.starts_with(['(', '[', ':']) || (mark.is_empty() && !id.contains('.')) {
            return None;
        }
        let progress = match mark.trim() {
            "" => Progress::Created,
            "_" => Progress::Begun,
            "x" | "X" => Progress::Completed,
            _ => return None,
        };
        let marker = start + id.len()..start + line.len() - description.len();
        Some(Task {
            id: Id::parse(id)?,
            progress,
            description: description.trim(),
            line: index,
            marker,
        })
    });
    tasks.collect()
}

/// One past the highest number below `parent`. A task whose own parent's line is gone still holds
/// that number.
pub(super) fn next_id(tasks: &[Task<'_>], parent: &Id) -> Option<Id> {
    let numbers = tasks
        .iter()
        .filter_map(|task| task.id.0.strip_prefix(&parent.0[..])?.first().copied());
    Some(Id([
        &parent.0[..],
        &[numbers.max().unwrap_or(0).checked_add(1)?],
    ]
    .concat()))
}

/// The line for a new task: after the one that comes before it by ID, and after the notes indented
/// under that.
pub(super) fn place(text: &Text, tasks: &[Task<'_>], id: &Id) -> usize {
    let previous = tasks
        .iter()
        .filter(|task| task.id < *id)
        .max_by_key(|task| &task.id);
    previous.map_or(text.line_count(), |previous| {
        lines_with_notes(text, tasks, previous).end
    })
}

/// A task's line and its notes: the lines up to the next task that are indented further, and blank
/// ones among them.
pub(super) fn lines_with_notes(text: &Text, tasks: &[Task<'_>], task: &Task<'_>) -> Range<usize> {
    let indent = |line: usize| text.line(line).len() - text.line(line).trim_start().len();
    let next_task = tasks.get(tasks.partition_point(|other| other.line <= task.line));
    let following = task.line + 1..next_task.map_or(text.line_count(), |next| next.line);
    let filled = following.filter(|&line| !text.line(line).trim().is_empty());
    let last = filled
        .take_while(|&line| indent(line) > indent(task.line))
        .last();
    task.line..last.unwrap_or(task.line) + 1
}

/// A new task's line.
pub(super) fn line(id: &Id, description: &str) -> String {
    let dot = if id.0.len() == 1 { "." } else { "" };
    let description = description
        .trim()
        .replace("\r\n", " ")
        .replace(LINE_BREAKS, " ");
    format!("{id}{dot} {} {description}", Progress::Created.marker())
}

impl Id {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        text.strip_suffix('.')
            .unwrap_or(text)
            .split('.')
            .map(number)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Whether it is `other`, or below that.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            &self
                .0
                .iter()
                .map(u64::to_string)
                .collect::<Vec<_>>()
                .join("."),
        )
    }
}

impl Progress {
    pub(super) fn marker(self) -> &'static str {
        match self {
            Self::Created => "[ ]",
            Self::Begun => "[_]",
            Self::Completed => "[X]",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_sort_by_number_and_after_their_parent() {
        let ids = ["1", "1.2", "1.2.1", "1.10", "2.", " 10 "].map(|id| Id::parse(id).unwrap());
        assert!(ids.is_sorted());
        assert_eq!(
            ["", ".", "1..2", "+1", "-1", "1a", "99999999999999999999"].map(Id::parse),
            [const { None }; 7]
        );
    }

    #[test]
    fn a_line_that_only_resembles_a_task_is_none() {
        assert_eq!(parse("3. [x](link) see this\n2024 [] notes\n"), []);
    }

    #[test]
    fn the_highest_number_has_no_successor() {
        assert_eq!(
            next_id(&parse("18446744073709551615. [ ] last"), &Id::default()),
            None
        );
    }
}
