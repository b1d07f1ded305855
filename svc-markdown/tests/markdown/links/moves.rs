//! What a move writes.

use super::{Place, broken, inbound, relocate, site};

#[track_caller]
fn check_within(before: &str, place: fn(String) -> Place, after: Result<&str, &str>) {
    let library = site(&[("f.md", before)]);
    let outcome = relocate(&library, "f.md", "M", Some(place("T".into())), "f.md");
    assert_eq!(library.read("f.md"), after.unwrap_or(before), "{outcome:?}");
    assert!(
        after.is_ok() == outcome.is_ok()
            && outcome
                .err()
                .zip(after.err())
                .is_none_or(|(a, b)| a.contains(b))
    );
}

/// Moves `M` from the first document to the end of the second.
#[track_caller]
fn check_across(before: [&str; 2], after: [&str; 2]) {
    let library = site(&[("a.md", before[0]), ("d/b.md", before[1]), ("i.png", "")]);
    relocate(&library, "a.md", "M", None, "d/b.md").unwrap();
    assert_eq!([library.read("a.md"), library.read("d/b.md")], after);
}

#[test]
fn a_section_is_set_off_and_takes_its_new_level() {
    check_within(
        "# T\r\nt\r\n# M #\r\nm",
        Place::Before,
        Ok("# M #\r\nm\r\n\r\n# T\r\nt"),
    );
    check_within(
        "M\n==\nC\n--\n\n# T\n\n[d]: x\n",
        Place::Under,
        Ok("# T\n\nM\n--\n### C\n\n[d]: x\n"),
    );
    check_within(
        "# T\n\n## M ##\n\n> ## Q\n\n## U\n",
        Place::After,
        Ok("# T\n\n## U\n\n# M #\n\n> ## Q\n"),
    );
    check_within("a\n# M\n\nT\n=\n", Place::After, Ok("a\n\nT\n=\n\n# M\n"));
    check_within(
        "# T\n\n# M\n\n# U\n",
        Place::After,
        Ok("# T\n\n# M\n\n# U\n"),
    );
}

#[test]
fn a_move_that_would_do_harm_is_refused() {
    check_within("# M\n\n## T\n", Place::Before, Err("a part of itself"));
    check_within(
        "# M\n\n###### C\n\n# T\n",
        Place::Under,
        Err("below level 6"),
    );
    check_within(
        "# T\n\n# M\n\n```\nopen\n",
        Place::Before,
        Err("unclosed code fence"),
    );
    check_within(
        "# T\n\n[x]\n\n[x]: one\n\n# M\n\n[x]: two\n\nm\n",
        Place::Before,
        Err("[x] twice, at lines 5 and 9"),
    );
}

#[test]
fn the_html_anchors_above_a_heading_go_where_it_goes() {
    let [m, t, u] = [
        "<a id=m1></a>\n\n<a id=m2></a>\n# M\n",
        "<a id=t1></a>\n# T\n",
        "<a id=u1></a>\n\n# U\n",
    ];
    check_within(
        &[t, m, u].join("\n"),
        Place::Before,
        Ok(&[m, t, u].join("\n")),
    );
    check_within(
        &[m, t, u].join("\n"),
        Place::After,
        Ok(&[t, m, u].join("\n")),
    );
    check_across(
        [&format!("[a](#m1) [b](#m2) [c](#u1)\n\n{m}\n{u}"), "# M1\n"],
        [
            &format!("[a](d/b.md#m) [b](d/b.md#m2) [c](#u1)\n\n{u}"),
            &format!("# M1\n\n{m}"),
        ],
    );
    let library = site(&[
        ("f.md", &[m, u].join("\n")),
        ("g.md", "[a](f.md#m1) [b](f.md#u1) [c](f.md#m)\n"),
    ]);
    assert_eq!(
        inbound(&library, "f.md", Some("M")),
        ["g.md:1 f.md#m1", "g.md:1 f.md#m"]
    );
}

