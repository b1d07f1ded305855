//! Replacing lines, or one piece of text.

use std::ops::Range;

use devkit_guards::Addressing;
use devkit_proto::files::v1::{EditRequest, EditResponse, LineRange};
use devkit_text::{Splice, Text};
use devkit_workspace::{Mode, VisiblePath};
use devkit_workspace_service::Call;
use memchr::memmem::Finder;

use super::diff::Differ;
use crate::error::Error;
use crate::messages::index;

const LISTED_MATCHES: usize = 10;
/// How much of a line is compared or quoted in an error.
const QUOTED_BYTES: usize = 200;
/// How many lines are weighed against a line that is missing.
const COMPARED_LINES: usize = 50_000;

pub(super) fn edit(call: Call<'_>, request: EditRequest) -> Result<EditResponse, Error> {
    let workspace = call.workspace;
    let addressing = if request.old_text.is_some() {
        Addressing::ByContent
    } else {
        Addressing::ByLineNumbers
    };
    let mode = Mode::of(request.dry_run);
    let ((preview, guessed_encoding), change) =
        workspace.transact("edit", mode, |transaction| {
            transaction.set_forced(request.force);
            let path = workspace.resolve(&request.path)?;
            let old = transaction.read_text(&path)?;
            let guessed_encoding = old.charset().guessed().map(str::to_owned);
            let splices = [splice(&path, &old, &request)?];
            let new = path.spliced(&old, &splices)?;
            let bytes =
                workspace.guard_text(&path, [old, new], (&splices, addressing), request.force)?;
            transaction.write(&path, bytes)?;
            let preview = request.dry_run.then(|| Differ::preview(call, transaction));
            Ok::<_, Error>((preview.transpose()?, guessed_encoding))
        })?;
    Ok(EditResponse {
        change: devkit_workspace_service::change(change),
        preview,
        guessed_encoding,
    })
}

fn splice(path: &VisiblePath, text: &Text, request: &EditRequest) -> Result<Splice, Error> {
    let content = Text::normalize(&request.content);
    let lines = request
        .lines
        .map(|range| clamp(range, path, text.line_count()))
        .transpose()?;
    match (request.old_text.as_deref(), lines) {
        (None, None) => Err(Error::Argument(
            "give old_text or line_range, to say what content replaces",
        )),
        (None, Some(lines)) => {
            Ok(text.replace_lines(lines, &content.split_terminator('\n').collect::<Vec<_>>()))
        }
        (Some(""), _) => Err(Error::Argument(
            "old_text is empty; to insert, give only a line_range such as 0:0",
        )),
        (Some(old), lines) => {
            let place = lines.as_ref().map_or(path.to_string(), |range| {
                format!("{}:{} of {path}", range.start, range.end)
            });
            let within = lines.map_or(0..text.as_str().len(), |lines| text.span_of(lines));
            Ok(Splice::new(
                only_occurrence(text, &Text::normalize(old), within, place)?,
                content,
            ))
        }
    }
}

fn clamp(
    LineRange { start, end }: LineRange,
    path: &VisiblePath,
    count: usize,
) -> Result<Range<usize>, Error> {
    match end {
        Some(end) if end < start => Err(Error::ReversedRange { start, end }),
        // The caller means to replace lines, and none of them is there.
        Some(end) if end > start && index(start) >= count.max(1) => Err(Error::RangePastEnd {
            start,
            end,
            path: path.to_string(),
            count,
        }),
        _ => Ok(index(start).min(count)..end.map_or(count, index).min(count)),
    }
}

fn only_occurrence(
    text: &Text,
    old: &str,
    within: Range<usize>,
    place: String,
) -> Result<Range<usize>, Error> {
    let finder = Finder::new(old);
    let bytes = &text.as_str().as_bytes()[..within.end];
    let find = |from: usize| finder.find(&bytes[from..]).map(|at| from + at);
    // Occurrences that overlap are just as ambiguous.
    let starts: Vec<_> = std::iter::successors(find(within.start), |at| find(at + 1))
        .take(LISTED_MATCHES + 1)
        .collect();
    match starts[..] {
        [start] => Ok(start..start + old.len()),
        [] => Err(Error::TextAbsent {
            place,
            advice: nearest(text, old),
        }),
        [start, ..] => {
            let mut lines: Vec<_> = starts
                .iter()
                .map(|at| (text.line_at(*at) + 1).to_string())
                .collect();
            if let Some(excess) = lines.get_mut(LISTED_MATCHES) {
                *excess = "…".to_owned();
            }
            let first = format!(
                "{}:{}",
                text.line_at(start),
                text.line_at(start + old.len() - 1) + 1
            );
            Err(Error::TextRepeated {
                place,
                lines: lines.join(", "),
                first,
            })
        }
    }
}

/// Points to the place that `old` was most likely meant to be, and quotes the first line there that
/// differs.
fn nearest(text: &Text, old: &str) -> String {
    if let Some(at) = text.as_str().find(old) {
        return format!(
            "it is at line {} (counting from 1), so widen or drop line_range",
            text.line_at(at) + 1
        );
    }
    let wanted: Vec<_> = old.lines().collect();
    let Some(start) = likeliest_start(text, &wanted) else {
        return "read the file and copy from it".to_owned();
    };
    let differs = |(line, wanted): &(usize, &&str)| match *line == start {
        true => !text.line(*line).ends_with(**wanted),
        false => text.line(*line) != **wanted,
    };
    let line = (start..text.line_count())
        .zip(&wanted)
        .find(differs)
        .map_or(start, |(line, _)| line);
    format!(
        "the nearest is line {} (counting from 1), so copy from that:\n{}",
        line + 1,
        clip(text.line(line))
    )
}

/// Aligns the longest wanted line with the line most like it.
fn likeliest_start(text: &Text, wanted: &[&str]) -> Option<usize> {
    let (position, longest) = wanted
        .iter()
        .map(|line| line.trim())
        .enumerate()
        .max_by_key(|(_, line)| line.len())?;
    let lines = || text.as_str().lines().map(str::trim).enumerate();
    let line = lines()
        .find(|(_, line)| line.contains(longest))
        .map(|(line, _)| line)
        .or_else(|| {
            let scores = lines()
                .take(COMPARED_LINES)
                .map(|(at, line)| (strsim::sorensen_dice(clip(line), clip(longest)), at));
            scores
                .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
                .filter(|(score, _)| *score > 0.0)
                .map(|best| best.1)
        })?;
    Some(line.saturating_sub(position))
}

fn clip(line: &str) -> &str {
    &line[..line.floor_char_boundary(QUOTED_BYTES)]
}
