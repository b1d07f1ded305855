//! A root on a file system like a laptop's or a network share, which is mounted with FUSE.

#![cfg(target_os = "linux")]

mod file_system;

use devkit_workspace::{Error, Selection};
use fuser::BackgroundSession;

use self::file_system::Share;
use crate::sandbox::{Sandbox, Tools, assert_refused, skip};

/// Gives nothing if this user may not mount. The mount comes first, so that it ends before its
/// folder goes.
fn mounted(paths: &[&str]) -> Option<(BackgroundSession, Sandbox)> {
    let sandbox = Sandbox::with(&[]);
    let Ok(mount) = fuser::spawn_mount(Share::default(), &sandbox.root, &fuser::Config::default())
    else {
        assert!(
            std::env::var_os("DEVKIT_TEST_NO_SKIP").is_none(),
            "this user may not mount with FUSE"
        );
        skip("this user may not mount with FUSE");
        return None;
    };
    paths.iter().for_each(|path| sandbox.save(path, path));
    Some((mount, sandbox))
}

#[test]
fn paths_are_judged_by_their_names_on_disk() {
    let Some((_mount, sandbox)) = &mut mounted(&["secrets/key", "locked/file", "Docs/Guide.md"])
    else {
        return;
    };
    sandbox.settings.ignore = Some("^secrets".into());
    sandbox.settings.protect = vec!["locked".into()];
    let workspace = sandbox.enter();
    assert_refused!(workspace.cat("SECRETS/key"), Error::Hidden(_));
    assert_refused!(workspace.create("Secrets/new", ""), Error::Hidden(_));
    assert_refused!(workspace.append(&["LOCKED/FILE"], "+"), Error::Protected(_));
    assert_eq!(
        workspace.resolve("docs/guide.md").unwrap().to_string(),
        "Docs/Guide.md"
    );
}

#[test]
fn a_name_changes_only_its_case_and_back() {
    let Some((_mount, sandbox)) = &mounted(&["a.md"]) else {
        return;
    };
    sandbox.enter().mv("a.md", "A.md").unwrap();
    assert_eq!(sandbox.paths(), ["A.md"]);
    sandbox.enter().revert(None).unwrap();
    assert_eq!(sandbox.paths(), ["a.md"]);
    sandbox.enter().redo().unwrap();
    assert_eq!(sandbox.paths(), ["A.md"]);
}

#[test]
fn every_kind_of_change_is_made_and_undone() {
    let Some((_mount, sandbox)) = &mounted(&["a", "d/b"]) else {
        return;
    };
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    workspace.append(&["A", "d/b"], "+").unwrap();
    workspace.create("x/y", "made").unwrap();
    workspace.mv("a", "X/a").unwrap();
    workspace.rm("D").unwrap();
    assert_eq!(
        (sandbox.paths(), sandbox.text("x/a")),
        (["x", "x/a", "x/y"].map(String::from).into(), "a+".into())
    );
    workspace.undo(Selection::Since(1), None, None).unwrap();
    assert_eq!(sandbox.tree(), before);
}
