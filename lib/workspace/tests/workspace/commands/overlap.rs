//! Commands that run at the same time.

use std::collections::VecDeque;
use std::fs;

use devkit_workspace::{CommandWatch, Protection, Selection};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any, prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{number, run};
use crate::sandbox::{Sandbox, Tools};

#[test]
fn two_commands_at_once_record_nothing_twice_and_share_their_changes() {
    let sandbox = Sandbox::with(&["a", "b"]);
    let before = sandbox.tree();
    let outer = run(&sandbox, || {
        let inner = run(&sandbox, || sandbox.save("a", "inner"));
        assert_eq!(inner.paths, ["a"]);
        assert_eq!(inner.shared_changes, [1]);
        fs::remove_file(sandbox.at("b")).unwrap();
    });
    assert_eq!(outer.paths, ["b"]);
    assert_eq!(outer.shared_changes, [1, 2]);
    sandbox
        .enter()
        .undo(Selection::Since(1), None, None)
        .unwrap();
    assert_eq!(sandbox.tree(), before);
}

fn begin(sandbox: &Sandbox) -> CommandWatch {
    let watch = sandbox.enter().watch_command(Protection::PutBack, true);
    watch.unwrap()
}

#[test]
fn a_command_that_begins_in_the_middle_of_another_does_not_record_that_one_backwards() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("log", "old\n");
    let mut first = begin(&sandbox);
    sandbox.save("log", "old\n1\n");
    let mut second = begin(&sandbox);
    sandbox.save("log", "old\n1\n2\n");
    assert_eq!(number(&first.finish()), Some(1));
    let effects = second.finish();
    assert_eq!((number(&effects), effects.unrecorded.len()), (None, 0));
}

/// Two commands of which the first, which has changed `d/f` from `0` to `1`, ends first.
fn later_of_two(sandbox: &Sandbox) -> CommandWatch {
    sandbox.save("d/f", "0\n");
    let mut first = begin(sandbox);
    sandbox.save("d/f", "1\n");
    let second = begin(sandbox);
    assert_eq!(number(&first.finish()), Some(1));
    second
}

#[test]
fn undoing_the_later_command_leaves_the_work_of_the_earlier() {
    let actions: [fn(&Sandbox); 4] = [
        |sandbox| sandbox.save("d/f", "2\n"),
        |sandbox| sandbox.save("d/f", "0\n"),
        |sandbox| sandbox.chmod("d/f", 0o444),
        |sandbox| fs::remove_file(sandbox.at("d/f")).unwrap(),
    ];
    for action in actions {
        let sandbox = Sandbox::with(&["d/f"]);
        let mut second = later_of_two(&sandbox);
        let between = sandbox.tree();
        action(&sandbox);
        let effects = second.finish();
        assert_eq!(effects.shared_changes, [1, 2]);
        sandbox.enter().revert(number(&effects)).unwrap();
        assert_eq!(sandbox.tree(), between);
    }
}

#[test]
fn what_tools_do_after_the_earlier_command_is_no_change_of_the_later() {
    let sandbox = Sandbox::with(&["d/f"]);
    let mut second = later_of_two(&sandbox);
    sandbox.enter().mv("d", "e").unwrap();
    sandbox.enter().append(&["e/f"], "by a tool\n").unwrap();
    let effects = second.finish();
    assert_eq!((number(&effects), effects.unrecorded.len()), (None, 0));
}

#[test]
fn a_save_from_before_a_command_began_is_not_given_to_it() {
    let sandbox = Sandbox::with(&["d/f"]);
    let _second = later_of_two(&sandbox);
    sandbox.save("d/f", "by a person\n");
    let third = run(&sandbox, || {
        sandbox.enter().append(&["d/f"], "by a tool\n").unwrap();
    });
    assert_eq!(number(&third), None);
}

#[test]
fn a_file_that_the_earlier_command_had_made_is_brought_back() {
    let actions: [fn(&Sandbox); 2] = [
        |sandbox| sandbox.save("new", "formatted"),
        |sandbox| fs::remove_file(sandbox.at("new")).unwrap(),
    ];
    for action in actions {
        let sandbox = Sandbox::with(&[]);
        let mut first = begin(&sandbox);
        sandbox.save("new", "generated");
        let mut second = begin(&sandbox);
        assert_eq!(number(&first.finish()), Some(1));
        action(&sandbox);
        sandbox.enter().revert(number(&second.finish())).unwrap();
        assert_eq!(sandbox.text("new"), "generated");
    }
}

