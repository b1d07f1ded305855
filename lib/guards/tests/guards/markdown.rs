use devkit_guards::Slip;

use crate::edit;

const NOTE: &str = "---\ntitle: Pier repairs\ntags: [sea]\n---\n\n## Status\n\nopen\n\n## \
                    Crew\n\n| a | b |\n| - | - |\n| 1 | 2 |\n";

#[test]
fn front_matter_keeps_parsing() {
    assert!(matches!(
        edit(NOTE, "Pier ", "Pier: "),
        Some(Slip::BrokenFrontMatter {
            language: "YAML",
            ..
        })
    ));
    assert_eq!(edit(NOTE, "Pier repairs", "'Pier: repairs'"), None);
}

#[test]
fn front_matter_that_was_broken_may_stay_so() {
    assert_eq!(edit(&NOTE.replace("Pier ", "Pier: "), "sea", "land"), None);
}

#[test]
fn front_matter_stays_at_the_top_or_goes_whole() {
    assert_eq!(edit(NOTE, "", "# Pier\n"), Some(Slip::BuriedFrontMatter));
    assert_eq!(edit(NOTE, &NOTE[..NOTE.find("##").unwrap()], ""), None);
}

#[test]
fn a_list_does_not_become_json_text() {
    assert_eq!(
        edit(NOTE, "[sea]", r#"'["sea", "land"]'"#),
        Some(Slip::JsonInPlaceOfList { key: "tags".into() })
    );
    assert_eq!(edit(NOTE, "[sea]", "sea"), None);
}

#[test]
fn a_heading_does_not_get_a_namesake_as_its_sibling() {
    assert!(matches!(
        edit(NOTE, "open", "closed\n\n## Crew\n\nthree"),
        Some(Slip::SecondHeading { .. })
    ));
    assert_eq!(
        edit(NOTE, "open", "closed\n\n### Crew\n\n```\n## Crew\n```"),
        None
    );
}

#[test]
fn a_row_has_no_more_cells_than_its_table() {
    assert!(matches!(
        edit(NOTE, "2 |\n", "2 |\n| 3 | 4 | 5 |\n"),
        Some(Slip::OverlongRow {
            cells: 3,
            columns: 2,
            ..
        })
    ));
    assert_eq!(edit(NOTE, "2 |\n", "2 |\n| 3 | 4 \\| 5 |\n"), None);
}
