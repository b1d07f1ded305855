//! The input is four texts with a NUL between them: what comes before an edit, what it replaces,
//! its new text, and what comes after it.

#![no_main]

use devkit_guards::{Addressing, Setting, Write, check};
use devkit_markdown_core::Document;
use devkit_text::{Splice, Text};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input).replace(['\r', '\u{feff}'], "");
    let [before, old, new, after] = input.split('\0').collect::<Vec<_>>()[..] else {
        return;
    };
    let splices = [Splice::new(before.len()..before.len() + old.len(), new)];
    let file = Document::new(Text::from_utf8([before, old, after].concat()).unwrap());
    let edited = Document::new(file.text.spliced(&splices).unwrap());
    let write = Write {
        old: &file,
        new: &edited,
        splices: &splices,
        addressing: Addressing::ByContent,
    };
    let outcome = check(
        write,
        Setting {
            is_markdown: true,
            reply_bytes: 100,
        },
    );
    assert!(old != new || outcome.is_ok());
});
