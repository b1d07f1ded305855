//! Full disks, mounts and users. Each test runs itself again in a process that has what it needs.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use devkit_workspace::{Error, Root, Settings};

use crate::sandbox::{Sandbox, Tools, assert_refused, is_superuser, skip, this_test};

const NOBODY: u32 = 65534;
const INNER: &str = "INNER_RUN";

fn assert_passes(command: &mut Command) {
    let output = this_test(command).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

/// Says whether this is the run in a private mount namespace, where all that a test mounts ends
/// with it.
fn may_mount() -> bool {
    if std::env::var_os(INNER).is_some() {
        return true;
    }
    let private = || {
        let mut command = Command::new("unshare");
        command.args([
            "-Urm",
            "sh",
            "-c",
            r#"mount -t tmpfs none /dev/shm && exec "$@""#,
            "sh",
        ]);
        command
    };
    if private()
        .arg("true")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        assert_passes(
            private()
                .arg(std::env::current_exe().unwrap())
                .env(INNER, "1"),
        );
    } else {
        assert!(
            std::env::var_os("DEVKIT_TEST_NO_SKIP").is_none(),
            "this user may not mount with unshare"
        );
        skip("this user may not mount with unshare");
    }
    false
}

fn mount(sandbox: &Sandbox, arguments: &[&str], at: &str) {
    let status = Command::new("mount")
        .current_dir(&sandbox.root)
        .args(arguments)
        .arg(sandbox.at(at))
        .status();
    assert!(status.unwrap().success());
}

/// The link reaches this program even where the user could not follow its path.
fn as_nobody() -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.uid(NOBODY).gid(NOBODY).current_dir("/");
    command
}

