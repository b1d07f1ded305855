//! Headings, anchors and addresses, from text alone.

use devkit_outline::{AddressError, Extent, Outline};

const LOG: &str =
    "# Log\n\n## [2.0](x) - May\n\n### Fixed\n\n- b\n\n## [1.0](x) - Jan\n\n### Fixed\n\n- a\n";

fn compact(text: &str) -> Vec<String> {
    let outline = Outline::parse(text);
    outline.headings().iter().map(outline.compact()).collect()
}

fn anchors(text: &str) -> Vec<String> {
    Outline::parse(text)
        .headings()
        .iter()
        .map(|heading| heading.anchor().to_owned())
        .collect()
}

fn line_of(text: &str, address: &str) -> Result<u32, String> {
    Outline::parse(text)
        .resolve(address)
        .map(|heading| heading.line())
        .map_err(|error| error.to_string())
}

#[test]
fn a_section_ends_before_the_next_heading_of_its_rank() {
    let expected = [
        "1-13 # Log",
        "3-8 ## 2.0 - May",
        "5-8 ### Fixed #fixed",
        "9-13 ## 1.0 - Jan",
    ];
    assert_eq!(compact(LOG)[..4], expected);
}

#[test]
fn only_top_level_headings_open_sections() {
    let text = "~~~\n# code\n~~~\n\n> # quote\n\n- # item\n\n<!--\n# comment\n-->\n\n    # \
                indented\n\nTwo\nlines\n---\n";
    assert_eq!(compact(text), ["15-17 ## Two lines"]);
}

#[test]
fn front_matter_holds_no_headings_unless_it_is_unclosed() {
    assert_eq!(compact("---\n# comment\na: 1\n...\n# A\n"), ["5-5 # A"]);
    assert_eq!(compact("+++\n# comment\n+++\n# A\n"), ["4-4 # A"]);
    assert_eq!(compact("---\n# A\n"), ["2-2 # A"]);
}

#[test]
fn closing_definitions_belong_to_no_section() {
    let outline =
        Outline::parse("# A\n\n[early]: x\n\ntext\n\n[r]: u\n\n[^n]: note\n    more\n[r]: again\n");
    assert_eq!(outline.headings()[0].section(Extent::WithChildren), 0..6);
    assert_eq!(outline.closing_definitions(), 6..11);
    assert_eq!(outline.section_at(6), None);
}

#[test]
fn a_lone_carriage_return_is_no_line_end() {
    assert_eq!(compact("10%\r# not\n# A\n"), ["2-2 # A"]);
}

#[test]
fn anchors_are_githubs() {
    let text = "# `fs.open(path[, flags])`\n# Ünï_cödé ²\n# 🌱 Seeds\n# A\n# A\n# A 1\n# A\n";
    assert_eq!(
        anchors(text),
        [
            "fsopenpath-flags",
            "ünï_cödé-",
            "-seeds",
            "a",
            "a-1",
            "a-1-1",
            "a-2"
        ]
    );
}

#[test]
fn an_id_sets_the_anchor_unless_it_is_escaped_or_code() {
    let text = "# A {#x}\n# B {#x}\n# C \\{#y}\n# D `{#z}`\n";
    assert_eq!(anchors(text), ["x", "x-1", "c-y", "d-z"]);
    assert_eq!(compact(text)[0], "1-1 # A");
}

#[test]
fn an_id_may_be_an_attribute_list_or_an_mdx_comment() {
    let text = "# A { #a1 }\n# B {: #b1 }\n# C {.x #c1 k=\"v w\"}\n# D {/* #d1 */}\n# E \
                {/*#e1*/}\n# F {#if x}\n# G {{#g}}\n";
    assert_eq!(
        anchors(text),
        ["a1", "b1", "c1", "d1", "e1", "f-if-x", "g-g"]
    );
    assert_eq!(
        compact(text)[..5],
        ["1-1 # A", "2-2 # B", "3-3 # C", "4-4 # D", "5-5 # E"]
    );
}

#[test]
fn only_empty_anchors_belong_to_the_heading_below() {
    for (above, top) in [
        ("<a id=\"x\"></a>\n", 0),
        (
            "text\n<a name=x></a> <span class='c' id='y'></span>\n\n<div id=\"z\" />\n\n",
            1,
        ),
        ("<a id=\"x\">text</a>\n\n", 2),
        ("<a id=\"x\" href=\"y\"></a>\n\n", 2),
        ("<div id=\"x\">\n\n", 2),
        ("    <a id=\"x\"></a>\n\n", 2),
    ] {
        assert_eq!(
            Outline::parse(&format!("{above}# H\n")).headings()[0]
                .lines_with_anchors()
                .start,
            top,
            "{above}"
        );
    }
}

#[test]
fn every_spelling_of_a_heading_resolves() {
    let text = "intro\n\n## [Cafe\u{301}] *x* {#menu} ##\n";
    for address in [
        "#menu",
        "menu",
        "CAFÉ x",
        "## café x",
        "[Cafe\u{301}] *x* {#menu}",
        "## [Café] *x* {#menu} ##",
    ] {
        assert_eq!(line_of(text, address), Ok(3), "{address}");
    }
    assert_eq!(line_of("# #1 priority\n", "#1 priority"), Ok(1));
}

#[test]
fn a_sole_exact_match_wins() {
    assert_eq!(line_of("# api\n# API\n", "API"), Ok(2));
    assert_eq!(line_of("# Use\n## Use\n", "## Use"), Ok(2));
}

#[test]
fn several_matches_are_never_guessed_between() {
    let message = r##""Fixed" matches 2 headings; use "#fixed" (line 5) or "#fixed-1" (line 11)"##;
    assert_eq!(line_of(LOG, "Fixed"), Err(message.to_owned()));
}

#[test]
fn a_path_names_ancestors_by_whole_leading_words() {
    assert_eq!(line_of(LOG, "1.0 > Fixed"), Ok(11));
    assert_eq!(line_of(LOG, "log > 2.0 - may > fixed"), Ok(5));
    assert!(line_of(LOG, "1 > Fixed").is_err());
    assert!(line_of(LOG, "1.0 > Log > Fixed").is_err());
}

#[test]
fn a_miss_names_the_nearest_heading() {
    let message = r#"no heading matches "Setpu"; the nearest is "Setup" (line 2)"#;
    assert_eq!(
        line_of("# Guide\n## Setup\n", "Setpu"),
        Err(message.to_owned())
    );
}

#[test]
fn a_new_section_is_described_by_its_address() {
    let outline = Outline::parse(LOG);
    let new = outline.describe_new("2.0 > #### Added").unwrap();
    assert_eq!(
        (new.title, new.level, new.parent.map(|parent| parent.line())),
        ("Added", Some(4), Some(3))
    );
    assert_eq!(outline.describe_new("1.0").unwrap().near_misses[0].line, 9);
    for address in ["#added", "3.0 > Added"] {
        assert!(
            matches!(
                outline.describe_new(address),
                Err(AddressError::NotFound { .. })
            ),
            "{address}"
        );
    }
}

#[test]
fn markdown_mcps_anchor_is_the_last_reading_of_an_address() {
    let text = "# Install & Run\n\n# C++\n\n# Café - menu\n";
    assert_eq!(
        ["install-run", "#install-run", "caf-menu"].map(|address| line_of(text, address)),
        [Ok(1), Ok(1), Ok(5)]
    );
    assert_eq!(line_of("# T\n## A & B\n", "T > a-b"), Ok(2));
    assert!(line_of(text, "C").is_err() && line_of(text, "C#").is_err());
}
