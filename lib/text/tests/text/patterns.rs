use devkit_text::Pattern;

/// Both engines must find these matches.
#[track_caller]
fn check_pattern(pattern: &Pattern, text: &str, wanted: &[&str]) {
    let plain = regex::RegexBuilder::new(pattern.as_str())
        .multi_line(true)
        .build()
        .unwrap();
    let fancy = fancy_regex::RegexBuilder::new(pattern.as_str())
        .multi_line(true)
        .build()
        .unwrap();
    let ranges: Vec<_> = plain.find_iter(text).map(|found| found.range()).collect();
    assert_eq!(
        fancy
            .find_iter(text)
            .map(|found| found.unwrap().range())
            .collect::<Vec<_>>(),
        ranges
    );
    let counted = ranges
        .into_iter()
        .filter(|range| pattern.counts(text.as_bytes(), range));
    assert_eq!(
        counted.map(|range| &text[range]).collect::<Vec<_>>(),
        wanted
    );
}

#[track_caller]
fn check(regex: &str, text: &str, wanted: &[&str]) {
    check_pattern(&Pattern::regex(regex), text, wanted);
}

#[test]
fn escaped_angles_are_plain() {
    check(r"\<b\>", "<b> plan b", &["<b>"]);
}

#[test]
fn a_brace_that_is_no_repetition_is_plain() {
    check("interface{}", "interface{} interfac", &["interface{}"]);
    check(r"\${HOME}", "${HOME}", &["${HOME}"]);
    check("a{,2}", "aa a{,2}", &["a{,2}"]);
    check("a{2}b{1,}c{1,2}", "aabbc", &["aabbc"]);
}

#[test]
fn classes_are_read_as_go_and_javascript_read_them() {
    check(r"[\w-.]+", "a-b.c d", &["a-b.c", "d"]);
    check(r"[^[\]]+", "a[b]", &["a", "b"]);
    check("[a&&b]+", "a&b", &["a&b"]);
    check("[[:digit:]x]+", "1x:", &["1x"]);
    check("[]a]+", "]a[", &["]a"]);
}

#[test]
fn quoted_text_is_plain() {
    check(r"\Qa.b(\E+", "a.b(( axb(", &["a.b(("]);
}

#[test]
fn characters_may_be_given_by_number() {
    check(
        r"\x41\u00e9\u{1F600}\uD83D\uDE00\101",
        "Aé😀😀A",
        &["Aé😀😀A"],
    );
}

#[test]
fn no_class_crosses_a_line_by_itself() {
    check(r"\s+", "a \n b", &[" ", " "]);
    check("[^x]+", "a\nb", &["a", "b"]);
    check(r"[^\n]+\W*", "a\nb", &["a", "b"]);
}

#[test]
fn a_pattern_that_asks_for_it_spans_lines() {
    for regex in [
        r"a\n\s*b",
        r"(?s)a.*b",
        r"a[\s\S]*b",
        "a[^]*b",
        r"a[\r\n]+b",
        r"a\r\n\r\nb",
        "a\r\n\nb",
    ] {
        check(regex, "a\n\nb", &["a\n\nb"]);
    }
}

#[test]
fn a_file_has_one_start_and_one_end() {
    check(r"\A.", "a\nb\n", &["a"]);
    check(r"\z", "a\nb\n", &[""]);
    check(r"\A", "", &[""]);
}

#[test]
fn there_is_no_line_after_the_last_terminator() {
    check("^", "a\nb\n", &["", ""]);
    check("$", "", &[]);
}

#[test]
fn a_literal_has_nothing_special() {
    let text = r"\A(?x) a.#[b]{2}$ &&~~--";
    check_pattern(&Pattern::literal(text), &format!("x{text}"), &[text]);
}

#[test]
fn a_cr_with_an_optional_lf_is_never_empty() {
    check(r"\r\n?", "a\nb\r", &["\r"]);
}

#[test]
fn a_property_may_be_negated_as_in_go() {
    check(r"\p{^Greek}+[\P{^Greek}]", "abλ", &["abλ"]);
}
