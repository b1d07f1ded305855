use devkit_proto::files::v1::{LineRange, ReadRequest, ReadResponse};

use crate::fixture::{Fixture, SAVERS, assert_says, ok};

fn request(start: u64, end: Option<u64>) -> ReadRequest {
    ReadRequest {
        path: "f".into(),
        lines: Some(LineRange { start, end }),
        numbered: false,
    }
}

#[test]
fn only_a_range_that_runs_past_the_end_has_the_last_terminator() {
    let root = Fixture::new(&[]);
    for save in SAVERS {
        root.write("f", save("a\n\né\n"));
        let text = |start, end| ok(root.files().read(request(start, end))).text;
        assert_eq!(
            [text(0, None), text(0, Some(3)), text(2, Some(4))],
            ["a\n\né\n", "a\n\né", "é\n"]
        );
        assert_eq!(
            [text(0, Some(2)), text(1, Some(1)), text(2, Some(1))],
            ["a\n", "", ""]
        );
    }
}

#[test]
fn a_start_past_the_end_gives_the_number_of_lines() {
    for content in ["a\nb\n", "a\nb"] {
        let root = Fixture::new(&[("f", content)]);
        for start in [2, 3, u64::MAX] {
            let expected = ReadResponse {
                total_lines: Some(2),
                ..Default::default()
            };
            assert_eq!(ok(root.files().read(request(start, None))), expected);
        }
    }
}

#[test]
fn numbered_pages_add_up_to_the_file() {
    let root = Fixture::terse(&[("f", &"é\n".repeat(1000))]);
    let mut lines = Vec::new();
    let mut next = Some(0);
    while let Some(start) = next {
        let page = ok(root.files().read(ReadRequest {
            numbered: true,
            ..request(start, Some(1000))
        }));
        assert!(page.text.len() <= 1024);
        lines.extend(page.text.split('\n').map(str::to_owned));
        next = page.next_start;
    }
    assert_eq!(
        lines,
        (1..=1000)
            .map(|number| format!("{number}:é"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn a_line_longer_than_a_reply_is_cut_and_the_rest_of_it_skipped() {
    let root = Fixture::terse(&[]);
    for (len, save) in [342, 1 << 20]
        .into_iter()
        .flat_map(|len| [(len, SAVERS[0]), (len, SAVERS[4])])
    {
        root.write("f", save(&format!("first\n{}\nlast\n", "☃".repeat(len))));
        let page = |start, end| ok(root.files().read(request(start, end)));
        assert_eq!(
            page(0, None),
            ReadResponse {
                text: "first".into(),
                next_start: Some(1),
                ..Default::default()
            }
        );
        let cut = ReadResponse {
            text: "☃".repeat(341),
            line_cut: true,
            ..Default::default()
        };
        assert_eq!(page(1, Some(2)), cut);
        assert_eq!(
            page(1, None),
            ReadResponse {
                next_start: Some(2),
                ..cut
            }
        );
        assert_eq!(page(2, None).text, "last\n");
    }
}

#[test]
fn a_nul_far_into_a_file_is_still_named() {
    let root = Fixture::new(&[("f", &format!("{}\0", "line\n".repeat(1 << 20)))]);
    assert_says(
        &root.refusal(root.files().read(request(1 << 20, None))),
        "f is binary",
    );
}

#[test]
fn a_guessed_encoding_is_named() {
    let root = Fixture::new(&[]);
    root.write("f", b"Gr\xfc\xdfe aus M\xfcnchen\n");
    let page = ok(root.files().read(request(0, None)));
    assert_eq!(
        (&*page.text, page.guessed_encoding()),
        ("Grüße aus München\n", "windows-1252")
    );
}
