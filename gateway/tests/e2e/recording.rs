//! What a command changes, as a client sees it.

use serde_json::json;

use crate::harness::{Client, Setup, command, eventually};

#[test]
fn the_note_names_ten_files_and_counts_the_rest() {
    Setup::default()
        .script("touch a b c d e f g h i j k l")
        .each(|devkit| {
            let before = devkit.root.snapshot();
            let reply = devkit.call("exec_command", json!({"name": "go"}));
            assert_eq!(
                reply.note,
                "change 1: a, b, c, d, e, f, g, h, i, j, and 2 more"
            );
            assert_eq!(devkit.call("exec_command", json!({"name": "go"})).note, "");
            devkit.call("undo", json!({"change": 1}));
            assert_eq!(devkit.root.snapshot(), before);
        });
}

#[test]
fn commands_that_overlap_both_name_the_change_that_they_share() {
    let script =
        "[ -e first ] && exec touch second; touch first; until [ -e end ]; do sleep 0.05; done";
    Setup::default().script(script).each(|devkit| {
        let shared = |changes: &str| {
            format!("commands ran at the same time, so {changes} may hold the work of any of them")
        };
        let first = devkit.send("exec_command", json!({"name": "go"}));
        eventually("it starts", || devkit.root.join("first").exists());
        let second = devkit.call("exec_command", json!({"name": "go"}));
        assert_eq!(
            second.note,
            format!("change 1: second\n{}", shared("change 1"))
        );
        devkit.call("create", json!({"path": "end", "content": "x"}));
        assert_eq!(
            devkit.reply(first).note,
            format!("change 3: first\n{}", shared("changes 1 and 3"))
        );
    });
}

#[test]
fn a_bare_undo_passes_over_a_command() {
    Setup::default()
        .script("echo made >made")
        .file("f", "a\n")
        .each(|devkit| {
            devkit.call(
                "edit",
                json!({"path": "f", "old_text": "a", "content": "b"}),
            );
            devkit.call("exec_command", json!({"name": "go"}));
            assert_eq!(devkit.call("undo", json!({})).note, "undid 1 (edit)");
            assert_eq!(devkit.root.read("made"), "made\n");
        });
}

#[test]
fn a_bare_undo_of_reformatted_lines_names_the_since_to_use() {
    Setup::default()
        .script("echo 'a = 2' >f")
        .file("f", "a=1\n")
        .each(|devkit| {
            devkit.call(
                "edit",
                json!({"path": "f", "old_text": "1", "content": "2"}),
            );
            devkit.call("exec_command", json!({"name": "go"}));
            assert!(devkit.refuses("undo", json!({})).text.ends_with("since=1"));
            assert!(
                devkit
                    .call("diff", json!({"since": 1}))
                    .text
                    .ends_with("-a=1\n+a = 2\n")
            );
            devkit.call("undo", json!({"since": 1}));
            assert_eq!(devkit.root.read("f"), "a=1\n");
        });
}

#[test]
fn recording_can_be_turned_off() {
    let ini = "[commands]\nlist=go\ngo_cmdline=touch made\ngo_undo=false";
    let for_one = Setup::default().file(".nixdevkit/config.ini", ini);
    let for_all = Setup::default()
        .script("touch made")
        .env("DEVKIT_UNDO_MB", "0");
    for setup in [for_one, for_all] {
        let mut devkit = setup.embedded();
        assert_eq!(devkit.call("exec_command", json!({"name": "go"})).note, "");
        assert!(devkit.root.join("made").exists());
    }
}

#[test]
fn a_command_runs_although_it_cannot_be_recorded() {
    let mut devkit = Setup::default()
        .script("touch made")
        .env("XDG_CACHE_HOME", "/dev/null")
        .embedded();
    let reply = devkit.call("exec_command", json!({"name": "go"}));
    assert!(
        reply
            .note
            .starts_with("not recorded, so its changes cannot be undone: the cache folder"),
        "{reply:?}"
    );
    assert!(devkit.root.join("made").exists());
}

#[test]
fn the_next_program_records_what_a_killed_one_had_running() {
    let mut devkit = Setup::default()
        .script("rm f; touch started; sleep 300")
        .file("f", "precious")
        .embedded();
    let before = devkit.root.snapshot();
    devkit.send("exec_command", json!({"name": "go"}));
    eventually("it starts", || devkit.root.join("started").exists());
    devkit.program.kill();
    eventually("it is recorded", || {
        let mut next = Client::start(command("devkit").arg(devkit.root.path()));
        !next.attempt("undo", json!({"change": 1})).failed
    });
    assert_eq!(devkit.root.snapshot(), before);
}

#[test]
fn a_bare_undo_passes_over_a_command_that_was_redone() {
    let mut devkit = Setup::default().script("echo made >made").embedded();
    devkit.call("create", json!({"path": "own", "content": "x"}));
    devkit.call("exec_command", json!({"name": "go"}));
    devkit.call("undo", json!({"change": 2}));
    devkit.call("undo", json!({"redo": true}));
    assert_eq!(devkit.call("undo", json!({})).text, "own");
}
