use devkit_proto::files::v1::{CreateRequest, EditRequest, LineRange};

use crate::fixture::{Fixture, SAVERS, assert_says, ok};

fn lines(start: u64, end: u64, content: &str) -> EditRequest {
    let lines = Some(LineRange {
        start,
        end: Some(end),
    });
    EditRequest {
        path: "f".into(),
        content: content.into(),
        lines,
        ..Default::default()
    }
}

fn text(old: &str, content: &str) -> EditRequest {
    EditRequest {
        path: "f".into(),
        content: content.into(),
        old_text: Some(old.into()),
        ..Default::default()
    }
}

#[track_caller]
fn check(before: &str, request: EditRequest, after: &str) {
    let root = Fixture::new(&[]);
    for save in SAVERS {
        root.write("f", save(before));
        ok(root.files().edit(request.clone()));
        assert_eq!(root.bytes("f"), save(after));
    }
}

#[test]
fn new_lines_take_the_files_encoding_and_line_ends() {
    check("a\nb\n", lines(1, 2, "é\r\ny\n"), "a\né\ny\n");
    check("a\nb\n", lines(0, 0, "\n"), "\na\nb\n");
    check("a\nb", lines(7, 7, "c\n"), "a\nb\nc");
    check("a\nb\nc", lines(2, 3, ""), "a\nb");
    check("a\nb\nc\n", text("a\r\nb", "x\ny\nz"), "x\ny\nz\nc\n");
}

#[test]
fn repeated_text_is_refused_with_its_lines() {
    let root = Fixture::new(&[("f", "k\nx\nx\nx\n")]);
    assert_eq!(
        root.refusal(root.files().edit(text("x\nx", ""))),
        "old_text occurs more than once in f, at lines 2, 3 (counting from 1); add surrounding \
         text to it, or give a line_range such as 1:3"
    );
}

#[test]
fn absent_text_is_refused_with_the_line_that_differs() {
    let root = Fixture::new(&[("f", "// top\nfn compute_total() {\n\tlet x = 1;\n}\n")]);
    let advice = |request| root.refusal(root.files().edit(request));
    assert_says(
        &advice(text("fn compute_total() {\n  let x = 1;", "")),
        "line 3 (counting from 1), so copy from that:\n\tlet x = 1;",
    );
    assert_says(
        &advice(text("fn compute_totals()", "")),
        "line 2 (counting from 1)",
    );
    assert_says(
        &advice(EditRequest {
            old_text: Some("let x".into()),
            ..lines(0, 1, "")
        }),
        "it is at line 3",
    );
}

#[test]
fn a_dry_run_gives_the_patch_that_makes_the_edit() {
    let root = Fixture::new(&[("f", "a\r\nb\r\n")]);
    let response = ok(root.files().edit(EditRequest {
        dry_run: true,
        ..text("b", "c")
    }));
    assert_eq!(
        (response.change, root.text("f")),
        (None, "a\r\nb\r\n".into())
    );
    root.patch(&response.preview.unwrap().text);
    assert_eq!(root.text("f"), "a\r\nc\r\n");
}

#[test]
fn text_that_the_encoding_lacks_is_refused() {
    let root = Fixture::new(&[]);
    root.write("f", b"Gr\xfc\xdfe\n");
    assert_says(&root.refusal(root.files().edit(lines(0, 0, "☃"))), "U+2603");
}

#[test]
fn a_dangling_link_counts_as_existing() {
    let root = Fixture::new(&[]);
    std::os::unix::fs::symlink("elsewhere", root.path("f")).unwrap();
    assert_says(
        &root.refusal(root.files().create(CreateRequest {
            path: "f".into(),
            content: "x".into(),
            force: false,
        })),
        "exists",
    );
}