#[test]
fn what_the_earlier_command_has_no_copy_of_is_recorded_by_the_later() {
    let sandbox = Sandbox::with(&[]);
    let mut first = begin(&sandbox);
    sandbox.enter().create("new", "by a tool").unwrap();
    let mut second = begin(&sandbox);
    fs::remove_file(sandbox.at("new")).unwrap();
    assert_eq!(number(&first.finish()), None);
    sandbox.enter().revert(number(&second.finish())).unwrap();
    assert_eq!(sandbox.text("new"), "by a tool");
}

#[test]
fn a_tools_edit_between_two_starts_gives_the_later_command_no_change() {
    let sandbox = Sandbox::with(&[]);
    let lines: String = (0..50).map(|line| format!("line {line}.\n")).collect();
    sandbox.save("file", lines);
    let mut first = begin(&sandbox);
    sandbox.enter().append(&["file"], "by a tool\n").unwrap();
    let mut second = begin(&sandbox);
    sandbox.save("file", sandbox.text("file").replace("line 0.", "changed"));
    assert_eq!(number(&first.finish()), Some(2));
    assert_eq!(number(&second.finish()), None);
}

#[test]
fn a_command_that_returns_to_bytes_in_the_history_still_has_a_change() {
    let sandbox = Sandbox::with(&["file"]);
    let mut first = begin(&sandbox);
    sandbox.save("file", "1\n");
    let mut second = begin(&sandbox);
    sandbox.save("file", "2\n");
    let mut third = begin(&sandbox);
    second.finish();
    first.finish();
    sandbox.save("file", "1\n");
    sandbox.enter().revert(number(&third.finish())).unwrap();
    assert_eq!(sandbox.text("file"), "2\n");
}

#[test]
fn a_mode_that_the_earlier_command_had_set_is_not_recorded_backwards() {
    let sandbox = Sandbox::with(&["file"]);
    let mut first = begin(&sandbox);
    sandbox.chmod("file", 0o755);
    let mut second = begin(&sandbox);
    let between = sandbox.tree();
    assert_eq!(number(&first.finish()), Some(1));
    sandbox.save("file", "by the second");
    sandbox.enter().revert(number(&second.finish())).unwrap();
    assert_eq!(sandbox.tree(), between);
}

