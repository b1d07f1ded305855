//! The test runs itself again in a private mount namespace, where the temporary folder is a small
//! disk.

#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Command;

use devkit_proto::files::v1::{SubstituteRequest, UndoRequest};

use crate::fixture::{Fixture, RUNTIME, assert_says, ok};

const INNER: &str = "INNER_RUN";
const PAGE_BYTES: u64 = 4096;

#[allow(
    clippy::explicit_write,
    reason = "the harness would hide what `eprintln!` prints"
)]
fn run_on_small_disk() {
    let disk = tempfile::tempdir().unwrap();
    let private = || {
        let mut command = Command::new("unshare");
        command.args([
            "-Urm",
            "sh",
            "-c",
            r#"mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$@""#,
            "sh",
        ]);
        command.env("TMPDIR", disk.path()).env(INNER, "1");
        command
    };
    let program = std::env::current_exe().unwrap();
    let test = std::thread::current();
    if !private()
        .arg("true")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        let cause = "this user may not mount with unshare";
        assert!(std::env::var_os("DEVKIT_TEST_NO_SKIP").is_none(), "{cause}");
        return writeln!(
            std::io::stderr(),
            "skipped {}: {cause}",
            test.name().unwrap()
        )
        .unwrap();
    }
    let output = private()
        .arg(program)
        .args(["--exact", test.name().unwrap()])
        .output()
        .unwrap();
    assert_says(&String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
}

#[test]
fn a_sed_that_fills_the_disk_halfway_changes_no_file() {
    if std::env::var_os(INNER).is_none() {
        return run_on_small_disk();
    }
    let paths = ["a", "d/b", "d/c", "e"];
    let old = "old\n".repeat(2000);
    let root = Fixture::new(&paths.map(|path| (path, &*old)));
    let pattern = "old".into();
    let replacement = "newer".into();
    let pathspec = "**".into();
    let request = SubstituteRequest {
        pattern,
        replacement,
        pathspec,
        ..Default::default()
    };
    let before = root.tree();
    let filler = tempfile::tempfile().unwrap();
    std::io::copy(&mut std::io::repeat(1), &mut &filler).unwrap_err();

    // Each attempt has a page more, so the disk runs out within every file in turn.
    let mut messages = Vec::new();
    while let Err(status) = RUNTIME.block_on(root.files().substitute(request.clone())) {
        assert_says(
            status.message(),
            "No space left on device (os error 28); nothing was changed",
        );
        assert_eq!(root.tree(), before, "{}", status.message());
        messages.push(status.message().to_owned());
        filler
            .set_len(filler.metadata().unwrap().len() - PAGE_BYTES)
            .unwrap();
    }
    for path in paths {
        assert_says(&messages.join("\n"), &format!("cannot write {path}:"));
        assert_eq!(root.text(path), "newer\n".repeat(2000));
    }
    drop(filler);
    ok(root.files().undo(UndoRequest::default()));
    assert_eq!(root.tree(), before);
}
