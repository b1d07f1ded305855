//! Each guard, on strings: what it refuses, and the near cases that it must let through.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod content;
mod encodings;
mod markdown;

use devkit_guards::{Addressing, Setting, Slip, Write, check};
use devkit_markdown_core::Document;
use devkit_text::{Splice, Text};

const SETTING: Setting = Setting {
    is_markdown: true,
    reply_bytes: 1000,
};

fn slip_of(text: Text, splice: Splice, addressing: Addressing) -> Option<Slip> {
    let splices = [splice];
    let new = Document::new(text.spliced(&splices).unwrap());
    check(
        Write {
            old: &Document::new(text),
            new: &new,
            splices: &splices,
            addressing,
        },
        SETTING,
    )
    .err()
}

/// The slip in replacing the first `old` in a file with `new`.
fn edit(file: &str, old: &str, new: &str) -> Option<Slip> {
    let start = file.find(old).unwrap();
    slip_of(
        Text::decode(file.into()).unwrap(),
        Splice::new(start..start + old.len(), new),
        Addressing::ByContent,
    )
}

fn rewrite(file: &str, new: &str) -> Option<Slip> {
    slip_of(
        Text::decode(file.into()).unwrap(),
        Splice::new(0..file.len(), new),
        Addressing::ByLineNumbers,
    )
}

fn create(content: &str) -> Option<Slip> {
    edit("", "", content)
}