fn cause<T: std::fmt::Debug>(outcome: Result<T, Error>) -> ErrorKind {
    match outcome {
        Err(Error::Write { source, .. }) => source.kind(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_call_that_runs_out_of_space_changes_nothing() {
    if !may_mount() {
        return;
    }
    let sandbox = Sandbox::with(&[]);
    mount(&sandbox, &["-t", "tmpfs", "-o", "size=512k", "none"], "");
    ["a", "d/b", "linked"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "old\n".repeat(2000)));
    fs::hard_link(sandbox.at("linked"), sandbox.at("twin")).unwrap();
    let workspace = sandbox.enter();
    let more = "new\n".repeat(3000);
    let calls: [&dyn Fn() -> Result<u64, Error>; 5] = [
        &|| workspace.append(&["a", "linked", "d/b"], &more),
        &|| workspace.undo(None).map(|entry| entry.number),
        &|| workspace.create("x/y", &more),
        &|| workspace.mv("x", "z"),
        &|| workspace.rm("z"),
    ];
    // Each call is given a page more at a time, so it meets the end of the disk at every point.
    for (index, call) in calls.into_iter().enumerate() {
        let before = sandbox.tree();
        let filler = tempfile::tempfile_in(&sandbox.root).unwrap();
        std::io::copy(&mut std::io::repeat(1), &mut &filler).unwrap_err();
        let mut failures = 0;
        while let outcome @ Err(_) = call() {
            assert_eq!(cause(outcome), ErrorKind::StorageFull);
            assert_eq!(sandbox.tree(), before, "call {index} with {failures} pages");
            filler
                .set_len(filler.metadata().unwrap().len() - 4096)
                .unwrap();
            failures += 1;
        }
        assert!(failures > 0 && sandbox.tree() != before, "call {index}");
    }
    assert_eq!(
        (workspace.numbers(), sandbox.text("twin")),
        (vec![4, 3, 2], "old\n".repeat(2000))
    );
}

#[test]
fn a_read_only_mount_can_be_read_and_refuses_writes() {
    if !may_mount() {
        return;
    }
    for has_journal in [false, true] {
        let sandbox = Sandbox::with(&["a"]);
        if has_journal {
            sandbox.enter().create("b", "").unwrap();
        }
        mount(&sandbox, &["--bind", "-o", "ro", "."], "");
        let workspace = sandbox.enter();
        assert_eq!(workspace.cat("a").unwrap(), "a\n");
        let outcomes = [
            workspace.append(&["a"], "+"),
            workspace.create("c", ""),
            workspace.rm("a"),
            workspace.mv("a", "c"),
        ];
        assert_eq!(outcomes.map(cause), [ErrorKind::ReadOnlyFilesystem; 4]);
        assert!(!has_journal || cause(workspace.undo(None)) == ErrorKind::ReadOnlyFilesystem);
    }
}

#[test]
fn a_read_only_mount_inside_the_root_takes_the_whole_change_back() {
    if !may_mount() {
        return;
    }
    let sandbox = Sandbox::with(&["a", "frozen/b"]);
    mount(&sandbox, &["--bind", "-o", "ro", "frozen"], "frozen");
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    let outcome = workspace.change(|transaction| {
        crate::sandbox::stage_append(&workspace, transaction, "a", "+")?;
        transaction
            .remove(&workspace.resolve("frozen/b")?, false)
            .map(drop)
    });
    assert_eq!(
        (cause(outcome), sandbox.tree()),
        (ErrorKind::ReadOnlyFilesystem, before)
    );
    assert_eq!(workspace.append(&["a"], "+").unwrap(), 1);
}

#[test]
fn changes_on_other_mounts_are_made_and_undone() {
    if !may_mount() {
        return;
    }
    for how in [&["-t", "tmpfs", "none"][..], &["--bind", "../elsewhere"]] {
        let sandbox = Sandbox::with(&[
            "a",
            "bound",
            "e/",
            "top/far/",
            "../elsewhere/",
            "../original",
        ]);
        mount(&sandbox, how, "top/far");
        mount(&sandbox, &["--bind", "../original"], "bound");
        ["top/far/b", "top/far/d/c"]
            .into_iter()
            .for_each(|path| sandbox.save(path, path));
        sandbox.link("top/far/d/link", "c");
        sandbox.chmod("top/far/d/c", 0o751);
        let workspace = sandbox.enter();
        let before = sandbox.tree();

        assert_refused!(workspace.rm("top"), Error::Refused(_), how);
        assert_refused!(workspace.mv("e", "top/far/e"), Error::Refused(_), how);
        assert_eq!(sandbox.tree(), before);
        workspace.append(&["a", "bound", "top/far/b"], "+").unwrap();
        workspace.mv("a", "top/far/new/a").unwrap();
        workspace.rm("top/far/d").unwrap();
        assert_eq!(
            sandbox.paths(),
            [
                "bound",
                "e",
                "top",
                "top/far",
                "top/far/b",
                "top/far/new",
                "top/far/new/a"
            ]
        );
        assert_eq!(
            [sandbox.text("../original"), sandbox.text("top/far/new/a")],
            ["../original\n+", "a\n+"]
        );
        (0..3).for_each(|_| drop(sandbox.enter().undo(None).unwrap()));
        assert_eq!(sandbox.tree(), before);
    }
}

#[test]
fn an_ordinary_user_meets_permissions() {
    if is_superuser() {
        return assert_passes(&mut as_nobody());
    }
    let sandbox = Sandbox::with(&[
        "a",
        "unreadable",
        "fixed/b",
        "closed/c",
        "dropbox/d",
        "tree/fixed/e",
    ]);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    let inode = sandbox.stat("fixed/b").ino();
    let modes = [
        ("unreadable", 0o200),
        ("fixed", 0o555),
        ("closed", 0),
        ("dropbox", 0o300),
        ("tree/fixed", 0o555),
    ];
    let original = modes.map(|(path, _)| (path, sandbox.stat(path).mode()));
    modes
        .into_iter()
        .for_each(|(path, mode)| sandbox.chmod(path, mode));

    assert_refused!(workspace.cat("unreadable"), Error::Unreadable { .. });
    assert_refused!(workspace.cat("closed/c"), Error::Unreadable { .. });
    assert_refused!(workspace.rm("closed"), Error::Unreadable { .. });
    let outcomes = [
        workspace.create("fixed/new", ""),
        workspace.rm("fixed/b"),
        workspace.mv("a", "fixed/a"),
    ];
    assert_eq!(outcomes.map(cause), [ErrorKind::PermissionDenied; 3]);
    workspace
        .append(&["a", "fixed/b", "dropbox/d"], "+")
        .unwrap();
    assert_eq!(
        (sandbox.text("fixed/b"), sandbox.stat("fixed/b").ino()),
        ("fixed/b\n+".into(), inode)
    );
    workspace.rm("tree").unwrap();
    (0..2).for_each(|_| drop(workspace.undo(None).unwrap()));
    original
        .into_iter()
        .for_each(|(path, mode)| sandbox.chmod(path, mode));
    assert_eq!(sandbox.tree(), before);

    sandbox.chmod("tree/fixed", 0o555);
    workspace
        .change(|transaction| {
            transaction
                .remove(&workspace.resolve("tree")?, true)
                .map(drop)
        })
        .unwrap();
    assert!(sandbox.tree_of(".nixdevkit/state/trash").is_empty());
}

#[test]
fn another_users_file_keeps_its_owner() {
    if let Some(root) = std::env::var_os(INNER) {
        let workspace = Root::open(Some(root.as_ref()), &Settings::default())
            .unwrap()
            .enter()
            .unwrap();
        assert_refused!(workspace.append(&["private"], "+"), Error::NotWritable(_));
        workspace.append(&["shared"], "+").unwrap();
        workspace
            .undo(Some(workspace.append(&["shared"], "+").unwrap()))
            .unwrap();
        return;
    }
    if !is_superuser() {
        return skip("only the superuser can act as two users");
    }
    let sandbox = Sandbox::with(&["shared", "private"]);
    for (path, mode) in [
        ("..", 0o755),
        ("", 0o1777),
        ("shared", 0o666),
        ("private", 0o644),
    ] {
        sandbox.chmod(path, mode);
    }
    assert_passes(as_nobody().env(INNER, &sandbox.root));
    assert_eq!(
        (sandbox.text("shared"), sandbox.stat("shared").uid()),
        ("shared\n+".into(), 0)
    );
    assert_eq!(sandbox.paths(), ["private", "shared"]);
}

#[test]
fn a_write_by_the_superuser_does_not_lock_the_owner_out() {
    if let Some(root) = std::env::var_os(INNER) {
        let workspace = Root::open(Some(root.as_ref()), &Settings::default())
            .unwrap()
            .enter()
            .unwrap();
        return assert_eq!(workspace.append(&["a"], "+").unwrap(), 2);
    }
    if !is_superuser() {
        return skip("only the superuser can act as two users");
    }
    let sandbox = Sandbox::with(&["a"]);
    sandbox.chmod("..", 0o755);
    for path in ["", "a"] {
        std::os::unix::fs::chown(sandbox.at(path), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    sandbox.enter().append(&["a"], "+").unwrap();
    assert_passes(as_nobody().env(INNER, &sandbox.root));
    assert_eq!(sandbox.text("a"), "a\n++");
}
