use std::fs;
use std::ops::ControlFlow;

use devkit_workspace::{Difference, Error, Mode, Selection};

use crate::sandbox::{Sandbox, Tools, assert_refused, bytes};

/// A file of one line, of which three versions fit a history of 1 MiB.
fn small_history() -> Sandbox {
    let mut sandbox = Sandbox::with(&["a"]);
    sandbox.save("big", "x".repeat(300 << 10));
    sandbox.settings.undo_mb = 1;
    sandbox
}

#[test]
fn each_kind_of_change_is_undone_after_a_restart() {
    let sandbox = Sandbox::with(&["a", "d/b", "d/empty/", "e/c"]);
    sandbox.link("d/link", "b");
    sandbox.chmod("d/b", 0o640);
    let mut trees = Vec::new();
    for number in 1..=5 {
        trees.push(sandbox.tree());
        let workspace = sandbox.enter();
        let outcome = match number {
            1 => workspace.append(&["a", "e/c"], "+"),
            2 => workspace.create("x/y/z", "made"),
            3 => workspace.mv("e", "x/f/g"),
            4 => workspace.rm("d"),
            _ => workspace.rm("x"),
        };
        assert_eq!(outcome.unwrap(), number);
    }
    for paths in [
        &["x"][..],
        &["d"],
        &["e", "x/f/g"],
        &["x/y/z"],
        &["a", "e/c"],
    ] {
        assert_eq!(sandbox.enter().revert(None).unwrap().paths, paths);
        assert_eq!(sandbox.tree(), trees.pop().unwrap());
    }
    assert_refused!(sandbox.enter().revert(None), Error::Refused(_));
    assert_refused!(sandbox.enter().revert(Some(3)), Error::Refused(_));
    assert_eq!(sandbox.enter().append(&["a"], "+").unwrap(), 6);
}

#[test]
fn undo_refuses_to_lose_what_was_done_since() {
    let sandbox = Sandbox::with(&["edited", "other", "removed", "d/moved"]);
    let workspace = sandbox.enter();
    let numbers = [
        workspace.append(&["other", "edited"], "+"),
        workspace.create("created", ""),
        workspace.rm("removed"),
        workspace.mv("d", "e"),
    ];
    ["edited", "created", "removed", "d/moved"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "since"));
    let before = sandbox.tree();
    for number in numbers.map(Result::unwrap) {
        assert_refused!(workspace.revert(Some(number)), Error::Changed(_), number);
    }
    assert_eq!(
        (sandbox.tree(), workspace.numbers()),
        (before, vec![4, 3, 2, 1])
    );
}

#[test]
fn undo_obeys_the_rules_of_the_program_that_is_asked() {
    let mut sandbox = Sandbox::with(&["a", ".git/index", "frozen"]);
    sandbox.settings.allow_write = vec![".git".into()];
    ["a", ".git/index", "frozen"]
        .into_iter()
        .for_each(|path| drop(sandbox.enter().append(&[path], "+")));
    sandbox.chmod("frozen", 0o444);
    sandbox.settings.allow_write.clear();
    sandbox.settings.ignore = Some("^a$".into());
    assert_refused!(sandbox.enter().revert(Some(1)), Error::Hidden(_));
    assert_refused!(sandbox.enter().revert(Some(2)), Error::Protected(_));
    assert_refused!(sandbox.enter().revert(Some(3)), Error::NotWritable(_));
    assert!(
        sandbox
            .enter()
            .history()
            .unwrap()
            .last()
            .unwrap()
            .paths
            .is_empty()
    );
    sandbox.settings.read_only = true;
    assert_refused!(sandbox.enter().revert(None), Error::ReadOnly(_));
}

#[test]
fn a_preview_shows_the_undo_and_does_none_of_it() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    workspace.append(&["a"], "+").unwrap();
    sandbox.chmod("a", 0o740);
    let before = sandbox.tree_of("");
    let mut shown = Vec::new();
    let mut show = |difference| {
        shown.push(difference);
        ControlFlow::Continue(())
    };
    workspace
        .undo(Selection::Latest, None, Some(&mut show))
        .unwrap();
    let [
        Difference::File {
            now: Some(now),
            then: Some(then),
        },
    ] = &shown[..]
    else {
        panic!("{shown:?}")
    };
    let versions = [now, then].map(|file| (&*file.path, &file.bytes[..], file.executable));
    assert_eq!(versions, [("a", &b"a\n+"[..], true), ("a", b"a\n", true)]);
    assert_eq!(sandbox.tree_of(""), before);
}

