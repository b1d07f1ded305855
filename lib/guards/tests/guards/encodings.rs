//! Whatever a file's bytes are, and however they are read, a write changes only its target or is
//! refused.

use std::cell::Cell;

use devkit_guards::{Addressing, Slip, Write, check};
use devkit_markdown_core::Document;
use devkit_text::{Splice, Text};
use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, Encoding, GBK, KOI8_R, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252,
};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::{SETTING, slip_of};

const SAMPLES: [(&Encoding, &str); 9] = [
    (UTF_8, "voilà Größe 日本語 … à"),
    (WINDOWS_1252, "Le cœur déçu rêva d'être à\u{a0}"),
    (WINDOWS_1251, "Съешь же ещё этих мягких булок"),
    (KOI8_R, "Съешь же ещё этих мягких булок"),
    (SHIFT_JIS, "髙橋の設定を表示する。ソースの機能、ああ"),
    (EUC_JP, "設定を表示する。ソースの機能"),
    (GBK, "这是一个用简体中文写的句子"),
    (BIG5, "這是一個用繁體中文寫的句子許功蓋"),
    (EUC_KR, "이 문장은 한국어로 작성되었습니다"),
];
const TARGET: &str = "\nx = OLD;\n";

#[test]
fn a_write_changes_only_its_target_or_is_refused() {
    let config = Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    // Each line is the sample, perhaps cut within a character, and perhaps with a stray byte after
    // it.
    let lines = vec((any::<Index>(), 0..8_u8, 0x80..=0xFF_u8), 1..12);
    let inputs = (
        select(&SAMPLES[..]),
        lines,
        any::<Index>(),
        select(&["NEW", "", "né", "表"][..]),
    );
    let made = Cell::new(0);
    let refused = Cell::new(0);
    let outcome =
        TestRunner::new(config).run(&inputs, |((encoding, sample), lines, place, new)| {
            let whole = encoding.encode(sample).0;
            let mut pieces: Vec<_> = lines
                .iter()
                .map(|&(cut, damage, stray)| match damage {
                    0 => [&whole[..cut.index(whole.len())], b"\n"].concat(),
                    1 => [&whole[..], &[stray], b"\n"].concat(),
                    _ => [&whole[..], b"\n"].concat(),
                })
                .collect();
            let place = place.index(pieces.len() + 1);
            pieces.insert(place, TARGET.into());
            let old = Document::new(Text::decode(pieces.concat()).unwrap());

            let start = old.text.as_str().find("OLD").unwrap();
            let splices = [Splice::new(start..start + 3, new)];
            let written = old
                .text
                .spliced(&splices)
                .ok()
                .map(Document::new)
                .filter(|new| {
                    check(
                        Write {
                            old: &old,
                            new,
                            splices: &splices,
                            addressing: Addressing::ByContent,
                        },
                        SETTING,
                    )
                    .is_ok()
                });
            let Some(written) = written else {
                refused.update(|count| count + 1);
                return Ok(());
            };
            made.update(|count| count + 1);
            let charset = old.text.charset();
            assert!(new.is_ascii() || !charset.is_single_byte_guess());
            pieces[place] = charset
                .encoding()
                .encode(&TARGET.replace("OLD", new))
                .0
                .into();
            assert_eq!(written.text.as_bytes(), pieces.concat());
            Ok(())
        });
    outcome.unwrap();
    assert!(
        made.get() > 1000 && refused.get() > 500,
        "{made:?} made, {refused:?} refused"
    );
}

#[test]
fn a_character_that_a_single_byte_guess_has_cut_in_two_stays_whole() {
    // The last byte of the "à" reads as a no-break space, which is what `\s+$` matches.
    let text = Text::decode(["# voilà\n".as_bytes(), b"# don\x92t\n"].concat()).unwrap();
    let end = text.as_str().find('\n').unwrap();
    let last = text.as_str().floor_char_boundary(end - 1)..end;
    assert!(matches!(
        slip_of(text, Splice::new(last, ""), Addressing::ByContent),
        Some(Slip::GuessedEncoding { .. })
    ));
}
