//! Full disks, mounts and users. Each test runs itself again in a process that has what it needs.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use devkit_workspace::{Error, Root, Selection, Settings};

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
pub(crate) fn may_mount() -> bool {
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

pub(crate) fn mount(sandbox: &Sandbox, arguments: &[&str], at: &str) {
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
        &|| workspace.revert(None).map(|done| done.changes[0].number),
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
        // Later calls may find room at once, by dropping history.
        assert!(
            (failures > 0 || index > 1) && sandbox.tree() != before,
            "call {index}"
        );
    }
    assert_eq!(sandbox.text("twin"), "old\n".repeat(2000));
}

#[test]
fn old_history_makes_room_on_a_full_disk_unless_that_cannot_help() {
    if !may_mount() {
        return;
    }
    let sandbox = Sandbox::with(&[]);
    mount(&sandbox, &["-t", "tmpfs", "-o", "size=1m", "none"], "");
    sandbox.save("removed", "only copy");
    sandbox.save("line", "x".repeat(100 << 10));
    let workspace = sandbox.enter();
    workspace.rm("removed").unwrap();
    (0..4).for_each(|_| _ = workspace.append(&["line"], "+").unwrap());
    let filler = tempfile::tempfile_in(&sandbox.root).unwrap();
    std::io::copy(&mut std::io::repeat(1), &mut &filler).unwrap_err();

    assert_eq!(
        cause(workspace.create("huge", &"x".repeat(900 << 10))),
        ErrorKind::StorageFull
    );
    assert_eq!(workspace.numbers(), [5, 4, 3, 2, 1]);
    workspace.create("new", &"x".repeat(150 << 10)).unwrap();
    assert_eq!(workspace.numbers(), [6, 5, 4, 1]);
}

#[test]
fn folders_of_an_overlays_lower_layer_are_moved_removed_and_restored() {
    if !may_mount() {
        return;
    }
    for is_journal_apart in [false, true] {
        let sandbox = Sandbox::with(&[
            "../lower/a/deep/f",
            "../lower/b/c/g",
            "../lower/e/h",
            "../upper/",
            "../work/",
        ]);
        sandbox.chmod("../lower/a/deep", 0o750);
        let layers = "lowerdir=../lower,upperdir=../upper,workdir=../work,userxattr";
        mount(&sandbox, &["-t", "overlay", "-o", layers, "overlay"], "");
        if is_journal_apart {
            fs::create_dir(sandbox.at(".nixdevkit")).unwrap();
            mount(&sandbox, &["-t", "tmpfs", "none"], ".nixdevkit");
        }
        let workspace = sandbox.enter();
        let before = sandbox.tree();
        workspace.mv("a", "x/moved").unwrap();
        workspace.rm("b").unwrap();
        workspace
            .change(|transaction| transaction.put(&workspace.resolve("e/h")?, None).map(drop))
            .unwrap();
        assert_eq!(
            sandbox.paths(),
            ["x", "x/moved", "x/moved/deep", "x/moved/deep/f"]
        );
        workspace.undo(Selection::Since(1), None, None).unwrap();
        assert_eq!(sandbox.tree(), before);
    }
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
        assert!(!has_journal || cause(workspace.revert(None)) == ErrorKind::ReadOnlyFilesystem);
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
        assert_refused!(workspace.rm("bound"), Error::Refused(_), how);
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
        (0..3).for_each(|_| drop(sandbox.enter().revert(None).unwrap()));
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
    (0..2).for_each(|_| drop(workspace.revert(None).unwrap()));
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
            .revert(Some(workspace.append(&["shared"], "+").unwrap()))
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
fn the_superuser_and_the_owner_share_a_root_and_its_history() {
    let settings = Settings {
        undo_mb: 1,
        ..Settings::default()
    };
    if let Some(root) = std::env::var_os(INNER) {
        let workspace = Root::open(Some(root.as_ref()), &settings)
            .unwrap()
            .enter()
            .unwrap();
        assert_refused!(workspace.revert(Some(1)), Error::Journal(_));
        workspace.revert(Some(3)).unwrap();
        workspace.append(&["made/new"], "+").unwrap();
        (0..3).for_each(|_| _ = workspace.append(&["line"], "+").unwrap());
        return;
    }
    if !is_superuser() {
        return skip("only the superuser can act as two users");
    }
    let mut sandbox = Sandbox::with(&["private"]);
    sandbox.settings = settings;
    sandbox.save("line", "x".repeat(300 << 10));
    sandbox.chmod("..", 0o755);
    sandbox.chmod("private", 0o600);
    for path in ["", "line"] {
        std::os::unix::fs::chown(sandbox.at(path), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let workspace = sandbox.enter();
    workspace.append(&["private"], "+").unwrap();
    workspace.create("made/new", "").unwrap();
    workspace.append(&["line"], "+").unwrap();
    assert_eq!(
        ["made", "made/new", "private"].map(|path| sandbox.stat(path).uid()),
        [NOBODY, NOBODY, 0]
    );
    assert_passes(as_nobody().env(INNER, &sandbox.root));
    assert_eq!(workspace.numbers(), [7, 6, 5, 4]);
}

#[test]
fn a_permanent_removal_says_what_it_could_not_delete() {
    if let Some(root) = std::env::var_os(INNER) {
        let workspace = Root::open(Some(root.as_ref()), &Settings::default())
            .unwrap()
            .enter()
            .unwrap();
        let outcome = workspace
            .change(|transaction| transaction.remove(&workspace.resolve("d")?, true).map(drop));
        return assert!(
            outcome
                .unwrap_err()
                .to_string()
                .contains("the rest is in .nixdevkit/state/trash/")
        );
    }
    if !is_superuser() {
        return skip("only the superuser can act as two users");
    }
    let sandbox = Sandbox::with(&["d/theirs/file"]);
    sandbox.chmod("..", 0o755);
    for path in ["", "d"] {
        std::os::unix::fs::chown(sandbox.at(path), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    assert_passes(as_nobody().env(INNER, &sandbox.root));
}
