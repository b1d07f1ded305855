//! The little that is read of raw HTML: its anchors and its text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let hidden = r"<!--.*?(?:-->|\z)|<script[ >].*?(?:</script>|\z)|<style[ >].*?(?:</style>|\z)";
    compile(&format!(r#"(?is){hidden}|</?[a-z](?:[^<>"']|"[^"]*"|'[^']*')*>"#))
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| compile(r#"([^\s=]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"#));
static ANCHORS_ONLY: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"\s+(?:id|name)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+)"#;
    let other = r#"\s+(?:class|style|aria-hidden|hidden)(?:\s*=\s*(?:"[^"]*"|'[^']*'))?"#;
    let inline = format!(r"<(?:a|span)(?:{other})*{name}(?:{name}|{other})*\s*/?>(?:\s*</(?:a|span)>)?");
    compile(&format!(r"(?i)^(?:(?:{inline}|<div{name}\s*(?:/>|>\s*</div>))\s*)+(?:<!--.*-->\s*)?$"))
});

/// Whether a line shows nothing, and only gives a place a name.
pub(crate) fn is_anchors_only(line: &str) -> bool {
    line.starts_with('<') && ANCHORS_ONLY.is_match(line)
}

/// The value of each `id` and `name` attribute, after the offset of its tag.
pub(crate) fn ids(html: &str) -> impl Iterator<Item = (usize, &str)> {
    MARKUP.find_iter(html).filter(|tag| !tag.as_str().starts_with("<!")).flat_map(|tag| {
        let attributes = ATTRIBUTE.captures_iter(tag.as_str()).map(|found| found.extract().1);
        let ids = attributes.filter(|[name, _]| name.eq_ignore_ascii_case("id") || name.eq_ignore_ascii_case("name"));
        ids.map(move |[_, value]| (tag.start(), value.trim_matches(['"', '\''])))
    })
}

/// What is left without tags, comments, scripts and styles.
pub(crate) fn text(html: &str) -> Cow<'_, str> {
    // Most blocks are one comment, and the regex is slow to prove that.
    let comment = html.trim().strip_prefix("<!--");
    if comment.is_some_and(|rest| memchr::memmem::find(rest.as_bytes(), b"-->").map(|at| at + 3) == Some(rest.len())) {
        return Cow::Borrowed("");
    }
    MARKUP.replace_all(html, " ")
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a valid constant")
}
