//! The slips for which a write is refused unless it is forced.
//!
//! A slip is what a model writes by mistake and hardly anyone writes on purpose. Each guard is one
//! row of `GUARDS`: a function of the text before and after. None fires on what the file already
//! has.

mod encoding;
mod escapes;
mod lines;
mod markdown;
mod numbers;
mod placeholder;
mod repeat;
mod slip;
mod write;

pub use slip::Slip;
use write::Comparison;
pub use write::{Addressing, Write};

/// What the guards need to know beside the write.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Whether the file is Markdown, and small enough to be parsed.
    pub is_markdown: bool,
    /// The most text that one reply can show.
    pub reply_bytes: usize,
}

/// What a guard looks at.
#[derive(Clone, Copy)]
enum Subject {
    /// Any change to any file.
    Bytes,
    /// Text that the caller wrote.
    Content,
    /// Markdown that the caller wrote.
    Markdown,
}

type Guard = fn(&Comparison<'_>) -> Option<Slip>;

const GUARDS: [(Subject, Guard); 9] = [
    (Subject::Content, placeholder::in_place_of_lines),
    (Subject::Content, lines::more_than_a_reply),
    (Subject::Content, escapes::escaped_line_breaks),
    (Subject::Content, numbers::running_numbers),
    (Subject::Content, repeat::repeated_insertion),
    (Subject::Markdown, markdown::broken_front_matter),
    (Subject::Markdown, markdown::second_heading),
    (Subject::Markdown, markdown::overlong_row),
    (Subject::Bytes, encoding::rests_on_a_guess),
];

/// Fails with the first slip that a write has.
pub fn check(write: Write<'_>, setting: Setting) -> Result<(), Slip> {
    if write.old.text.as_str() == write.new.text.as_str() {
        return Ok(());
    }
    let has_content = write.addressing != Addressing::Rearranging;
    let applies = |subject: Subject| match subject {
        Subject::Bytes => true,
        Subject::Content => has_content,
        Subject::Markdown => has_content && setting.is_markdown,
    };
    let comparison = Comparison::new(write, setting.reply_bytes);
    let mut guards = GUARDS.iter().filter(|(subject, _)| applies(*subject));
    guards
        .find_map(|(_, guard)| guard(&comparison))
        .map_or(Ok(()), Err)
}