#[test]
fn two_programs_share_one_history_of_the_newest_changes_that_fit() {
    let sandbox = small_history();
    fs::hard_link(sandbox.at("big"), sandbox.at("twin")).unwrap();
    let roots = [sandbox.open().unwrap(), sandbox.open().unwrap()];
    for number in 1..=10 {
        assert_eq!(
            roots[number % 2]
                .enter()
                .unwrap()
                .append(&["big"], "+")
                .unwrap(),
            number as u64
        );
    }
    assert_eq!(sandbox.enter().numbers(), [10, 9, 8]);
    assert_eq!(
        roots[1].enter().unwrap().revert(None).unwrap().changes[0].number,
        10
    );
    sandbox.enter().append(&["big"], "+").unwrap();
    // The undo holds a version too.
    assert_eq!(sandbox.enter().numbers(), [11]);
    let stored: usize = sandbox
        .tree_of(".nixdevkit")
        .values()
        .map(|(_, bytes)| bytes.len())
        .sum();
    assert!(stored < 1 << 20, "{stored}");
}

#[test]
fn a_history_that_was_deleted_by_hand_stops_counting() {
    for deleted in [
        &["history"][..],
        &["history/1", "history/2", "history/3"],
        &["ledger"],
        &[""],
    ] {
        let sandbox = small_history();
        let write = |times| {
            (0..times).for_each(|_| assert!(sandbox.enter().append(&["big"], "+").unwrap() > 0))
        };
        write(3);
        for path in deleted
            .iter()
            .map(|path| sandbox.at(".nixdevkit/state").join(path))
        {
            fs::remove_dir_all(&path)
                .or_else(|_| fs::remove_file(&path))
                .unwrap();
        }
        write(4);
        assert_eq!(sandbox.enter().numbers().len(), 3, "{deleted:?}");
    }
}

/// Replaces a file that is larger than the history.
fn empty_huge_file(
    sandbox: &Sandbox,
    mode: Mode,
    is_forced: bool,
) -> Result<Option<(Option<u64>, bool)>, Error> {
    sandbox.save("huge", "x".repeat(2 << 20));
    let workspace = sandbox.enter();
    let ((), change) = workspace.transact("test", mode, |transaction| {
        transaction.set_forced(is_forced);
        transaction.write(&workspace.resolve("huge")?, bytes(""))
    })?;
    Ok(change.map(|change| (change.number, change.is_too_large)))
}

#[test]
fn a_change_too_large_to_keep_needs_force_even_in_a_dry_run() {
    let sandbox = small_history();
    for mode in [Mode::DryRun, Mode::Apply] {
        let message = empty_huge_file(&sandbox, mode, false)
            .unwrap_err()
            .to_string();
        assert!(
            message.ends_with("pass force=true to make it for good"),
            "{message}"
        );
        assert_eq!(sandbox.stat("huge").len(), 2 << 20);
    }
    let message = sandbox.enter().rm("huge").unwrap_err().to_string();
    assert!(
        message.ends_with("set permanent to remove it for good"),
        "{message}"
    );
}

#[test]
fn a_change_that_was_not_kept_blocks_an_undo_that_would_pass_over_it() {
    let sandbox = small_history();
    let workspace = sandbox.enter();
    workspace.append(&["a"], "+").unwrap();
    assert_eq!(
        empty_huge_file(&sandbox, Mode::Apply, true).unwrap(),
        Some((None, true))
    );
    assert_refused!(workspace.revert(None), Error::Refused(_));
    assert_refused!(
        workspace.undo(Selection::Since(1), None, None),
        Error::Refused(_)
    );
    let removal = workspace.change(|transaction| {
        transaction
            .remove(&workspace.resolve("huge")?, true)
            .map(drop)
    });
    assert_eq!(removal.unwrap(), 0);
    workspace.revert(Some(1)).unwrap();
    assert_eq!(
        (sandbox.paths(), sandbox.text("a")),
        (vec!["a".into(), "big".into()], "a\n".into())
    );
    assert!(sandbox.tree_of(".nixdevkit/state/trash").is_empty());
}

