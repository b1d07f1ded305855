//! The layout that section edits give.

use devkit_markdown_core::section::{Placement, Position, Upsert, append, delete, upsert};
use devkit_markdown_core::{Query, Replace};
use devkit_outline::Extent;

use crate::edited;

fn section<'a>(address: &'a str, content: &'a str) -> Upsert<'a> {
    Upsert {
        address,
        content,
        extent: Extent::WithChildren,
        placement: Placement::default(),
    }
}

fn after<'a>(sibling: &'a str, address: &'a str) -> Upsert<'a> {
    Upsert {
        placement: Placement {
            after: Some(sibling),
            ..Placement::default()
        },
        ..section(address, "n")
    }
}

fn upsert_with(source: &str, request: Upsert<'_>) -> Result<String, String> {
    edited(source, |page| Ok(upsert(page, request)?.1))
}

fn append_to(source: &str, address: &str, content: &str) -> Result<String, String> {
    edited(source, |page| {
        Ok(append(page, address, Extent::WithChildren, content)?.1)
    })
}

#[track_caller]
fn check_upsert(source: &str, heading: &str, content: &str, wanted: &str) {
    assert_eq!(
        upsert_with(source, section(heading, content)).as_deref(),
        Ok(wanted)
    );
}

#[track_caller]
fn check_append(source: &str, content: &str, wanted: &str) {
    assert_eq!(append_to(source, "A", content).as_deref(), Ok(wanted));
}

#[track_caller]
fn check_delete(source: &str, wanted: &str) {
    let outcome = edited(
        source,
        |page| Ok(delete(page, "A", Extent::WithChildren)?.1),
    );
    assert_eq!(outcome.as_deref(), Ok(wanted));
}

#[test]
fn the_blank_lines_around_a_body_stay() {
    check_upsert(
        "# A\nold\n\n\n# B\n",
        "A",
        "\n\nnew\n",
        "# A\nnew\n\n\n# B\n",
    );
    check_upsert("# A\n\n\nold", "A", "new\n", "# A\n\n\nnew");
}

#[test]
fn an_empty_section_is_filled_and_emptied_again() {
    for (empty, full) in [
        ("# A\n\n# B\n", "# A\n\nnew\n\n# B\n"),
        ("# A\n", "# A\n\nnew\n"),
        ("# A", "# A\n\nnew"),
    ] {
        check_upsert(empty, "A", "new", full);
        check_upsert(full, "A", "", empty);
    }
}

#[test]
fn a_repeated_heading_is_dropped_but_a_namesake_child_is_not() {
    check_upsert("# *A*\n\nold\n", "A", "a\n===\nnew", "# *A*\n\nnew\n");
    check_upsert("# A\n\nold\n", "#a", "## A\n\nnew", "# A\n\n## A\n\nnew\n");
    check_upsert(
        "# A\n\nold\n",
        "A",
        "## About\n\nnew",
        "# A\n\n## About\n\nnew\n",
    );
}

#[test]
fn definitions_that_end_the_last_section_are_updated_and_not_repeated() {
    check_upsert(
        "# A\n\nold\n\n[a]: old\n[b]: b\n",
        "A",
        "new\n\n[A]: new",
        "# A\n\nnew\n\n[A]: new\n[b]: b\n",
    );
}

#[test]
fn a_footnote_of_several_paragraphs_is_updated_whole() {
    let source = "# A\n\nx[^1]\n\n[^1]: one\n\n    two [b]\n\n[b]: b\n";
    check_upsert(
        source,
        "A",
        "y[^1]\n\n[^1]: new",
        "# A\n\ny[^1]\n\n[^1]: new\n\n[b]: b\n",
    );
    let content = "y[^1]\n\n[^1]: 1\n\n    2 [b]\n\n    3\n\n[b]:\n  c";
    check_upsert(source, "A", content, &format!("# A\n\n{content}\n"));
}

