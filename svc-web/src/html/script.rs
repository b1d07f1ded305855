//! Superscripts and subscripts on one line. Without a sign, 2<sup>8</sup> would read as 28.

use dom_query::NodeRef;

use super::text::{FIRST_NODES, opening_text};

const SIGNS: [char; 5] = ['-', '−', '–', '+', '±'];

/// What goes around the content of a `<sup>` or a `<sub>`.
pub(super) struct Notation {
    pub(super) sign: char,
    pub(super) open: &'static str,
    pub(super) close: &'static str,
}

/// Gives nothing for other elements, and for what reads well as it is: a footnote's mark, an
/// ordinal's ending, or ®.
pub(super) fn notation(node: &NodeRef<'_>) -> Option<Notation> {
    let sign = [("sup", '^'), ("sub", '_')]
        .into_iter()
        .find(|(name, _)| node.has_name(name))?
        .1;
    let text = opening_text(node);
    let first_piece = node
        .descendants_it()
        .take(FIRST_NODES)
        .find(|piece| piece.is_text() || piece.has_name("a"))?;
    let is_ordinal = sign == '^' && matches!(&*text, "st" | "nd" | "rd" | "th");
    let is_term = text
        .starts_with(|it: char| it.is_alphanumeric() || SIGNS.contains(&it) || "(.∞√".contains(it));
    if first_piece.has_name("a") || is_ordinal || !is_term {
        return None;
    }
    let is_bracketed = text.starts_with('(') && text.find(')') == Some(text.len() - 1);
    let is_atom = text.trim_start_matches(SIGNS).chars().all(char::is_numeric)
        || text.chars().all(char::is_alphabetic);
    let runs_on = node.next_sibling().is_some_and(|next| {
        let piece = std::iter::successors(Some(next), NodeRef::first_child).last();
        let is_script = next.has_name("sup") || next.has_name("sub");
        !is_script && piece.is_some_and(|first| first.text().starts_with(char::is_alphanumeric))
    });
    let (open, close) = if is_bracketed || is_atom && !runs_on {
        ("", "")
    } else {
        ("(", ")")
    };
    Some(Notation { sign, open, close })
}
