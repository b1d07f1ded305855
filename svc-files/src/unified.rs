//! Unified diffs, as functions of text: `parse` reads one, `locate` finds each hunk's place, and
//! `apply` gives the new text.

mod apply;
mod hunk;
mod locate;
mod names;
mod parse;

pub(crate) use self::apply::{Applied, apply};
pub(crate) use self::hunk::Hunk;
pub(crate) use self::locate::HunkMismatch;
pub(crate) use self::parse::{Action, CUT_MARKER, FilePatch, SyntaxError, parse};