#[test]
fn a_move_that_would_change_what_brackets_mean_names_the_cause() {
    for (source, destination, cause) in [
        (
            "# A\n\n# M\n\narr[0]\n",
            "[0]: x\n",
            "[0] at a.md:5 would become a link",
        ),
        (
            "# M\n\nset[^1]\n",
            "[^1]: x\n",
            "[^1] at a.md:3 would become a link",
        ),
        (
            "# M\n\n[^n]\n\n[^n]: arr[0]\n",
            "[0]: x\n",
            "[0] at a footnote of a.md",
        ),
        (
            "# M\n\n[0]\n\n[0]: x\n",
            "# B\n\narr[0]\n",
            "[0] at b.md:3 would become a link",
        ),
        (
            "[x]: /1\n\n# M\n\n[x]\n\n[x]: /2\n\nm\n",
            "",
            "a.md defines [x] twice, at lines 1 and 7",
        ),
        (
            "[x]: /1\n\n# M\n\n[x]\n\n[x]: /2\n\nm\n",
            "[x]: /1\n",
            "a.md defines [x] twice, at lines 1 and 7",
        ),
        (
            "# M\n\n[x]: /1\n\n# A\n\n[x]\n\n[x]: /2\n",
            "",
            "a.md defines [x] twice, at lines 3 and 9",
        ),
    ] {
        let library = site(&[("a.md", source), ("b.md", destination)]);
        let error = relocate(&library, "a.md", "M", None, "b.md").unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(
            [library.read("a.md"), library.read("b.md")],
            [source, destination]
        );
    }
    check_across(
        ["# M\n\narr\\[0] `[0]`\n", "[0]: /x\n"],
        ["", "# M\n\narr\\[0] `[0]`\n\n[0]: /x\n"],
    );
}

#[test]
fn links_in_and_to_a_moved_section_follow_it() {
    check_across(
        [
            "# A\n\n[m](#m)\n\n# M\n\n[a](#a) [m](#m) [b](d/b.md#m) ![i](./i.png) [r](/i.png) \
             [x](gone.md)\n",
            "# M\n",
        ],
        [
            "# A\n\n[m](d/b.md#m-1)\n",
            "# M\n\n# M\n\n[a](../a.md#a) [m](#m-1) [b](#m) ![i](../i.png) [r](/i.png) \
             [x](gone.md)\n",
        ],
    );
}

#[test]
fn a_section_takes_the_definitions_that_it_uses_and_leaves_those_that_others_do() {
    check_across(
        [
            "# M\n\n[^n]\n\n[own]: #m\n\n# A\n\n[own]\n\n[^n]: See [p].\n\n[p]: i.png \
             \"T\"\n[other]: x\n",
            "",
        ],
        [
            "# A\n\n[own]\n\n[^n]: See [p].\n\n[p]: i.png \"T\"\n[other]: x\n[own]: d/b.md#m\n",
            "# M\n\n[^n]\n\n[own]: #m\n\n[p]: ../i.png \"T\"\n\n[^n]: See [p].\n",
        ],
    );
}

#[test]
fn a_label_that_means_something_else_there_is_numbered() {
    let definitions = "[x]: https://a.org\n[same]: i.png\n\n[^1]: Ours.\n";
    let theirs = "[^1]: Theirs.\n\n[x]: https://b.org\n[same]: ../i.png\n";
    check_across(
        [
            &format!("# M\n\n[X] [x][] [t][x] [same] a[^1]\n\n{definitions}"),
            &format!("[x][^1]\n\n{theirs}"),
        ],
        [
            definitions,
            &format!(
                "[x][^1]\n\n# M\n\n[X][x-2] [x][x-2] [t][x-2] [same] a[^1-2]\n\n{theirs}[x-2]: https://a.org\n\n[^1-2]: Ours.\n"
            ),
        ],
    );
}

#[test]
fn a_link_keeps_its_style() {
    let links = "[a](./guide.md#m) [b](/site/guide.md#m) [c](site/guide.md#m) [d](/guide/#m) \
                 [e](/GUIDE#m) [f](guide#m)\n";
    let library = site(&[
        ("site/guide.md", "# M\n"),
        ("site/my ref/_index.md", ""),
        ("site/f.md", links),
    ]);
    relocate(
        &library,
        "site/guide.md",
        "M",
        None,
        "site/my ref/_index.md",
    )
    .unwrap();
    let links = "[a](./my%20ref/_index.md#m) [b](/site/my%20ref/_index.md#m) \
                 [c](site/my%20ref/_index.md#m) [d](/my%20ref/#m) [e](/my%20ref#m) \
                 [f](my%20ref#m)\n";
    assert_eq!(
        (library.read("site/f.md"), broken(&library)),
        (links.to_owned(), vec![])
    );
}

#[test]
fn stray_bytes_are_not_lost() {
    let library = site(&[]);
    let bytes = ["# M\n\néé ".as_bytes(), b"\xFF\n\n# T\n"].concat();
    library.write("f.md", &bytes);
    library.write("g.md", "");
    assert!(
        relocate(&library, "f.md", "M", None, "g.md")
            .unwrap_err()
            .contains("not UTF-8")
    );
    assert_eq!(std::fs::read(library.path("f.md")).unwrap(), bytes);
}
