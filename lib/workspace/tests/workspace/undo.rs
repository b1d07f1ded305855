//! Undo around later changes, of some paths, and of a run of changes; and redo.

use std::fs;
use std::time::{Duration, SystemTime};

use devkit_workspace::{Error, Guarded, Selection, Workspace};

use crate::sandbox::{Sandbox, Tools, assert_refused};

fn rewrite(workspace: &Workspace, path: &str, bytes: impl AsRef<[u8]>) -> u64 {
    let bytes = || Guarded::forced(bytes.as_ref().to_vec());
    workspace
        .change(|transaction| transaction.write(&workspace.resolve(path)?, bytes()))
        .unwrap()
}

/// Makes each version of a file out of the one before, and undoes the first of those changes.
fn without_first_change(versions: &[&str]) -> Result<String, Error> {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("f", versions[0]);
    let workspace = sandbox.enter();
    versions[1..]
        .iter()
        .for_each(|version| _ = rewrite(&workspace, "f", version));
    workspace.revert(Some(1)).map(|_| sandbox.text("f"))
}

/// The same, if another program makes the last version.
fn without_change_after_save([old, new, saved]: [&str; 3]) -> Result<String, Error> {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("f", old);
    rewrite(&sandbox.enter(), "f", new);
    sandbox.save("f", saved);
    sandbox.enter().revert(None).map(|_| sandbox.text("f"))
}

#[test]
fn later_changes_to_both_neighbouring_lines_stay() {
    let versions = ["a\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n", "new\nA\nB\nC\n"];
    assert_eq!(without_first_change(&versions).unwrap(), "new\nA\nb\nC\n");
}

#[test]
fn a_later_change_to_the_same_line_stops_the_undo() {
    assert_refused!(
        without_first_change(&["a\nb\n", "a\nB\n", "a\nBB\n"]),
        Error::Changed(_)
    );
}

#[test]
fn changes_are_undone_in_any_order() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("f", "a\nb\nc\n");
    let workspace = sandbox.enter();
    ["A\nb\nc\n", "A\nB\nc\n", "A\nB\nC\n"]
        .iter()
        .for_each(|version| _ = rewrite(&workspace, "f", version));
    for (number, wanted) in [(2, "A\nb\nC\n"), (1, "a\nb\nC\n"), (3, "a\nb\nc\n")] {
        workspace.revert(Some(number)).unwrap();
        assert_eq!(sandbox.text("f"), wanted);
    }
}

#[test]
fn an_editors_save_on_other_lines_stays() {
    let versions = [
        "1\n2\n3\n4\nold\n5\n",
        "1\n2\n3\n4\nnew\n5\n",
        "0\n1\n2\n3\n4\nnew\nfive\n",
    ];
    assert_eq!(
        without_change_after_save(versions).unwrap(),
        "0\n1\n2\n3\n4\nold\nfive\n"
    );
}

#[test]
fn a_twin_of_lines_that_an_editor_has_changed_is_not_taken_for_them() {
    let file = |first: &str| format!("a\n{first}\n}}\n\ntest\nb\nx = 2\n}}\n\ntest\n");
    assert_refused!(
        without_change_after_save([&file("x = 1"), &file("x = 2"), &file("x = 3")]),
        Error::Changed(_)
    );
}

#[test]
fn an_undo_of_one_path_leaves_the_rest_to_be_undone_later() {
    let sandbox = Sandbox::with(&["a", "d/b", "d/c.md"]);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    workspace.append(&["a", "d/b", "d/c.md"], "+\n").unwrap();
    let undo = |pathspec| workspace.undo(Selection::Change(1), Some(pathspec), None);
    assert_eq!(undo("**/*.md").unwrap().paths, ["d/c.md"]);
    assert_eq!(undo("d").unwrap().paths, ["d/b"]);
    assert_refused!(undo("d"), Error::Refused(_));
    assert_eq!(workspace.history().unwrap().next().unwrap().paths, ["a"]);
    workspace.redo().unwrap();
    assert_eq!(workspace.revert(None).unwrap().paths, ["a", "d/b"]);
    assert_eq!((sandbox.tree(), workspace.numbers()), (before, vec![]));
}

#[test]
fn one_file_comes_back_out_of_a_removed_folder() {
    let sandbox = Sandbox::with(&["d/e/a", "d/e/b", "d/c"]);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    workspace.rm("d").unwrap();
    assert_eq!(
        workspace
            .undo(Selection::Latest, Some("d/e/a"), None)
            .unwrap()
            .paths,
        ["d/e/a"]
    );
    assert_eq!(sandbox.paths(), ["d", "d/e", "d/e/a"]);
    workspace.revert(None).unwrap();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_moved_folder_goes_back_with_what_it_has_gained() {
    let sandbox = Sandbox::with(&["d/a"]);
    sandbox.enter().mv("d", "e").unwrap();
    ["e/a", "e/new", "e/.env"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "since"));
    sandbox.enter().revert(None).unwrap();
    assert_eq!(
        (sandbox.paths(), sandbox.text("d/a")),
        (
            ["d", "d/.env", "d/a", "d/new"].map(String::from).into(),
            "since".into()
        )
    );
}

#[test]
fn a_file_that_became_secret_by_a_move_goes_back_only_unchanged() {
    let sandbox = Sandbox::with(&["notes"]);
    let workspace = sandbox.enter();
    workspace.mv("notes", ".env").unwrap();
    sandbox.save(".env", "KEY=1\n");
    assert_refused!(workspace.revert(None), Error::Secret(_));
    sandbox.save(".env", "notes\n");
    workspace.revert(None).unwrap();
}

