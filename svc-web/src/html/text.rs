//! Short texts from elements, at a bounded cost.

use dom_query::NodeRef;

/// How far to look into an element that should be small. Reading all of each would be quadratic
/// where they nest.
pub(super) const FIRST_NODES: usize = 32;
const OPENING_BYTES: usize = 100;

/// The start of a text, with each run of white space as one space.
pub(crate) fn one_line(text: &str, max_bytes: usize) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > max_bytes {
            line.truncate(line.floor_char_boundary(max_bytes));
            line.push('…');
            break;
        }
    }
    line
}

/// The start of an element's text, at a bounded cost.
pub(super) fn opening_text(element: &NodeRef<'_>) -> String {
    let mut text = String::new();
    for piece in element
        .descendants_it()
        .take(FIRST_NODES)
        .filter(NodeRef::is_text)
        .map(|node| node.text())
    {
        text.push_str(&piece[..piece.floor_char_boundary(OPENING_BYTES)]);
    }
    one_line(&text, OPENING_BYTES)
}
