//! The input's first line is an address, and the rest a document.

#![no_main]

use devkit_outline::{AddressError, Extent, Outline};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input).replace("\r\n", "\n");
    let (address, document) = input.split_once('\n').unwrap_or((&input, ""));
    if document.starts_with('\u{feff}') || document.contains('\0') {
        return;
    }
    let outline = Outline::parse(document);
    assert_eq!(
        outline.closing_definitions().end,
        document.split_inclusive('\n').count()
    );
    check_sections(&outline);
    for heading in outline.headings().iter().take(8) {
        assert_eq!(
            outline.resolve(&format!("#{}", heading.anchor())),
            Ok(heading)
        );
        let by_text = outline.resolve(heading.text());
        assert!(
            heading.text().is_empty() || !matches!(by_text, Err(AddressError::NotFound { .. })),
            "{heading:?}"
        );
    }
    match outline.resolve(address) {
        Ok(heading) => assert!(outline.headings().contains(heading)),
        Err(AddressError::Ambiguous { matches, .. }) => {
            assert!(matches.len() > 1);
            for candidate in matches.iter().take(8) {
                assert_eq!(
                    outline
                        .resolve(&format!("#{}", candidate.anchor))
                        .map(|found| found.line()),
                    Ok(candidate.line)
                );
            }
        }
        Err(AddressError::NotFound { nearest, .. }) => {
            assert_eq!(nearest.is_empty(), outline.headings().is_empty());
            assert!(
                outline
                    .describe_new(address)
                    .ok()
                    .is_none_or(|new| address.trim().ends_with(new.title))
            );
        }
    }
});

/// Sections follow each other without a gap, and each lies within its parent.
fn check_sections(outline: &Outline) {
    let starts = outline
        .headings()
        .iter()
        .skip(1)
        .map(|next| next.lines().start)
        .chain([outline.closing_definitions().start]);
    for (heading, next) in outline.headings().iter().zip(starts) {
        assert!(
            !heading.lines().is_empty() && heading.lines().end <= next,
            "{heading:?}"
        );
        assert_eq!(heading.section(Extent::WithoutChildren).end, next);
        if let Some(parent) = outline.parent(heading) {
            assert!(parent.level() < heading.level());
            assert!(parent.line() < heading.line() && heading.end_line() <= parent.end_line());
        }
    }
}
