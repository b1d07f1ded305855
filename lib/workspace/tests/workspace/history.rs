use std::fs;
use std::ops::ControlFlow;

use devkit_workspace::{Error, Mode, Reversal};

use crate::sandbox::{Sandbox, Tools, assert_refused, stage_append};

/// A file of which three versions fit a history of 1 MiB.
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
        assert_eq!(sandbox.enter().undo(None).unwrap().paths, paths);
        assert_eq!(sandbox.tree(), trees.pop().unwrap());
    }
    assert_refused!(sandbox.enter().undo(None), Error::Refused(_));
    assert_refused!(sandbox.enter().undo(Some(3)), Error::Refused(_));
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
    ["edited", "created", "removed", "e/moved"]
        .into_iter()
        .for_each(|path| sandbox.save(path, "since"));
    let before = sandbox.tree();
    for number in numbers.map(Result::unwrap) {
        assert_refused!(workspace.undo(Some(number)), Error::Changed(_), number);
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
    assert_refused!(sandbox.enter().undo(Some(1)), Error::Hidden(_));
    assert_refused!(sandbox.enter().undo(Some(2)), Error::Protected(_));
    assert_refused!(sandbox.enter().undo(Some(3)), Error::NotWritable(_));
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
    assert_refused!(sandbox.enter().undo(None), Error::ReadOnly(_));
}

#[test]
fn a_preview_shows_the_undo_and_does_none_of_it() {
    let sandbox = Sandbox::with(&["a"]);
    let workspace = sandbox.enter();
    workspace.append(&["a"], "+").unwrap();
    sandbox.chmod("a", 0o640);
    let before = sandbox.tree_of("");
    let mut shown = Vec::new();
    let show = |reversal| {
        shown.push(reversal);
        ControlFlow::Continue(())
    };
    workspace.preview_undo(None, show).unwrap();
    let [
        Reversal::Content {
            path,
            now: Some(now),
            then: Some(then),
        },
    ] = &shown[..]
    else {
        panic!("{shown:?}")
    };
    let states = [now, then].map(|file| (&file.bytes[..], file.mode));
    assert_eq!(
        (&**path, states),
        ("a", [(&b"a\n+"[..], 0o640), (b"a\n", 0o640)])
    );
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
    assert_eq!(roots[1].enter().unwrap().undo(None).unwrap().number, 10);
    sandbox.enter().append(&["big"], "+").unwrap();
    assert_eq!(sandbox.enter().numbers(), [11, 9, 8]);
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

#[test]
fn a_change_too_large_to_keep_is_made_but_blocks_an_unnamed_undo() {
    let sandbox = small_history();
    sandbox.save("huge", "x".repeat(2 << 20));
    let workspace = sandbox.enter();
    workspace.append(&["a"], "+").unwrap();
    let change = workspace.transact("test", Mode::Apply, |transaction| {
        stage_append(&workspace, transaction, "huge", "+")
    });
    assert_eq!(
        change
            .unwrap()
            .1
            .map(|change| (change.number, change.is_too_large)),
        Some((None, true))
    );
    assert_refused!(sandbox.enter().undo(None), Error::Refused(_));
    assert_refused!(workspace.rm("huge"), Error::Refused(_));
    assert_eq!(
        workspace
            .change(|transaction| transaction
                .remove(&workspace.resolve("huge")?, true)
                .map(drop))
            .unwrap(),
        0
    );
    workspace.undo(Some(1)).unwrap();
    assert_eq!(
        (sandbox.paths(), sandbox.text("a")),
        (vec!["a".into(), "big".into()], "a\n".into())
    );
    assert!(sandbox.tree_of(".nixdevkit/state/trash").is_empty());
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
            "trash"
        ]
        .map(std::path::Path::new)
    );
}

#[test]
fn a_program_with_a_smaller_history_drops_no_change_of_one_with_a_larger() {
    let mut sandbox = small_history();
    sandbox.save("huge", "x".repeat(2 << 20));
    sandbox.settings.undo_mb = 3;
    sandbox.enter().rm("huge").unwrap();
    for undo_mb in [0, 1, 1, 1] {
        sandbox.settings.undo_mb = undo_mb;
        sandbox.enter().append(&["big"], "+").unwrap();
    }
    assert_eq!(sandbox.enter().numbers(), [5, 4, 3, 1]);
    sandbox.enter().append(&["big"], "+").unwrap();
    assert_eq!(sandbox.enter().numbers(), [6, 5, 4]);
}
