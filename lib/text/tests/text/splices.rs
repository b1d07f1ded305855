//! Generated documents in each encoding and line ending. The expected bytes are built apart from
//! the code under test.

use devkit_text::{Splice, Text};
use encoding_rs::{
    EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1251, WINDOWS_1252,
};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// A way to save a file: its encoding, what it starts with, and a sentence that gives the encoding
/// away.
struct Form(&'static Encoding, &'static [u8], &'static str);

const UNICODE: &str = "Größe 日本語 😀 and \u{fffd} too";
static FORMS: [Form; 9] = [
    Form(UTF_8, b"", UNICODE),
    Form(UTF_8, b"\xEF\xBB\xBF", UNICODE),
    Form(UTF_16LE, b"\xFF\xFE", UNICODE),
    Form(UTF_16BE, b"\xFE\xFF", UNICODE),
    Form(
        WINDOWS_1252,
        b"",
        "Le cœur déçu mais l'âme plutôt naïve, Louÿs rêva d'être à Noël",
    ),
    Form(
        WINDOWS_1251,
        b"",
        "Съешь же ещё этих мягких французских булок да выпей чаю",
    ),
    Form(
        SHIFT_JIS,
        b"",
        "これは日本語で書かれた文章です。表示とソフトの機能を確認します。",
    ),
    Form(
        GBK,
        b"",
        "这是一个用简体中文写的句子，我们用它来检查文件的编码是否正确。",
    ),
    Form(
        EUC_KR,
        b"",
        "이 문장은 한국어로 작성되었으며 파일의 인코딩을 확인하는 데 사용합니다.",
    ),
];
const ENDINGS: [&[&str]; 4] = [&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n"]];

impl Form {
    fn bytes(&self, text: &str) -> Vec<u8> {
        match self.0.name() {
            "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => self.0.encode(text).0.into_owned(),
        }
    }

    fn file(&self, body: &str) -> Vec<u8> {
        [self.1, &self.bytes(self.2), &self.bytes(body)].concat()
    }

    /// Text as its pieces: words of the sentence, ASCII and line ends.
    fn pieces(&self, endings: &[&'static str]) -> impl Strategy<Value = Vec<&'static str>> + use<> {
        let words = self
            .2
            .split_inclusive(' ')
            .filter(|word| !word.contains('\u{fffd}'));
        vec(
            select(
                words
                    .chain(["a", " ", "# "])
                    .chain(endings.repeat(6 / endings.len()))
                    .collect::<Vec<_>>(),
            ),
            0..16,
        )
    }
}

fn shown(pieces: &[&str]) -> String {
    pieces.concat().replace("\r\n", "\n").replace('\r', "\n")
}

/// Checks each form and ending with a body that starts with a line end, two cuts into it, and some
/// new text.
fn for_all(check: impl Fn(&Form, &[&str], &[&str], (usize, usize), &str, &Text)) {
    for (form, endings) in FORMS
        .iter()
        .flat_map(|form| ENDINGS.map(|endings| (form, endings)))
    {
        let config = Config {
            cases: 96,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let inputs = (
            form.pieces(endings),
            any::<[Index; 2]>(),
            form.pieces(&["\n"]),
        );
        let outcome = TestRunner::new(config).run(&inputs, |(body, cuts, new)| {
            let body = [&endings[..1], &body].concat();
            let [a, b] = cuts.map(|cut| 1 + cut.index(body.len()));
            let text = Text::decode(form.file(&body.concat())).unwrap();
            assert_eq!(text.charset().encoding(), form.0);
            assert!(
                text.as_str()
                    .ends_with(&(form.2.to_owned() + &shown(&body)))
            );
            check(
                form,
                endings,
                &body,
                (a.min(b), a.max(b)),
                &new.concat(),
                &text,
            );
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{} {endings:?}: {failure}", form.0.name()));
    }
}

fn encoded(text: &Text, splices: &[Splice]) -> Vec<u8> {
    text.spliced(splices).unwrap().into_bytes()
}

fn offset(text: &Text, body: &[&str], cut: usize) -> usize {
    text.as_str().len() - shown(&body[cut..]).len()
}

#[test]
fn a_splice_changes_no_byte_outside_its_target() {
    for_all(|form, endings, body, (from, to), new, text| {
        let bytes = encoded(
            text,
            &[Splice::new(
                offset(text, body, from)..offset(text, body, to),
                new,
            )],
        );
        let rest = bytes
            .strip_prefix(&*form.file(&body[..from].concat()))
            .unwrap();
        let middle = rest
            .strip_suffix(&*form.bytes(&body[to..].concat()))
            .unwrap();
        match endings {
            [ending] => assert_eq!(middle, form.bytes(&new.replace('\n', ending))),
            _ => assert_eq!(
                form.0
                    .decode_without_bom_handling(middle)
                    .0
                    .replace("\r\n", "\n"),
                new
            ),
        }
    });
}

#[test]
fn several_splices_leave_the_bytes_between_them() {
    for_all(|form, _, body, (from, to), _, text| {
        let splices = [from, to]
            .map(|cut| offset(text, body, cut))
            .map(|at| Splice::new(at..at, "|"));
        let expected = [&body[..from], &["|"], &body[from..to], &["|"], &body[to..]].concat();
        assert_eq!(encoded(text, &splices), form.file(&expected.concat()));
    });
}

#[test]
fn replacing_text_with_itself_changes_nothing() {
    for_all(|_, _, body, (from, to), _, text| {
        for range in [
            offset(text, body, from)..offset(text, body, to),
            0..text.as_str().len(),
        ] {
            let same = Splice::new(range.clone(), &text.as_str()[range]);
            assert_eq!(encoded(text, &[same]), text.as_bytes());
        }
    });
}

#[test]
fn new_lines_end_like_the_line_that_they_replace_or_follow() {
    for (file, lines, new, expected) in [
        ("a\nb\r\nc\n", 1..2, &["x", "y"][..], "a\nx\r\ny\r\nc\n"),
        ("a\r\nb\nc\r\n", 1..1, &["x"], "a\r\nx\r\nb\nc\r\n"),
        ("a\r\nb\n", 0..0, &["x"], "x\r\na\r\nb\n"),
        ("a\r\nb", 2..2, &["x"], "a\r\nb\r\nx"),
        ("a\r\nb", 1..2, &[], "a"),
        ("a\rb\r", 1..2, &["x", "y"], "a\rx\ry\r"),
        ("a\rb\nc\n", 1..2, &["x"], "a\rb\nx\n"),
        ("\u{feff}", 0..0, &["x"], "\u{feff}x\n"),
    ] {
        let text = Text::decode(file.into()).unwrap();
        assert_eq!(
            String::from_utf8(encoded(&text, &[text.replace_lines(lines, new)])).unwrap(),
            expected
        );
    }
}
