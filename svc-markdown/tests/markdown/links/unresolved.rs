//! Links that an edit harms and cannot repair are named.

use super::{places, relocate, rename, site};

/// Renames `Old` in `docs/guide.md`, which leaves `docs/f.md` as it is and lists these of its
/// links.
#[track_caller]
fn check_listed(text: &str, wanted: &[&str]) {
    let guide = "<a id=\"OLD\"></a>\n\n# Old\n";
    let library = site(&[
        ("docs/guide.md", guide),
        ("docs/other/guide.md", guide),
        ("docs/f.md", text),
    ]);
    let done = rename(&library, "docs/guide.md", "#old", "New").unwrap();
    assert_eq!(
        places(done.unresolved),
        wanted
            .iter()
            .map(|place| format!("docs/f.md:{place}"))
            .collect::<Vec<_>>()
    );
    assert_eq!(library.read("docs/f.md"), text);
}

#[test]
fn a_target_that_nearly_names_the_heading_is_listed() {
    for url in [
        "guide.html#old",
        "/docs/guide.html#old",
        "@site/docs/guide.md#old",
        "Guide.md#old",
        "guide.md#Old",
    ] {
        check_listed(&format!("[x]({url})\n"), &[&format!("1 {url}")]);
    }
    check_listed(
        "[a](other/guide.html#old) [b](guide.html#else) [c](guide.md#OLD) [d](guidebook.md#old)\n",
        &[],
    );
}

#[test]
fn a_link_in_html_jsx_or_an_admonition_is_listed() {
    for (text, line) in [
        ("!!! note\n\n    Text.\n\n    See [x](guide.md#old).\n", 5),
        ("=== \"Tab\"\n\n    <a href='guide.md#old'>x</a>\n", 3),
        (
            "<Tabs>\n  <Tab\n    a=\"b\">\n    [x](guide.md#old)\n  </Tab>\n</Tabs>\n",
            4,
        ),
        ("<Tab>\n\n    [x](guide.md#old)\n\n</Tab>\n", 3),
        (
            "<details>\n<!-- a\nb -->\n<a href=\"guide.md#old\">x</a>\n</details>\n",
            4,
        ),
        ("Text\nand <Link to=\"guide.md#old\">x</Link>\n", 2),
        ("<Card icon={<Icon a />} href=\"guide.md#old\" />\n", 1),
    ] {
        check_listed(text, &[&format!("{line} guide.md#old")]);
    }
}

#[test]
fn code_and_comments_are_not_listed() {
    for text in [
        "Text.\n\n    [x](guide.md#old)\n",
        "!!! note\n\n    ```\n    [x](guide.md#old)\n    ```\n\n    `[x](guide.md#old)`\n",
        "<div>\n<!-- [x](guide.md#old) -->\n<code>[x](guide.md#old)</code>\n</div>\n",
        "```html\n<a href=\"guide.md#old\">\n```\n\nText <!-- <a href=\"guide.md#old\"> -->\n",
    ] {
        check_listed(text, &[]);
    }
}

#[test]
fn relative_urls_in_moved_html_are_listed_if_they_break() {
    let html = "<img src=\"i.png\" srcset=\"/i.png 1x, i.png 2x\">\n<a href=\"#m\"></a> <a href=\"#a\"></a> \
        <a href=\"https://x.org\"></a>\n";
    for (to, wanted) in [
        (
            "d/b.md",
            &["d/b.md:3 i.png", "d/b.md:3 i.png", "d/b.md:4 #a"][..],
        ),
        ("b.md", &["b.md:4 #a"]),
    ] {
        let library = site(&[
            ("a.md", &format!("# A\n\n# M\n\n{html}")),
            (to, ""),
            ("i.png", ""),
        ]);
        assert_eq!(
            places(
                relocate(&library, "a.md", "M", None, to)
                    .unwrap()
                    .unresolved
            ),
            wanted
        );
    }
}
