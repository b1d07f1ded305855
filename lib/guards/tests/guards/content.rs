use devkit_guards::Slip;

use crate::{create, edit, rewrite};

const FARE: &str = "def fare(zone):\n    return 3 * zone\n\n";
const REST: &str =
    "def refund(ticket):\n    return ticket.price\n\ndef seats(boat):\n    return boat.seats\n";

fn in_place_of_rest(line: &str) -> Option<Slip> {
    rewrite(&[FARE, REST].concat(), &format!("{FARE}{line}\n"))
}

#[test]
fn a_placeholder_does_not_replace_lines() {
    for line in [
        "# ... rest unchanged ...",
        "    // ... existing code ...",
        "/* … the other methods stay the same … */",
        "<!-- rest of the document -->",
        "# Rest of the code remains the same",
        "-- remaining queries unchanged",
        "{/* ... existing JSX ... */}",
        "[... rest of file unchanged]",
        "// (implementation omitted for brevity)",
        "# existing code here",
        "# ...",
        "/// ... rest unchanged ...",
        "# (unchanged)",
        "# keep the rest as is",
        "# ... imports ...",
        r#"""" ... rest unchanged ... """"#,
    ] {
        assert!(
            matches!(
                in_place_of_rest(line),
                Some(Slip::Placeholder { removed: 4, .. })
            ),
            "{line}"
        );
    }
}

#[test]
fn an_ordinary_comment_may_replace_lines() {
    for line in [
        "# The rest of the fare is paid on board",
        "# Keep the same order as the timetable",
        "print('...')",
        "...",
    ] {
        assert_eq!(in_place_of_rest(line), None, "{line}");
    }
}

#[test]
fn a_placeholder_that_removes_nothing_is_meant() {
    assert_eq!(edit(FARE, "\n\n", "\n# ... rest unchanged ...\n\n"), None);
    assert_eq!(create("# ... rest of the code ...\n"), None);
}

#[test]
fn a_placeholder_that_the_file_has_is_meant() {
    let file = ["// ... rest unchanged ...\n", FARE, REST].concat();
    assert_eq!(edit(&file, REST, "// ... rest unchanged ...\n"), None);
}

#[test]
fn line_numbers_do_not_replace_more_than_a_reply() {
    let file = "berth\n".repeat(200);
    assert_eq!(
        rewrite(&file, "quay\n"),
        Some(Slip::MoreThanAReply {
            lines: 200,
            bytes: 1200
        })
    );
    assert_eq!(edit(&file, &file, "quay\n"), None);
}

#[test]
fn escaped_line_breaks_are_no_file_and_no_lines() {
    assert_eq!(
        create(r"# It's the rota\n\n- Monday\n"),
        Some(Slip::EscapedLineBreaks { count: 3 })
    );
    assert_eq!(
        edit(REST, "ticket.price\n\ndef seats", r"0\n\ndef seats"),
        Some(Slip::EscapedLineBreaks { count: 2 })
    );
}

#[test]
fn escapes_in_strings_and_in_single_lines_are_meant() {
    assert_eq!(create(r#"{"text": "a\nb\nc\n"}"#), None);
    assert_eq!(create(r"print(f'a\nb\nc')"), None);
    assert_eq!(edit(REST, "boat.seats", r"/a\nb\nc/"), None);
}

#[test]
fn running_numbers_are_not_content() {
    assert!(matches!(
        create("1:quay\n2:island\n"),
        Some(Slip::RunningNumbers { .. })
    ));
    assert!(matches!(
        edit("quay\nisland\n", "island", "2:isle"),
        Some(Slip::RunningNumbers { .. })
    ));
}

#[test]
fn timetables_keys_and_numbers_that_the_file_has_are_content() {
    assert_eq!(create("9:30 ferry\n10:15 bus\n"), None);
    assert_eq!(create("1: first\n2: second\n"), None);
    assert_eq!(rewrite("1:quay\n", "1:quay\n2:island\n"), None);
}

#[test]
fn an_insertion_is_made_once() {
    let file = [FARE, "@cached\n", REST].concat();
    assert_eq!(
        edit(&file, "def refund", "@cached\ndef refund"),
        Some(Slip::RepeatedInsertion { line: 4 })
    );
    assert_eq!(edit(&file, "def seats", "@cached\ndef seats"), None);
}

#[test]
fn more_indentation_is_no_repeat() {
    assert_eq!(edit(FARE, "return", "  return"), None);
}

#[test]
fn a_text_that_is_cut_only_with_its_numbers_does_not_lose_its_end() {
    let file: String = (0..95)
        .map(|number| format!("berth {number:03}\n"))
        .collect();
    assert!(matches!(
        rewrite(&file, &file[..700]),
        Some(Slip::MoreThanAReply { lines: 95, .. })
    ));
    assert_eq!(rewrite(&file, &file[10..]), None);
}

#[test]
fn one_escape_does_not_join_two_lines() {
    let slip = edit(FARE, "(zone):\n    return 3", r"(zone):\n    return 4");
    assert_eq!(slip, Some(Slip::EscapedLineBreaks { count: 1 }));
}

#[test]
fn escaped_lines_that_are_laid_out_are_not_inserted() {
    assert_eq!(
        edit(FARE, "\n\n", "\n- a\\n- b\\n- c\n"),
        Some(Slip::EscapedLineBreaks { count: 2 })
    );
}

#[test]
fn numbers_are_seen_although_a_line_was_dropped_or_added() {
    for new in ["2:b\n4:d\n", "2:B\nnew\n3:C\n"] {
        assert!(
            matches!(
                edit("a\nb\nc\nd\n", "b\nc\nd\n", new),
                Some(Slip::RunningNumbers { .. })
            ),
            "{new}"
        );
    }
}