#[test]
fn a_label_that_other_sections_use_keeps_its_meaning() {
    let source = "# A\n\na[^1] [r]\n\n# B\n\nb\n\n# C\n\nc\n\n[^1]: old\n[^2]: free\n\n[r]: u\n";
    for (definition, cause) in [
        ("[^1]: new", "[^1], which line 13"),
        ("[R]: u 'title'", "[r], which line 16"),
    ] {
        for heading in ["B", "C", "New"] {
            let message =
                upsert_with(source, section(heading, &format!("x\n\n{definition}"))).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
        assert!(
            append_to(source, "B", definition)
                .unwrap_err()
                .contains(cause)
        );
    }
    check_upsert(
        source,
        "C",
        "c\n\n[^1]: old\n[^2]: new\n\n[r]: u",
        &source.replace("free", "new"),
    );
    check_upsert(
        "# A\n[r]: u\n# B\n[r]\n",
        "A",
        "[r]: v\n\nx",
        "# A\n[r]: v\n\nx\n# B\n[r]\n",
    );
    assert!(
        upsert_with("# A\n[r]: u\n# B\n", section("B", "[r]\n\n[r]: v"))
            .unwrap_err()
            .contains("line 2")
    );
}

#[test]
fn a_namesake_under_another_parent_is_not_replaced_by_an_insertion() {
    let source = "# A\n## B\n## N\n# C\n## D\n";
    assert!(
        upsert_with(source, after("D", "N"))
            .unwrap_err()
            .contains("Parent > New")
    );
    assert_eq!(
        upsert_with(source, after("B", "N")).unwrap(),
        source.replace("N\n", "N\n\nn\n\n")
    );
}

#[test]
fn a_replacement_within_a_section_leaves_the_next_heading_whole() {
    let query = Query {
        text: "x\n",
        is_regex: false,
        case_sensitive: None,
    };
    let replace = Replace::new(query, "y", false, &|| false).unwrap();
    let outcome = edited("# A\nx\n# B\n", |page| replace.plan(page, Some("A"), false));
    assert!(outcome.unwrap_err().contains(r#"the heading "B""#));
}

#[test]
fn an_inserted_section_is_set_off_by_single_blank_lines() {
    check_upsert("", "N", "n", "## N\n\nn\n");
    check_upsert("text\n\n", "### N", "", "text\n\n### N\n");
    check_upsert("[x]\n\n[x]: u\n", "N", "n", "[x]\n\n## N\n\nn\n\n[x]: u\n");
    check_upsert(
        "# A\na\n# B\n",
        "A > N",
        "n",
        "# A\na\n\n## N\n\nn\n\n# B\n",
    );
}

#[test]
fn a_path_and_a_position_place_a_child() {
    let placement = Placement {
        position: Some(Position::Start),
        ..Placement::default()
    };
    let first = Upsert {
        placement,
        ..section("A > N", "n")
    };
    assert_eq!(
        upsert_with("# A\n\n## B\n", first).unwrap(),
        "# A\n\n## N\n\nn\n\n## B\n"
    );
    assert!(
        upsert_with("# A\n# C\n", after("C", "A > N"))
            .unwrap_err()
            .contains("not under the parent")
    );
}

#[test]
fn what_would_damage_the_rest_is_refused() {
    for (source, heading, content, cause) in [
        (
            "# A\n\n# B\n",
            "A",
            "<!-- open",
            r#"the heading "B" at line 3"#,
        ),
        (
            "# A\n\nx\n\n[r]: u\n",
            "A",
            "```",
            "the link definitions at line 5",
        ),
        ("```\nopen\n", "N", "n", "the new heading"),
        ("###### A\n", "A > N", "n", "level 6"),
        ("# []\n", "", "n", "one line"),
        ("# A\n", "N\nmore", "n", "one line"),
    ] {
        let message = upsert_with(source, section(heading, content)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn text_never_runs_into_an_underlined_heading_or_a_definition() {
    check_upsert(
        "# A\n```\n```\nB\n===\n",
        "A",
        "new",
        "# A\nnew\n\nB\n===\n",
    );
    check_append("# A\n[r]: u\n", "new", "# A\n\nnew\n\n[r]: u\n");
    check_delete("text\n# A\n\n[r]: u\n", "text\n\n[r]: u\n");
}

#[test]
fn only_an_item_joins_a_list_and_only_a_row_a_table() {
    check_append(
        "# A\n1. a\n   more\n\n",
        "2. b",
        "# A\n1. a\n   more\n2. b\n\n",
    );
    check_append("# A\n- a\n", "    - nested", "# A\n- a\n    - nested\n");
    check_append("# A\n- a\n", "---", "# A\n- a\n\n---\n");
    check_append("# A\n```\n- a\n```\n", "- b", "# A\n```\n- a\n```\n\n- b\n");
    check_append("# A\n|k|\n|-|\n", "|n|\n|-|", "# A\n|k|\n|-|\n\n|n|\n|-|\n");
}

#[test]
fn deleting_keeps_the_final_newline_or_its_absence() {
    check_delete("# Z\nz\n# A\na", "# Z\nz");
    check_delete("# A\na\n", "");
}
