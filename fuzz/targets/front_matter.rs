//! The input's lines are a key, its new value as JSON or as text, and then a document. No value
//! removes the key.

#![no_main]

use devkit_markdown_core::front_matter::{Block, Changes, Values};
use devkit_markdown_core::{Error, Page};
use devkit_outline::Format;
use devkit_text::{Splice, Text};
use serde_json::Value;

/// The key gets its value, while the other keys and the body stay as they are.
fn check(page: &Page, key: &str, value: Option<Value>) {
    let text = &page.text;
    let Ok(before) = Block::read(text.as_str()) else {
        return;
    };
    let mut wanted = before
        .as_ref()
        .map(|block| block.values.clone())
        .unwrap_or_default();
    let changes = match value {
        Some(value) => {
            wanted.insert(key.into(), value.clone());
            Changes::new(Values::from_iter([(key.into(), value)]), Vec::new())
        }
        None => {
            wanted.shift_remove(key);
            Changes::new(Values::new(), vec![key.into()])
        }
    };
    let body = &text.as_str()[before.as_ref().map_or(0, |block| block.place.end())..];
    let splices = match changes.unwrap().plan(page) {
        Ok((_, edit)) => edit.splices,
        Err(Error::Argument(_) | Error::Unencodable { .. }) => return,
        Err(Error::UneditableFrontMatter)
            if before
                .as_ref()
                .is_some_and(|parsed| is_exotic(text, parsed)) =>
        {
            return;
        }
        Err(error) => panic!("{error:?} for {key:?} in {:?}", text.as_str()),
    };
    let result = Splice::apply(text.as_str(), &splices);
    let after = Block::read(&result).unwrap();
    assert_eq!(
        &result[after.as_ref().map_or(0, |block| block.place.end())..],
        body
    );
    assert_eq!(after.map(|block| block.values).unwrap_or_default(), wanted);
}

/// Whether a quoted or bracketed value goes on at the keys' own indent, where it can pass for an
/// entry.
fn has_unindented_continuation(source: &str) -> bool {
    let starts = source.match_indices('\n').map(|(end, _)| end + 1);
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let least = source
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
        .map(indent)
        .min();
    starts
        .filter(|&at| Some(indent(&source[at..])) == least)
        .any(|at| Block::read(&format!("---\n{}---\n", &source[..at])).is_err())
}

/// Whether YAML is anything but an ordinary block mapping, and so may be refused.
fn is_exotic(text: &Text, block: &Block) -> bool {
    let source = &text.as_str()[block.place.content()];
    let mut lines = source
        .lines()
        .map(str::trim_start)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_special = |line: &str| {
        ["?", "{", "!", "&", "%", "---", "..."]
            .iter()
            .any(|start| line.starts_with(start))
    };
    block.place.format() == Format::Yaml
        && (source.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}', '\u{feff}'])
            || (source.contains('&') && source.contains('*'))
            || (block.values.is_empty() && lines.clone().next().is_some())
            || lines.any(is_special)
            || has_unindented_continuation(source))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let [key, value, document] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return;
    };
    let page = Page::from_text("f.md", document);
    let value =
        (!value.is_empty()).then(|| serde_json::from_str(value).unwrap_or_else(|_| value.into()));
    if value.as_ref().is_none_or(|value| fits_request(value, 1)) {
        check(&page, key, value);
    }
});

/// A request holds only signed integers, and is not nested without end.
fn fits_request(value: &Value, depth: usize) -> bool {
    match value {
        Value::Number(number) => number.is_i64() || number.is_f64(),
        Value::Array(items) => depth < 20 && items.iter().all(|item| fits_request(item, depth + 1)),
        Value::Object(entries) => {
            depth < 20 && entries.values().all(|value| fits_request(value, depth + 1))
        }
        _ => true,
    }
}
