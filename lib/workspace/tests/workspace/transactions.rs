//! A transaction reads its own writes, and only their net effect reaches the disk.

use std::os::unix::fs::MetadataExt;

use devkit_workspace::Error;

use crate::sandbox::{Sandbox, Tools, assert_refused, bytes, stage_append};

#[test]
fn later_edits_build_on_earlier_ones_and_are_one_change() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    let number = workspace.change(|transaction| {
        stage_append(&workspace, transaction, "a", "1")?;
        assert_eq!(sandbox.text("a"), "a\n");
        stage_append(&workspace, transaction, "a", "2")
    });
    assert_eq!((number.unwrap(), sandbox.text("a")), (1, "a\n12".into()));
    workspace.revert(None).unwrap();
    assert_eq!(sandbox.text("a"), "a\n");
}

#[test]
fn a_new_file_can_be_read_and_edited_but_not_created_again() {
    let sandbox = Sandbox::with(&[]);
    let workspace = sandbox.enter();
    let outcome = workspace.change(|transaction| {
        let path = workspace.resolve("d/new")?;
        transaction.create(&path, bytes("one"))?;
        assert_refused!(transaction.create(&path, bytes("")), Error::Exists(_));
        stage_append(&workspace, transaction, "d/new", " two")
    });
    assert_eq!(
        (outcome.unwrap(), sandbox.text("d/new")),
        (1, "one two".into())
    );
}

#[test]
fn changes_that_cancel_out_write_nothing() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    let before = sandbox.tree_of("");
    let number = workspace.change(|transaction| {
        let old = workspace.resolve("a")?;
        let new = workspace.resolve("d/new")?;
        let file = transaction.put(&old, None)?;
        assert_refused!(transaction.read_text(&old), Error::NotFound(_));
        transaction.put(&new, file)?;
        let file = transaction.put(&new, None)?;
        transaction.put(&old, file).map(drop)
    });
    assert_eq!((number.unwrap(), sandbox.tree_of("")), (0, before));
}

#[test]
fn a_file_that_only_moves_is_renamed() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    let inode = sandbox.stat("a").ino();
    let outcome = workspace.change(|transaction| {
        let file = transaction.put(&workspace.resolve("a")?, None)?;
        transaction.put(&workspace.resolve("b")?, file).map(drop)
    });
    assert_eq!(
        (outcome.unwrap(), sandbox.paths(), sandbox.stat("b").ino()),
        (1, vec!["b".to_owned()], inode)
    );
}

#[test]
fn two_files_can_swap_places() {
    let sandbox = Sandbox::with(&["a", "b"]);
    let workspace = sandbox.enter();
    let outcome = workspace.change(|transaction| {
        let first = workspace.resolve("a")?;
        let was_second = transaction.put(&workspace.resolve("b")?, transaction.file(&first))?;
        transaction.put(&first, was_second).map(drop)
    });
    assert_eq!(
        (outcome.unwrap(), sandbox.text("a"), sandbox.text("b")),
        (1, "b\n".into(), "a\n".into())
    );
}

#[test]
fn the_files_of_a_moved_folder_are_read_at_their_new_paths() {
    let sandbox = Sandbox::with(&["d/a"]);
    let workspace = sandbox.enter();
    let outcome = workspace.change(|transaction| {
        transaction.rename(
            &workspace.resolve_entry("d")?,
            &workspace.resolve_entry("e")?,
        )?;
        assert_eq!(
            transaction.read_text(&workspace.resolve("e/a")?)?.as_str(),
            "d/a\n"
        );
        assert_refused!(
            transaction.read_text(&workspace.resolve("d/a")?),
            Error::NotFound(_)
        );
        Ok(())
    });
    assert_eq!((outcome.unwrap(), sandbox.text("e/a")), (1, "d/a\n".into()));
}

#[test]
fn bytes_made_from_the_disk_never_replace_a_staged_change() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    let path = workspace.resolve("a").unwrap();
    let (origin, _) = workspace.read_text(&path).unwrap();
    for deletes in [false, true] {
        let outcome = workspace.change(|transaction| {
            if deletes {
                transaction.put(&path, None)?;
            } else {
                transaction.write(&path, bytes("x"))?;
            }
            transaction.rewrite(&origin, bytes("y")).map(drop)
        });
        assert_refused!(outcome, Error::Refused(_), deletes);
    }
    assert_eq!(sandbox.text("a"), "a\n");
}

#[test]
fn a_file_in_a_moved_folder_is_changed_with_the_move_and_undone_with_it() {
    let sandbox = Sandbox::with(&["d/a"]);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    let outcome = workspace.change(|transaction| {
        transaction.rename(
            &workspace.resolve_entry("d")?,
            &workspace.resolve_entry("e")?,
        )?;
        stage_append(&workspace, transaction, "e/a", "+")
    });
    assert_eq!(
        (outcome.unwrap(), sandbox.text("e/a")),
        (1, "d/a\n+".into())
    );
    workspace.revert(None).unwrap();
    assert_eq!(sandbox.tree(), before);
}
