//! `# ... rest unchanged ...`

use std::sync::LazyLock;

use devkit_text::diff::Hunk;
use regex::Regex;

use crate::slip::{Slip, quoted};
use crate::write::Comparison;

/// A longer comment says something of its own.
const MAX_COMMENT_BYTES: usize = 100;
/// Dots with no word beside them are also a habit in examples, so they count only in place of this
/// many lines.
const LINES_FOR_BARE_DOTS: usize = 3;
/// Each new comment that looks like a placeholder costs a search of the file.
const MAX_LOOKED_UP: usize = 100;

/// Something that every placeholder has.
static HINT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\.\.\.|…|(?i-u:unchanged|same|omitted|brevity|the rest|rest of|remainder|existing|as before| here)",
    )
});

/// A comment in any common language, or a line of prose in brackets or after dots. The group that
/// matches is its text.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)
          /\*+ \s* (.*?) \s* \*/
        | \x22{3} \s* (.*?) \s* \x22{3}
        | <!-- \s* (.*?) \s* -->
        | (?: ^ | \s ) (?: \#+ | //[/!]? | -- | ;+ | % ) \s* (.*?) \s* $
        | ^ \s* [*_]* [\[(] \s* (.*?) \s* [\])] [*_]* \s* $
        | ^ \s* ( (?: \.\.\. | … ) \s+ .*? ) \s* $",
    )
});

/// What a placeholder says, by itself or beside dots.
static WORDING: LazyLock<Regex> = LazyLock::new(|| {
    let dots = r"(?:\.\.\.|…)";
    let left_out = r"\b(?:rest|remainder|remaining|existing|previous|original|other|unchanged|same|omitted|snip|truncated|as before|keep|(?:more|your|old) code)\b";
    let stays = r"(?:unchanged|the same|as before|as is|omitted|(?:goes?|stays?) here)";
    regex(&format!(
        r"(?i-u)^{dots}(?u:.*){left_out}
        |^[(\[]?(?:the )?(?:rest of|remainder of|remaining|existing|previous|original)(?: [\w.]+){{1,4}}[)\]]? ?{dots}$
        |^[(\[]?(?:the |all )?(?:rest|remainder|remaining|existing|previous|other|everything else)(?: [\w.]+){{0,5}},? \(?{stays}[)\]. ]*$
        |^[(\[]?(?:the )?(?:rest|remainder) of (?:the )?(?:file|code|class|function|method|module|implementation|document|content)(?: here)?[)\]. ]*$
        |^[(\[]?(?:keep )?(?:existing|previous|unchanged) (?:code|content|implementation|methods|functions|imports)(?: here)?[)\]. ]*$
        |^{dots} (?:\w+ ){{1,4}}{dots}$
        |^[(\[]?(?:unchanged|same as before|keep the rest(?: as is)?)[)\]. ]*$
        |^[(\[]?(?:\w+ ){{0,3}}omitted for brevity[)\]. ]*$"
    ).replace("\n        ", ""))
});

pub(crate) fn in_place_of_lines(write: &Comparison<'_>) -> Option<Slip> {
    if write.old.text.as_str().is_empty() || !write.brings(|text| HINT.is_match(text)) {
        return None;
    }
    let placeholders = write.hunks().iter().flat_map(|hunk| {
        let removed = write.removed(hunk).count();
        let comments = comments_outside_examples(write, hunk)
            .filter(move |comment| stands_for(comment, removed));
        comments.map(move |comment| (comment, hunk.old.start + 1, removed))
    });
    let (comment, line, removed) = placeholders
        .take(MAX_LOOKED_UP)
        .find(|(comment, ..)| !has_comment(write, comment))?;
    Some(Slip::Placeholder {
        comment: quoted(comment),
        line,
        removed,
    })
}

/// The text of each comment that a hunk adds, other than in a fenced example that it adds too.
fn comments_outside_examples<'a>(
    write: &Comparison<'a>,
    hunk: &Hunk,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut is_in_example = false;
    write.added(hunk).filter_map(move |line| {
        is_in_example ^=
            line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        if is_in_example {
            None
        } else {
            comment_in(line)
        }
    })
}

fn comment_in(line: &str) -> Option<&str> {
    let found = HINT.is_match(line).then(|| COMMENT.captures(line))??;
    found
        .iter()
        .skip(1)
        .flatten()
        .next()
        .map(|text| text.as_str())
}

fn stands_for(comment: &str, removed: usize) -> bool {
    match comment {
        "..." | "…" => removed >= LINES_FOR_BARE_DOTS,
        _ => removed > 0 && comment.len() <= MAX_COMMENT_BYTES && WORDING.is_match(comment),
    }
}

fn has_comment(write: &Comparison<'_>, comment: &str) -> bool {
    write
        .old
        .text
        .as_str()
        .lines()
        .any(|line| line.contains(comment) && comment_in(line) == Some(comment))
}

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a valid constant")
}
