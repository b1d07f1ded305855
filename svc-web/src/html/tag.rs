//! Families of HTML elements.

pub(super) const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

/// Whether an element starts on a new line.
pub(super) fn is_block(name: &str) -> bool {
    matches!(
        name,
        "p" | "div"
            | "li"
            | "ul"
            | "ol"
            | "dl"
            | "dt"
            | "dd"
            | "pre"
            | "hr"
            | "blockquote"
            | "address"
    ) || matches!(
        name,
        "table" | "caption" | "tr" | "td" | "th" | "figure" | "figcaption" | "details" | "summary"
    ) || matches!(
        name,
        "main" | "article" | "section" | "aside" | "nav" | "header" | "footer" | "hgroup" | "menu"
    ) || matches!(
        name,
        "form" | "fieldset" | "legend" | "center" | "dialog" | "noscript"
    ) || HEADINGS.contains(&name)
}
