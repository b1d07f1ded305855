use devkit_text::Replacement;

/// For the pattern `(?<year>\d+)-(\d+)(x)?` on `2024-05`.
const NAMES: [Option<&str>; 4] = [None, Some("year"), None, None];
const GROUPS: [Option<&str>; 4] = [Some("2024-05"), Some("2024"), Some("05"), None];

fn expanded(replacement: &Replacement) -> String {
    replacement.expand(|group| GROUPS[group]).collect()
}

#[test]
fn every_form_of_reference_expands() {
    let replacement = Replacement::parse(
        r"$2/${year} $<year> $year \g<1> \1 $& $0 $1a $12 [$3]",
        &NAMES,
    );
    assert_eq!(
        expanded(&replacement),
        "05/2024 2024 2024 2024 2024 2024-05 2024-05 2024a 20242 []"
    );
}

#[test]
fn what_names_no_group_stands_for_itself() {
    let text = r"$9 ${HOME} $PATH \n $";
    assert_eq!(expanded(&Replacement::parse(text, &NAMES)), text);
}

#[test]
fn a_doubled_character_is_one() {
    assert_eq!(expanded(&Replacement::parse(r"$$1 \\1", &NAMES)), r"$1 \1");
}

#[test]
fn only_what_javascript_expands_is_standard() {
    let replacement = Replacement::parse(r"$1 \1 \\1 $0 $year", &NAMES).only_standard();
    assert_eq!(expanded(&replacement), r"2024 \1 \\1 $0 $year");
}

#[test]
fn a_literal_only_loses_its_crlf() {
    assert_eq!(expanded(&Replacement::literal("$1 $$\r\n")), "$1 $$\n");
}
