//! Turns the labels of buttons, links and icons into text, where a sentence, a table or a set of
//! tabs needs them.

use dom_query::NodeRef;

use super::noise;
use super::text::{FIRST_NODES, one_line, opening_text};

const MAX_LABEL_BYTES: usize = 100;
const MAX_WRAPPERS: usize = 3;

/// Makes a button that is read an ordinary element, which Readability keeps too.
pub(super) fn reveal_button(button: &NodeRef<'_>) {
    if button.attr("role").as_deref() == Some("tab") {
        button.rename("label");
    } else if is_part_of_sentence(button) {
        button.rename("span");
        reveal_icon(button);
    }
}

/// Writes out the name of an icon that stands for a word of a sentence.
pub(super) fn reveal_icon(icon: &NodeRef<'_>) {
    let is_wordless = || icon.has_name("svg") || opening_text(icon).is_empty();
    if icon.has_attr("aria-label")
        && !is_hidden(icon)
        && is_part_of_sentence(icon)
        && is_wordless()
        && let Some(name) = name(icon)
    {
        icon.insert_before(&icon.tree.new_text(name));
    }
}

/// Names a link that shows only an icon, if it is in a sentence or a cell. Elsewhere such links
/// make up toolbars.
pub(super) fn reveal_link(link: &NodeRef<'_>) -> usize {
    let is_in_cell = || {
        link.ancestors_it(Some(MAX_WRAPPERS))
            .any(|ancestor| ancestor.has_name("td") || ancestor.has_name("th"))
    };
    if link.has_attr("href") && (is_part_of_sentence(link) || is_in_cell()) {
        reveal_content(link)
    } else {
        0
    }
}

/// Gives a cell or a link that shows only icons the words that a screen reader would say. Returns
/// the bytes added.
pub(super) fn reveal_content(holder: &NodeRef<'_>) -> usize {
    let parts: Vec<_> = holder.descendants_it().take(FIRST_NODES).collect();
    let is_shown = |text: &NodeRef<'_>| {
        let mut wrappers = text
            .ancestors_it(None)
            .take_while(|ancestor| ancestor.id != holder.id);
        !wrappers.any(|wrapper| wrapper.has_name("svg") || is_spoken_only(&wrapper))
    };
    if parts.iter().any(|part| {
        part.has_name("img") || part.is_text() && !part.text().trim().is_empty() && is_shown(part)
    }) {
        return 0;
    }
    if let Some(spoken) = parts.iter().find(|part| is_spoken_only(part)) {
        spoken.remove_attr("class");
        return 0;
    }
    let Some(name) = std::iter::once(holder)
        .chain(&parts)
        .filter(|part| !is_for_copying(part))
        .find_map(name)
    else {
        return 0;
    };
    holder.append_child(&holder.tree.new_text(&*name));
    name.len()
}

pub(super) fn is_for_copying(control: &NodeRef<'_>) -> bool {
    let says_so = |text: &str| {
        ["copy", "copied", "clipboard"]
            .iter()
            .any(|word| text.to_lowercase().contains(word))
    };
    ["class", "id", "aria-label", "title"]
        .iter()
        .filter_map(|name| control.attr(name))
        .any(|value| says_so(&value))
        || says_so(&opening_text(control))
}

fn name(icon: &NodeRef<'_>) -> Option<String> {
    let drawn_title = || {
        icon.first_element_child()
            .filter(|child| child.has_name("title"))
            .map(|child| child.text())
    };
    let name = icon
        .attr("aria-label")
        .or_else(|| icon.attr("title"))
        .or_else(drawn_title)?;
    Some(one_line(&name, MAX_LABEL_BYTES)).filter(|name| !name.is_empty())
}

/// A copy button often ends a line of text, so it counts only with words on both sides.
fn is_part_of_sentence(node: &NodeRef<'_>) -> bool {
    let has_words = |it: NodeRef<'_>| it.is_text() && it.text().contains(char::is_alphabetic);
    let before = node.prev_sibling().is_some_and(has_words);
    let after = node.next_sibling().is_some_and(has_words);
    let is_in_prose = || {
        let others = [
            "a", "button", "code", "summary", "h1", "h2", "h3", "h4", "h5", "h6",
        ];
        node.parent()
            .is_some_and(|parent| !others.iter().any(|name| parent.has_name(name)))
    };
    before && after || (before || after) && is_in_prose() && !is_for_copying(node)
}

fn is_hidden(node: &NodeRef<'_>) -> bool {
    node.element_ref()
        .is_some_and(|element| noise::is_hidden(&element))
}

fn is_spoken_only(node: &NodeRef<'_>) -> bool {
    node.element_ref()
        .is_some_and(|element| noise::is_for_screen_readers(&element))
}
