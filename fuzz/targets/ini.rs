//! The input's lines are `section.key=value`, and then `config.ini`.

#![no_main]

#[allow(dead_code, reason = "what only the workspace reads")]
#[path = "../../lib/workspace/src/settings/ini.rs"]
mod syntax;

/// The parser finds its error type here.
mod error {
    pub(crate) use devkit_workspace::Error;
}

use devkit_text::Text;

use self::syntax::{Ini, is_same_key};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [setting, file] = input.splitn(2, |&byte| byte == b'\n').collect::<Vec<_>>()[..] else {
        return;
    };
    let Ok(setting) = str::from_utf8(setting) else {
        return;
    };
    let Some(((section, key), value)) = setting
        .split_once('=')
        .and_then(|(a, b)| Some((a.split_once('.')?, b)))
    else {
        return;
    };
    let Some(before) = Text::decode(file.to_vec()) else {
        return;
    };
    let Ok(splice) = Ini::set(&before, section, key, value) else {
        return;
    };
    let Ok(after) = before.spliced(&[splice]) else {
        return;
    };
    let old = Ini::parse(&before);
    let new = Ini::parse(&after);
    assert_eq!(
        new.get(section, key),
        Some(value.trim()),
        "{:?}",
        after.as_str()
    );

    let again = Ini::set(&after, section, key, value).unwrap();
    assert_eq!(
        after.spliced(&[again]).unwrap().as_bytes(),
        after.as_bytes()
    );

    let names: Vec<_> = before
        .as_str()
        .split(['[', ']', '=', '\n'])
        .map(str::trim)
        .take(16)
        .collect();
    for (other_section, other_key) in names.iter().flat_map(|a| names.iter().map(move |b| (a, b))) {
        if !(other_section.eq_ignore_ascii_case(section) && is_same_key(section, other_key, key)) {
            assert_eq!(
                new.get(other_section, other_key),
                old.get(other_section, other_key)
            );
        }
    }
    let comments = |text: &Text| {
        text.as_str()
            .lines()
            .filter(|line| line.starts_with(['#', ';']))
            .count()
    };
    assert_eq!(comments(&after), comments(&before));
});
