//! A page's title, and whether it can stand in for a heading.

use dom_smoothie::Readability;

use super::code;
use super::stats::ElementStats;
use super::text::one_line;

pub(super) const MAX_TITLE_BYTES: usize = 300;

/// Empty if the page has neither a title nor an `<h1>`.
pub(super) fn find(reader: &Readability, stats: &ElementStats) -> String {
    let chosen = one_line(&reader.get_article_metadata(None).title, MAX_TITLE_BYTES);
    if chosen.is_empty() {
        let heading = stats
            .top_heading
            .map(|id| code::text(&reader.doc.tree.get_unchecked(&id)));
        return one_line(&heading.unwrap_or_default(), MAX_TITLE_BYTES);
    }
    // Readability takes what is before a colon for the site's name, but it is as often the subject.
    let written = one_line(&reader.doc.select_single("title").text(), MAX_TITLE_BYTES);
    if written
        .strip_suffix(&chosen)
        .is_some_and(|start| start.ends_with(": "))
    {
        written
    } else {
        chosen
    }
}

/// Whether a title has at least half of a heading's words.
pub(super) fn says_the_same(title: &str, heading: &str) -> bool {
    fn words(text: &str) -> Vec<&str> {
        text.split(|it: char| !it.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect()
    }
    let title = title.to_lowercase();
    let heading = heading.to_lowercase();
    let known = words(&title);
    let own = words(&heading);
    // Some scripts put no spaces between words.
    let shared = own
        .iter()
        .filter(|word| known.contains(word) || !word.is_ascii() && title.contains(**word));
    shared.count() * 2 >= own.len()
}
