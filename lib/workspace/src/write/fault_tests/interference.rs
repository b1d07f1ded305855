//! Has another program act at each point of a write in turn.

use std::fs;
use std::path::{Path, PathBuf};

use super::scenario::{cases, enter, old_and_new, perform, prepared, tree};
use crate::disk::fault::{self, Fault};
use crate::journal::is_temporary;
use crate::{Error, Guarded, Mode, Workspace};

pub(super) fn delete_temporary_files(root: &Path) {
    let temporary = tree(root)
        .into_keys()
        .filter(|path| path.file_name().is_some_and(is_temporary));
    temporary.for_each(|path| drop(fs::remove_file(root.join(path))));
}

/// Runs a `call` once for each of its points, with `action` done there, and has `check` look at the
/// outcome.
fn at_each_point(
    setup: Option<&str>,
    action: fn(PathBuf),
    call: impl Fn(&Workspace) -> Result<(), Error>,
    check: impl Fn(&Path, Result<(), Error>, usize),
) {
    for point in 0.. {
        let root = prepared(setup);
        let workspace = enter(root.path());
        let path = root.path().to_owned();
        fault::arm(point, Fault::Interfere(Box::new(move || action(path))));
        let outcome = call(&workspace);
        if !fault::disarm() {
            return assert!(point > 5);
        }
        check(root.path(), outcome, point);
    }
}

fn append_to_both(workspace: &Workspace) -> Result<(), Error> {
    let outcome = workspace.transact("test", Mode::Apply, |transaction| {
        ["a", "b"].into_iter().try_for_each(|path| {
            let (origin, bytes) = workspace.read(&workspace.resolve(path)?, 1000)?;
            transaction
                .rewrite(&origin, Guarded::forced([&bytes[..], b"+"].concat()))
                .map(drop)
        })
    });
    outcome.map(drop)
}

fn read(root: &Path, path: &str) -> String {
    fs::read_to_string(root.join(path)).unwrap()
}

#[test]
fn an_editors_save_is_never_lost() {
    let in_place = |root: PathBuf| fs::write(root.join("b"), "typed").unwrap();
    let by_rename = |root: PathBuf| {
        fs::write(root.join("b~"), "typed").unwrap();
        fs::rename(root.join("b~"), root.join("b")).unwrap();
    };
    for save in [in_place, by_rename] {
        at_each_point(None, save, append_to_both, |root, outcome, point| {
            outcome.unwrap();
            assert!(["typed", "typed+"].contains(&&*read(root, "b")), "{point}");
            assert_eq!(read(root, "a"), "the old text of a\n+");
        });
    }
}

#[test]
fn an_editors_save_is_never_lost_to_an_undo() {
    let save = |root: PathBuf| fs::write(root.join("a"), "typed").unwrap();
    at_each_point(
        Some("one"),
        save,
        |workspace| perform(workspace, "undo"),
        |root, _, point| {
            assert_eq!(read(root, "a"), "typed", "{point}");
        },
    );
}

#[test]
fn a_deleted_file_never_returns() {
    let delete = |root: PathBuf| fs::remove_file(root.join("b")).unwrap();
    at_each_point(None, delete, append_to_both, |root, outcome, point| {
        assert!(!root.join("b").exists(), "{point}");
        assert_eq!(read(root, "a").ends_with('+'), outcome.is_ok(), "{point}");
    });
}

#[test]
fn a_reset_of_the_files_that_were_reached_leaves_all_changed_or_none() {
    let reset = |root: PathBuf| {
        for path in ["a", "b"]
            .into_iter()
            .filter(|path| read(&root, path).ends_with('+'))
        {
            fs::remove_file(root.join(path)).unwrap();
            fs::write(root.join(path), format!("the old text of {path}\n")).unwrap();
        }
    };
    at_each_point(None, reset, append_to_both, |root, outcome, point| {
        outcome.unwrap();
        assert_eq!(
            read(root, "a").ends_with('+'),
            read(root, "b").ends_with('+'),
            "{point}"
        );
    });
}

#[test]
fn cleaning_away_the_journal_and_the_temporary_files_leaves_all_changed_or_none() {
    let clean = |root: PathBuf| {
        let _ = fs::remove_dir_all(root.join(".nixdevkit"));
        delete_temporary_files(&root);
    };
    // A file whose name is being respelt has a temporary one for an instant.
    for (_, scenario) in
        cases().filter(|(setup, scenario)| setup.is_none() && *scenario != "respell")
    {
        let (old, new) = old_and_new(None, scenario);
        at_each_point(
            None,
            clean,
            |workspace| perform(workspace, scenario),
            |root, outcome, point| {
                assert_eq!(
                    &tree(root),
                    if outcome.is_ok() { &new } else { &old },
                    "{scenario} at {point}: {outcome:?}"
                );
            },
        );
    }
}