#[test]
fn a_file_that_a_tool_moved_is_not_recorded_backwards_either() {
    let sandbox = Sandbox::with(&["a"]);
    let before = sandbox.tree();
    let mut first = begin(&sandbox);
    sandbox.enter().mv("a", "b").unwrap();
    sandbox.save("b", "1\n2\n");
    let mut second = begin(&sandbox);
    first.finish();
    sandbox.save("b", "1\nby the second\n");
    second.finish();
    sandbox
        .enter()
        .undo(Selection::Since(1), None, None)
        .unwrap();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_changed_file_that_somebody_else_then_removed_is_named() {
    let sandbox = Sandbox::with(&["a", "b", "d/changed", "d/same", "same"]);
    let effects = run(&sandbox, || {
        for path in ["a", "b", "d/changed"] {
            sandbox.save(path, "by the command");
        }
        for path in ["a", "d", "same"] {
            sandbox.enter().rm(path).unwrap();
        }
        run(&sandbox, || fs::remove_file(sandbox.at("b")).unwrap());
    });
    assert_eq!(effects.unrecorded, ["a", "b", "d/changed"]);
}

#[test]
fn a_removal_that_the_earlier_command_recorded_is_not_named_by_the_later() {
    let sandbox = Sandbox::with(&["a"]);
    let mut first = begin(&sandbox);
    sandbox.save("a", "changed");
    let mut second = begin(&sandbox);
    fs::remove_file(sandbox.at("a")).unwrap();
    assert_eq!(first.finish().paths, ["a"]);
    assert!(second.finish().unrecorded.is_empty());
}

#[test]
fn a_removed_file_that_somebody_else_had_made_is_named() {
    let sandbox = Sandbox::with(&[]);
    let effects = run(&sandbox, || {
        sandbox.enter().create("gone", "by a tool").unwrap();
        sandbox.enter().create("kept", "by a tool").unwrap();
        fs::remove_file(sandbox.at("gone")).unwrap();
    });
    assert_eq!(effects.unrecorded, ["gone"]);
    let refusal = sandbox.enter().undo(Selection::Since(1), None, None);
    let refusal = refusal.unwrap_err().to_string();
    assert!(refusal.starts_with("gone has changed since change 1, by"));
    assert!(!refusal.contains("since="));
}

#[test]
fn a_file_that_came_into_view_between_two_starts_does_not_look_new() {
    let sandbox = Sandbox::with(&["data/kept"]);
    sandbox.save(".gitignore", "data\n");
    let mut first = begin(&sandbox);
    sandbox.save(".gitignore", "");
    let mut second = begin(&sandbox);
    sandbox.enter().append(&["data/kept"], "by a tool").unwrap();
    assert_eq!(first.finish().paths, [".gitignore"]);
    assert_eq!(number(&second.finish()), None);
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Begin,
    EndOldest,
    EndNewest,
    ToolAppends,
    CommandChangesALine,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    use Event::{Begin, CommandChangesALine, EndNewest, EndOldest, ToolAppends};
    let kinds = vec![
        Begin,
        EndOldest,
        EndNewest,
        ToolAppends,
        CommandChangesALine,
        CommandChangesALine,
    ];
    vec(select(kinds), 0..16)
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..Config::default() })]

    /// A step begins a command or changes a line. All commands are at an end when the first is.
    #[test]
    fn nothing_is_left_to_record_once_the_first_command_has_ended(steps in vec(any::<bool>(), 0..12)) {
        let sandbox = Sandbox::with(&[]);
        sandbox.save("log", "old\n");
        let mut first = begin(&sandbox);
        let mut later = Vec::new();
        for (count, begins) in steps.into_iter().enumerate() {
            if begins {
                later.push(begin(&sandbox));
            } else {
                sandbox.save("log", format!("{}{count}\n", sandbox.text("log")));
            }
        }
        let change = number(&first.finish());
        for mut watch in later {
            prop_assert_eq!(number(&watch.finish()), None);
        }
        if change.is_some() {
            sandbox.enter().revert(change).unwrap();
        }
        prop_assert_eq!(sandbox.text("log"), "old\n");
    }

    /// An undo may be refused, but must then change nothing.
    #[test]
    fn no_undo_of_an_overlapping_command_takes_the_wrong_work(events in events()) {
        let sandbox = Sandbox::with(&[]);
        let original: String = (0..160).map(|line| format!("line {line}.\n")).collect();
        sandbox.save("file", &original);
        let mut running = VecDeque::from([begin(&sandbox)]);
        let mut ended = Vec::new();
        for (count, event) in events.into_iter().enumerate() {
            let line = format!("line {}.", count * 10);
            match event {
                Event::Begin => running.push_back(begin(&sandbox)),
                Event::EndOldest => ended.extend(running.pop_front().map(|mut watch| watch.finish())),
                Event::EndNewest => ended.extend(running.pop_back().map(|mut watch| watch.finish())),
                Event::ToolAppends => {
                    sandbox.enter().append(&["file"], &format!("tool {count}\n")).unwrap();
                }
                Event::CommandChangesALine if running.is_empty() => {}
                Event::CommandChangesALine => {
                    sandbox.save("file", sandbox.text("file").replace(&line, "changed"));
                }
            }
        }
        ended.extend(running.into_iter().map(|mut watch| watch.finish()));
        prop_assert_eq!(ended.iter().flat_map(|effects| &effects.unrecorded).count(), 0);

        let count = |word| sandbox.text("file").matches(word).count();
        let by_tools = count("tool");
        let mut all_undone = true;
        for number in ended.iter().rev().filter_map(number) {
            let (text, changed) = (sandbox.text("file"), count("changed"));
            if sandbox.enter().revert(Some(number)).is_ok() {
                prop_assert!(count("changed") <= changed);
            } else {
                prop_assert_eq!(sandbox.text("file"), text);
                all_undone = false;
            }
            prop_assert_eq!(count("tool"), by_tools);
        }
        prop_assert!(!all_undone || sandbox.text("file").starts_with(&original));
    }
}

#[test]
fn a_change_is_shared_with_a_command_that_is_not_recorded_but_not_with_a_tool() {
    let sandbox = Sandbox::with(&[]);
    let beside_a_command = run(&sandbox, || {
        let inner = sandbox.enter().watch_command(Protection::PutBack, false);
        sandbox.save("a", "inner");
        assert!(inner.unwrap().finish().shared_changes.is_empty());
    });
    assert_eq!(beside_a_command.shared_changes, [1]);
    let beside_a_tool = run(&sandbox, || {
        sandbox.enter().create("b", "by the tool").unwrap();
        sandbox.save("a", "alone");
    });
    assert_eq!(number(&beside_a_tool), Some(3));
    assert!(beside_a_tool.shared_changes.is_empty());
}

#[test]
fn a_command_shares_no_change_once_it_has_finished_though_its_processes_go_on() {
    for records in [true, false] {
        let sandbox = Sandbox::with(&[]);
        let earlier = sandbox.enter().watch_command(Protection::PutBack, records);
        let mut earlier = earlier.unwrap();
        assert_eq!(run(&sandbox, || sandbox.save("a", "a")).shared_changes, [1]);
        earlier.finish();
        let later = run(&sandbox, || sandbox.save("b", "b"));
        assert_eq!(number(&later), Some(2));
        assert!(later.shared_changes.is_empty());
    }
}
