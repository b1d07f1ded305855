use std::time::{Duration, Instant};

use devkit_text::delta::{Delta, merge};
use proptest::collection::vec;
use proptest::prelude::{prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn merged(base: &str, one: &str, other: &str) -> Option<String> {
    merge(
        base.as_bytes(),
        one.as_bytes(),
        other.as_bytes(),
        deadline(),
    )
    .map(|bytes| String::from_utf8(bytes).unwrap())
}

/// A text in each way that it may be saved.
fn saved(text: &str) -> [Vec<u8>; 5] {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn a_merge_never_joins_two_lines() {
    assert_eq!(merged("a\nb\n", "a\nb", "a\nb\nc\n"), None);
}

#[test]
fn two_insertions_at_one_place_conflict_unless_they_are_the_same() {
    assert_eq!(merged("a\nb\n", "a\n1\nb\n", "a\n2\nb\n"), None);
    assert_eq!(
        merged("a\nb\n", "a\n1\nb\n", "a\n1\nb\n").unwrap(),
        "a\n1\nb\n"
    );
}

#[test]
fn a_delta_holds_only_the_lines_that_changed() {
    let old: String = (0..10_000)
        .map(|number| format!("line {number}\n"))
        .collect();
    let new = format!("first\n{}", old.replace("line 9000\n", ""));
    assert_eq!(
        Delta::between(old.as_bytes(), new.as_bytes(), deadline()).replaced(),
        b"line 9000\n"
    );
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_stored_delta_gives_any_old_bytes_back([old, new] in [(); 2].map(|()| vec(select(&b"ab\n\n\r\0\xFF\xFE"[..]), 0..30))) {
        let delta = Delta::decode(&Delta::between(&old, &new, deadline()).encode()).unwrap();
        prop_assert_eq!(delta.revert(&new), Some(old));
    }

    /// Each line is left alone, or else replaced, deleted or followed by another: by the first
    /// change or by the second.
    #[test]
    fn a_change_is_reverted_around_another_however_the_file_is_saved(fates in vec(0..16_usize, 1..25)) {
        let version = |changes: [bool; 2]| -> String {
            let line = |(number, fate): (usize, &usize)| match fate % 3 {
                _ if changes.get(fate / 3) != Some(&true) => format!("\u{a0a}{number}\n"),
                0 => format!("changed {number}\n"),
                1 => String::new(),
                _ => format!("\u{a0a}{number}\nadded {number}\n"),
            };
            format!("top\n{}", fates.iter().enumerate().map(line).collect::<String>())
        };
        let [old, new, current, wanted] = [[false, false], [true, false], [true, true], [false, true]].map(|changes| saved(&version(changes)));
        let touch = |pair: &[usize]| pair.iter().all(|fate| *fate < 6) && pair[0] / 3 != pair[1] / 3;
        let are_apart = !fates.windows(2).any(touch);
        for way in 0..5 {
            let merged = merge(&new[way], &old[way], &current[way], deadline());
            let by_context = Delta::between(&old[way], &new[way], deadline()).revert_by_context(&current[way]);
            if are_apart {
                prop_assert_eq!(merged.as_ref(), Some(&wanted[way]));
                prop_assert!(by_context.is_none_or(|bytes| bytes == wanted[way]));
            }
        }
    }
}
