//! Recording what a command changes. The test itself stands in for the command.

mod overlap;

use std::fs;

use devkit_workspace::{CommandEffects, Protection, Selection};
use proptest::collection::vec;
use proptest::prelude::{Strategy, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Sandbox, Tools};

const PATHS: &[&str] = &[
    "a",
    "b",
    "d",
    "d/a",
    "d/b",
    "d/e",
    "d/e/a",
    "new/deep/a",
    "é x",
];

#[derive(Clone, Copy, Debug)]
enum Action {
    Write,
    /// The same size, and the same modification time.
    EditUnseen,
    Chmod(u32),
    Symlink,
    HardLink,
    Rename,
    Delete,
    MakeFolder,
}

fn run(sandbox: &Sandbox, command: impl FnOnce()) -> CommandEffects {
    let mut watch = sandbox
        .enter()
        .watch_command(Protection::PutBack, true)
        .unwrap();
    command();
    watch.finish()
}

fn number(effects: &CommandEffects) -> Option<u64> {
    assert_eq!(effects.failure, None);
    effects.change.map(|change| change.number.unwrap())
}

fn cached_copies(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    let cached = sandbox.tree_of("../cache").into_iter();
    let copies = cached.filter(|(path, _)| {
        path.parent()
            .is_some_and(|folder| folder.ends_with("objects"))
    });
    copies.map(|(_, (_, bytes))| bytes).collect()
}

fn actions() -> impl Strategy<Value = Vec<(Action, &'static str, &'static str)>> {
    use Action::{Chmod, Delete, EditUnseen, HardLink, MakeFolder, Rename, Symlink, Write};
    let kinds = vec![
        Write,
        Write,
        EditUnseen,
        Chmod(0o700),
        Chmod(0o755),
        Chmod(0o444),
        Symlink,
        HardLink,
        Rename,
        Delete,
        MakeFolder,
    ];
    vec((select(kinds), select(PATHS), select(PATHS)), 1..8)
}