#[test]
fn a_small_edit_of_a_large_file_takes_little_room() {
    let sandbox = small_history();
    sandbox.save("long", "a line of data\n".repeat(200_000));
    (0..50).for_each(|_| _ = sandbox.enter().append(&["long"], "more\n").unwrap());
    assert_eq!(sandbox.enter().numbers().len(), 50);
}

#[test]
fn edits_never_push_out_a_removal_and_another_that_does_not_fit_is_refused() {
    let sandbox = small_history();
    ["one", "two"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "x".repeat(600 << 10)));
    let workspace = sandbox.enter();
    workspace.rm("one").unwrap();
    (0..5).for_each(|_| _ = workspace.append(&["big"], "+").unwrap());
    assert!(
        workspace
            .rm("two")
            .unwrap_err()
            .to_string()
            .contains("last 24 hours")
    );
    assert_eq!(workspace.numbers(), [6, 5, 4, 1]);
    assert_refused!(
        workspace.undo(Selection::Since(1), None, None),
        Error::Refused(_)
    );
    workspace.revert(Some(1)).unwrap();
    workspace.rm("two").unwrap();
}

#[test]
fn a_removal_of_over_a_day_ago_makes_way() {
    let sandbox = small_history();
    ["one", "two"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "x".repeat(600 << 10)));
    sandbox.enter().rm("one").unwrap();
    let path = ".nixdevkit/state/history/1/record";
    let mut record: serde_json::Value = serde_json::from_str(&sandbox.text(path)[17..]).unwrap();
    record["time"] = (record["time"].as_u64().unwrap() - 24 * 60 * 60 - 1).into();
    sandbox.save(path, crate::planted::seal(&record) + "\n");
    sandbox.enter().rm("two").unwrap();
    assert_eq!(sandbox.enter().numbers(), [2]);
}

#[test]
fn many_tiny_files_count_for_the_space_that_they_take() {
    let sandbox = small_history();
    (0..300).for_each(|number| sandbox.save(&format!("d/{number}"), "x"));
    assert_refused!(sandbox.enter().rm("d"), Error::Refused(_));
}

#[test]
fn a_program_never_gives_out_a_number_twice() {
    let sandbox = Sandbox::with(&["a"]);
    let root = sandbox.open().unwrap();
    for wanted in 1..=3 {
        assert_eq!(root.enter().unwrap().append(&["a"], "+").unwrap(), wanted);
        fs::remove_dir_all(sandbox.at(".nixdevkit")).unwrap();
    }
}

#[test]
fn a_history_of_size_zero_keeps_nothing() {
    let mut sandbox = small_history();
    sandbox.settings.undo_mb = 0;
    assert_eq!(sandbox.enter().rm("big").unwrap(), 0);
    let left: Vec<_> = sandbox.tree_of(".nixdevkit/state").into_keys().collect();
    assert_eq!(
        left,
        [
            ".gitignore",
            "format",
            "history",
            "ledger",
            "pending",
            "trash",
            "undone"
        ]
        .map(std::path::Path::new)
    );
}

#[test]
fn a_program_with_a_smaller_history_drops_no_change_of_one_with_a_larger() {
    let mut sandbox = small_history();
    sandbox.settings.undo_mb = 3;
    empty_huge_file(&sandbox, Mode::Apply, false).unwrap();
    for undo_mb in [0, 1, 1, 1] {
        sandbox.settings.undo_mb = undo_mb;
        sandbox.enter().append(&["big"], "+").unwrap();
    }
    assert_eq!(sandbox.enter().numbers(), [5, 4, 3, 1]);
    sandbox.enter().append(&["big"], "+").unwrap();
    assert_eq!(sandbox.enter().numbers(), [6, 5, 4]);
}

#[test]
fn an_undo_that_would_remove_more_than_it_can_keep_is_refused() {
    let sandbox = small_history();
    sandbox
        .enter()
        .create("huge", &"x".repeat(2 << 20))
        .unwrap();
    assert_refused!(sandbox.enter().revert(None), Error::Refused(_));
}