#[test]
fn what_comes_back_has_a_new_time() {
    let sandbox = Sandbox::with(&["d/removed", "moved", "edited"]);
    let long_ago = SystemTime::now() - Duration::from_secs(1000);
    let paths = ["d/removed", "moved", "edited"];
    paths.iter().for_each(|path| {
        fs::File::open(sandbox.at(path))
            .unwrap()
            .set_modified(long_ago)
            .unwrap()
    });
    let workspace = sandbox.enter();
    workspace.rm("d").unwrap();
    workspace.mv("moved", "elsewhere").unwrap();
    workspace.append(&["edited"], "+").unwrap();
    workspace.undo(Selection::Since(1), None, None).unwrap();
    for path in paths {
        assert!(
            sandbox.stat(path).modified().unwrap() > long_ago + Duration::from_secs(900),
            "{path}"
        );
    }
}

#[test]
fn a_run_of_changes_is_undone_whole_or_not_at_all() {
    let sandbox = Sandbox::with(&["a", "b"]);
    let workspace = sandbox.enter();
    workspace.append(&["a"], "+").unwrap();
    workspace.append(&["b"], "+").unwrap();
    sandbox.save("a", "typed");
    let before = sandbox.tree();
    assert_refused!(
        workspace.undo(Selection::Since(1), None, None),
        Error::Changed(_)
    );
    assert_eq!((sandbox.tree(), workspace.numbers()), (before, vec![2, 1]));
}

#[test]
fn a_redo_is_refused_if_its_files_have_changed() {
    for (change, path) in [(1, "a"), (2, "d/b"), (3, "new")] {
        let sandbox = Sandbox::with(&["a", "d/b"]);
        let workspace = sandbox.enter();
        workspace.append(&["a"], "+").unwrap();
        workspace.rm("d").unwrap();
        workspace.create("new", "made").unwrap();
        workspace.revert(Some(change)).unwrap();
        sandbox.save(path, "typed\n");
        assert_refused!(sandbox.enter().redo(), Error::Changed(_), path);
        assert_eq!(sandbox.text(path), "typed\n");
    }
}

#[test]
fn lines_that_a_change_has_only_shifted_are_not_its_own() {
    let function = |number| format!("def f{number}():\n    pass\n\n\n");
    let old: String = (0..60).map(function).collect();
    let new = format!("import os\n{}", old.replace("def f59():\n", ""));
    let undone = without_first_change(&[&old, &new, &new.replace("f30", "g30")]);
    assert_eq!(undone.unwrap(), old.replace("f30", "g30"));
}

#[test]
fn files_of_a_removed_folder_come_back_by_a_glob_into_a_folder_as_private_as_it_was() {
    let sandbox = Sandbox::with(&["d/a.txt", "d/b.md", "d/e/c.txt"]);
    sandbox.chmod("d", 0o700);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    workspace.rm("d").unwrap();
    assert_eq!(
        workspace
            .undo(Selection::Latest, Some("d/**/*.txt"), None)
            .unwrap()
            .paths,
        ["d/a.txt", "d/e/c.txt"]
    );
    workspace.revert(None).unwrap();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_moved_link_is_selected_by_its_own_name() {
    let sandbox = Sandbox::with(&["a"]);
    sandbox.link("link", "a");
    sandbox.enter().mv("link", "moved").unwrap();
    sandbox
        .enter()
        .undo(Selection::Latest, Some("moved"), None)
        .unwrap();
    assert_eq!(sandbox.paths(), ["a", "link"]);
}

#[test]
fn a_file_that_another_program_has_deleted_is_among_the_changes() {
    let sandbox = Sandbox::with(&["a"]);
    sandbox.enter().append(&["a"], "+").unwrap();
    fs::remove_file(sandbox.at("a")).unwrap();
    let mut shown = Vec::new();
    let mut show = |difference| {
        shown.push(format!("{difference:?}"));
        std::ops::ControlFlow::Continue(())
    };
    sandbox.enter().changes_since(1, None, &mut show).unwrap();
    assert_eq!(shown, [r#"Opaque { now: None, then: Some("a") }"#]);
}

#[test]
fn a_twin_is_not_taken_for_lines_that_an_editor_has_deleted() {
    let block =
        |name, ssl| format!("[{name}]\nhost\nport\nuser\nssl={ssl}\nretries\ntimeout\nlog\n");
    let prod = block("prod", "off");
    let versions = [block("dev", "on") + &prod, block("dev", "off") + &prod];
    assert_refused!(
        without_change_after_save([&versions[0], &versions[1], &prod]),
        Error::Changed(_)
    );
}

#[test]
fn a_later_change_follows_a_move_that_was_undone() {
    let sandbox = Sandbox::with(&["d/a"]);
    let workspace = sandbox.enter();
    let before = sandbox.tree();
    workspace.mv("d", "e").unwrap();
    workspace.append(&["e/a"], "+").unwrap();
    workspace.create("e/new", "").unwrap();
    workspace.revert(Some(1)).unwrap();
    assert_eq!(
        workspace
            .undo(Selection::Since(1), None, None)
            .unwrap()
            .paths,
        ["d/a", "d/new"]
    );
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_path_is_followed_back_through_its_own_move_but_not_through_its_folders() {
    let sandbox = Sandbox::with(&["a", "d/c"]);
    let workspace = sandbox.enter();
    workspace.append(&["a", "d/c"], "1").unwrap();
    workspace.mv("a", "b").unwrap();
    workspace.mv("d", "e").unwrap();
    workspace.append(&["b", "e/c"], "2").unwrap();
    assert_refused!(
        workspace.undo(Selection::Since(1), Some("e/c"), None),
        Error::Refused(_)
    );
    workspace
        .undo(Selection::Since(1), Some("b"), None)
        .unwrap();
    assert_eq!([sandbox.text("a"), sandbox.text("e/c")], ["a\n", "d/c\n12"]);
}
