use std::io::{ErrorKind, Read};

use devkit_text::{EncodeError, Splice, Text, TextReader, legacy_encoding};
use encoding_rs::{ISO_8859_15, SHIFT_JIS};

const JAPANESE: &str = "// 設定を表示する。ソースの機能\n";

fn streamed(bytes: &[u8]) -> std::io::Result<String> {
    let (head, rest) = bytes.split_at(bytes.len().min(TextReader::<&[u8]>::HEAD_BYTES));
    let mut text = String::new();
    TextReader::new(head.to_vec(), rest, None)?
        .unwrap()
        .read_to_string(&mut text)?;
    Ok(text)
}

#[test]
fn one_rare_character_does_not_change_the_encoding() {
    // The first character has two spellings, and this is not the one that is written.
    let bytes = [
        &b"\xEE\xE0\n"[..],
        &SHIFT_JIS.encode(&JAPANESE.repeat(20)).0,
    ]
    .concat();
    let text = Text::decode(bytes).unwrap();
    assert_eq!(text.as_str(), "髙\n".to_owned() + &JAPANESE.repeat(20));
    assert_eq!(
        text.spliced(&[Splice::new(0..0, "x")]).unwrap_err(),
        EncodeError::Lossy {
            encoding: "Shift_JIS"
        }
    );
}

#[test]
fn a_given_encoding_stands_in_for_the_guess() {
    let text = Text::decode_with(b"5 \xA4".to_vec(), Some(ISO_8859_15)).unwrap();
    assert_eq!((text.as_str(), text.charset().guessed()), ("5 €", None));
}

#[test]
fn a_given_encoding_leaves_utf8_alone() {
    assert_eq!(
        Text::decode_with("5 €".into(), Some(ISO_8859_15))
            .unwrap()
            .as_str(),
        "5 €"
    );
}

#[test]
fn only_an_encoding_that_extends_ascii_can_be_given() {
    assert_eq!(legacy_encoding("SJIS"), Ok(SHIFT_JIS));
    assert!(legacy_encoding("utf-16").unwrap_err().contains("BOM"));
    assert!(legacy_encoding("klingon").unwrap_err().contains("label"));
}

#[test]
fn half_a_utf16_character_can_be_read_but_not_written() {
    let text = Text::decode(b"\xFE\xFF\0a\xDA".to_vec()).unwrap();
    assert_eq!((text.as_str(), text.is_lossy()), ("a\u{fffd}", true));
}

#[test]
fn a_large_file_is_streamed_as_a_small_one_is_decoded() {
    let text = JAPANESE.repeat(120_000);
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [Vec<u8>; 5] = [
        text.clone().into(),
        format!("\u{feff}{crlf}").into(),
        text.replace('\n', "\r").into(),
        utf16,
        SHIFT_JIS.encode(&crlf).0.into(),
    ];
    for (index, bytes) in forms.iter().enumerate() {
        assert!(streamed(bytes).unwrap() == text, "form {index}");
    }
}

#[test]
fn a_nul_far_into_a_stream_is_an_error() {
    let bytes = ["line\n".repeat(1 << 20), "\0".to_owned()].concat();
    assert_eq!(
        streamed(bytes.as_bytes()).unwrap_err().kind(),
        ErrorKind::InvalidData
    );
}

#[test]
fn a_stream_waits_for_the_first_byte_outside_ascii_to_choose_its_encoding() {
    let text = "plain\n".repeat(1 << 20) + &JAPANESE.repeat(20);
    assert!(streamed(&SHIFT_JIS.encode(&text).0).unwrap() == text);
    assert!(streamed(text.as_bytes()).unwrap() == text);
}
