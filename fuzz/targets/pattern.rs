//! The input's lines are a regex, a replacement, and then a text.

#![no_main]

use devkit_text::{Pattern, Replacement};
use regex::{Regex, RegexBuilder};

fn compiled(pattern: &Pattern) -> Option<Regex> {
    RegexBuilder::new(pattern.as_str())
        .multi_line(true)
        .size_limit(1 << 20)
        .build()
        .ok()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input).replace('\r', "");
    let [regex, replacement, text] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return;
    };
    let literal = compiled(&Pattern::literal(text)).unwrap();
    assert_eq!(literal.find(text).map(|found| found.as_str()), Some(text));

    let pattern = Pattern::regex(regex);
    let Some(regex) = compiled(&pattern) else {
        return;
    };
    let parsed = Replacement::parse(replacement, &regex.capture_names().collect::<Vec<_>>());
    for groups in regex.captures_iter(text) {
        assert!(
            pattern.spans_lines() || !groups[0].contains('\n'),
            "{}",
            pattern.as_str()
        );
        let expanded: String = parsed
            .expand(|group| groups.get(group).map(|found| found.as_str()))
            .collect();
        assert!(replacement.contains(['$', '\\']) || expanded == replacement);
    }
});