/// One that does not fit the tree does nothing.
fn perform(
    sandbox: &Sandbox,
    (action, path, other): (Action, &str, &str),
    count: usize,
) -> std::io::Result<()> {
    let place = sandbox.at(path);
    let clear = || fs::remove_file(&place).or_else(|_| fs::remove_dir_all(&place));
    match action {
        Action::Write => {
            fs::create_dir_all(place.parent().unwrap())?;
            fs::write(&place, format!("{other} {count}\n"))
        }
        Action::EditUnseen => {
            let modified = fs::metadata(&place)?.modified()?;
            fs::write(&place, vec![b'0' + count as u8; fs::read(&place)?.len()])?;
            fs::File::open(&place)?.set_modified(modified)
        }
        Action::Chmod(mode) => {
            let mode = if fs::metadata(&place)?.is_dir() {
                mode | 0o700
            } else {
                mode
            };
            fs::set_permissions(&place, std::os::unix::fs::PermissionsExt::from_mode(mode))
        }
        Action::Symlink => {
            let _ = clear();
            std::os::unix::fs::symlink(other, &place)
        }
        Action::HardLink => {
            let _ = clear();
            fs::hard_link(sandbox.at(other), &place)
        }
        Action::Rename => fs::rename(sandbox.at(other), &place),
        Action::Delete => clear(),
        Action::MakeFolder => {
            let _ = fs::remove_file(&place);
            fs::create_dir_all(&place)
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn undo_and_redo_take_any_commands_back_and_forth(commands in vec(actions(), 1..3)) {
        let sandbox = Sandbox::with(&["a", "b", "d/a", "d/e/a"]);
        let mut history = Vec::new();
        for command in commands {
            let before = sandbox.tree();
            let effects = run(&sandbox, || {
                for (count, action) in command.into_iter().enumerate() {
                    let _ = perform(&sandbox, action, count);
                }
            });
            prop_assert_eq!(number(&effects).is_some(), sandbox.tree() != before);
            history.extend(number(&effects).map(|number| (number, before, sandbox.tree())));
        }
        let workspace = sandbox.enter();
        for (number, before, after) in history.into_iter().rev() {
            workspace.revert(Some(number)).unwrap();
            prop_assert_eq!(&sandbox.tree(), &before);
            workspace.redo().unwrap();
            prop_assert_eq!(&sandbox.tree(), &after);
            workspace.revert(Some(number)).unwrap();
        }
    }
}

#[test]
fn a_changed_gitignore_makes_no_file_look_created_or_deleted() {
    let sandbox = Sandbox::with(&["target/built", "source"]);
    sandbox.save(".gitignore", "target\n");
    let before = sandbox.tree();
    let effects = run(&sandbox, || sandbox.save(".gitignore", "source\n"));
    assert_eq!(effects.paths, [".gitignore"]);
    sandbox.enter().revert(number(&effects)).unwrap();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn what_tools_do_meanwhile_is_not_the_commands() {
    let sandbox = Sandbox::with(&["edited", "moved/a", "removed", "earlier", "own"]);
    let tools = sandbox.enter();
    let earlier = tools.append(&["earlier"], "+").unwrap();
    let effects = run(&sandbox, || {
        tools.append(&["edited"], "+").unwrap();
        tools.mv("moved", "elsewhere/moved").unwrap();
        tools.rm("removed").unwrap();
        tools.create("new/file", "").unwrap();
        tools.revert(Some(earlier)).unwrap();
        tools.revert(tools.append(&["own"], "+").ok()).unwrap();
        sandbox.save("own", "changed");
    });
    assert_eq!(effects.paths, ["own"]);
}

#[test]
fn a_tool_and_a_command_that_change_one_file_are_undone_apart() {
    let lines: String = (0..20).map(|line| format!("{line}\n")).collect();
    let sandbox = Sandbox::with(&[]);
    sandbox.save("file", &lines);
    let tools = sandbox.enter();
    let effects = run(&sandbox, || {
        tools.append(&["file"], "by the tool\n").unwrap();
        sandbox.save(
            "file",
            sandbox.text("file").replacen("0", "by the command", 1),
        );
    });
    tools.revert(number(&effects)).unwrap();
    assert_eq!(sandbox.text("file"), lines + "by the tool\n");
}

#[test]
fn a_large_file_is_restored_and_a_huge_one_is_named() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("large", vec![b'x'; 3 << 20]);
    fs::File::create(sandbox.at("huge"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    let effects = run(&sandbox, || {
        sandbox.save("large", "cut");
        fs::remove_file(sandbox.at("huge")).unwrap();
    });
    assert_eq!(effects.unrecorded, ["huge"]);
    sandbox.enter().revert(number(&effects)).unwrap();
    assert_eq!(sandbox.stat("large").len(), 3 << 20);
}

#[test]
fn a_change_that_the_history_cannot_hold_leaves_a_gap() {
    let mut sandbox = Sandbox::with(&["a"]);
    sandbox.settings.undo_mb = 1;
    sandbox.save("large", vec![b'x'; 2 << 20]);
    sandbox.enter().append(&["a"], "+").unwrap();
    let effects = run(&sandbox, || fs::remove_file(sandbox.at("large")).unwrap());
    assert!(effects.failure.unwrap().contains("--undo-mb"));
    let refusal = sandbox
        .enter()
        .undo(Selection::Since(1), None, None)
        .unwrap_err();
    assert!(refusal.to_string().contains("change 2 was not kept"));
}

#[test]
fn the_cache_keeps_only_the_latest_version_and_no_secret() {
    let sandbox = Sandbox::with(&["a", ".env"]);
    for version in ["two", "three"] {
        run(&sandbox, || sandbox.save("a", version));
    }
    assert_eq!(cached_copies(&sandbox), [b"two"]);
}

#[test]
fn a_persons_save_of_a_covered_file_is_not_put_back() {
    let sandbox = Sandbox::with(&[".claude/settings.json"]);
    let mut watch = sandbox
        .enter()
        .watch_command(Protection::Covered, true)
        .unwrap();
    sandbox.save(".claude/settings.json", "mine");
    assert!(watch.finish().put_back.paths.is_empty());
    assert_eq!(sandbox.text(".claude/settings.json"), "mine");
}

#[test]
fn a_new_repository_keeps_its_settings_unless_they_name_a_program() {
    let sandbox = Sandbox::with(&[]);
    let effects = run(&sandbox, || {
        sandbox.save("plain/.git/config", "[core]\nbare = false\n");
        sandbox.save("planted/.git/config", "[core]\nfsmonitor = ./run\n");
    });
    assert_eq!(effects.put_back.paths, ["planted/.git/config"]);
}

#[test]
fn only_the_output_of_the_last_twenty_runs_is_kept() {
    let sandbox = Sandbox::with(&[]);
    let workspace = sandbox.enter();
    for _ in 0..21 {
        workspace.keep_output().unwrap();
    }
    assert!(workspace.stream_output("run:1").is_err());
    assert!(workspace.stream_output("run:2").unwrap().is_some());
    sandbox.save("run:2", "a file");
    assert!(workspace.stream_output("run:2").unwrap().is_none());
}

#[test]
fn a_tools_write_over_a_running_commands_line_is_undone_with_it() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save("file", "first\n");
    let tools = sandbox.enter();
    run(&sandbox, || {
        sandbox.save("file", "by the command");
        tools.append(&["file"], " and the tool\n").unwrap();
    });
    tools.undo(Selection::Since(1), None, None).unwrap();
    assert_eq!(sandbox.text("file"), "first\n");
}

#[test]
fn a_second_command_does_not_restore_what_the_first_has_tampered_with() {
    let sandbox = Sandbox::with(&[".mcp.json", ".git/HEAD", ".git/hooks/pre-push"]);
    let before = sandbox.text(".mcp.json");
    let mut second = None;
    run(&sandbox, || {
        sandbox.save(".mcp.json", "tampered");
        sandbox.save(".git/hooks/pre-commit", "planted");
        second = sandbox
            .enter()
            .watch_command(Protection::PutBack, true)
            .ok();
    });
    second.unwrap().finish();
    assert_eq!(sandbox.text(".mcp.json"), before);
    assert!(!sandbox.at(".git/hooks/pre-commit").exists());
}

#[test]
fn a_new_git_file_may_not_lead_to_settings_that_nothing_protects() {
    let sandbox = Sandbox::with(&["d/a", "store/HEAD"]);
    let effects = run(&sandbox, || sandbox.save("d/.git", "gitdir: ../store\n"));
    assert_eq!(effects.put_back.paths, ["d/.git"]);
}
