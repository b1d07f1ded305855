//! Characters outside ASCII, in a file whose encoding nothing confirms.
//!
//! If the guess is wrong, a new character gets the wrong byte, and an old one may be a part of a
//! longer character.

use std::collections::BTreeMap;

use crate::slip::{Slip, quoted};
use crate::write::Comparison;

pub(crate) fn rests_on_a_guess(write: &Comparison<'_>) -> Option<Slip> {
    let charset = write.old.text.charset();
    if !charset.is_single_byte_guess() {
        return None;
    }
    // Whole runs are counted, so that cutting one in two counts as a change and moving one does
    // not.
    let mut balance = BTreeMap::<&str, isize>::new();
    for (document, weight) in [(write.old, -1), (write.new, 1)] {
        for run in document
            .text
            .as_str()
            .split(|c: char| c.is_ascii())
            .filter(|run| !run.is_empty())
        {
            *balance.entry(run).or_default() += weight;
        }
    }
    let (run, _) = balance.into_iter().find(|(_, count)| *count != 0)?;
    Some(Slip::GuessedEncoding {
        guess: charset.encoding().name(),
        text: quoted(run),
    })
}
