//! What a bare `undo` means.

use serde_json::{Value, json};

use crate::harness::{Client, Setup, command};

fn new(path: &str) -> Value {
    json!({"path": path, "content": ""})
}

fn idle_sed() -> Value {
    json!({"pattern": "absent", "replacement": "", "pathspec": "**"})
}

#[test]
fn it_walks_back_through_the_connections_own_writes() {
    Setup::default().file("n.md", "# A\n").each(|devkit| {
        let mut other = Client::start(command("devkit").arg(devkit.root.path()));
        devkit.call("create", new("mine"));
        devkit.call("md_delete_section", json!({"file": "n.md", "heading": "A"}));
        other.call("create", new("theirs"));
        assert_eq!(devkit.call("undo", json!({})).text, "n.md");
        assert_eq!(devkit.call("undo", json!({})).text, "mine");
        assert_eq!(
            devkit.refuses("undo", json!({})).text,
            "nothing was undone, since this connection has no change left; the latest of all is \
             not yours; to take it back, pass change=3 (create: theirs)"
        );
    });
}

#[test]
fn it_does_not_pass_a_call_that_failed_or_changed_nothing() {
    let devkit = &mut Setup::default().embedded();
    devkit.call("create", new("mine"));
    for (tool, arguments) in [
        ("sed", idle_sed()),
        ("create", new("mine")),
        ("edit", json!({"misspelt": 1})),
    ] {
        devkit.attempt(tool, arguments);
        assert!(
            devkit
                .refuses("undo", json!({}))
                .text
                .ends_with("pass change=1 (create: mine)"),
            "{tool}"
        );
    }
    assert_eq!(devkit.call("undo", json!({"change": 1})).text, "mine");
}

#[test]
fn dry_runs_reads_and_tasks_are_no_writes() {
    let devkit = &mut Setup::default().embedded();
    devkit.call("create", new("mine"));
    devkit.call("rm", json!({"path": "mine", "dry_run": "true"}));
    devkit.call("undo", json!({"dry_run": true}));
    devkit.attempt("read", json!({"path": "absent"}));
    devkit.call("tasks_create", json!({"description": "moor"}));
    assert_eq!(devkit.call("undo", json!({})).text, "mine");
}

#[test]
fn clients_without_a_session_count_as_one_connection() {
    let (gateway, root) = Setup::default().http();
    gateway.attempt("create", new("first"));
    gateway.attempt("sed", idle_sed());
    assert!(
        gateway
            .attempt("undo", json!({}))
            .text
            .contains("changed nothing")
    );

    gateway.attempt("create", new("second"));
    let mut other = Client::start(command("devkit").arg(root.path()));
    other.call("create", new("theirs"));
    assert!(gateway.attempt("undo", json!({})).text.contains("change=2"));
    other.call("undo", json!({}));
    assert_eq!(gateway.attempt("undo", json!({})).text, "second");
}

#[test]
fn it_says_so_once_if_another_has_undone_the_latest_change() {
    let devkit = &mut Setup::default().embedded();
    devkit.call("create", new("first"));
    devkit.call("create", new("second"));
    Client::start(command("devkit").arg(devkit.root.path())).call("undo", json!({}));
    assert!(
        devkit
            .refuses("undo", json!({}))
            .text
            .ends_with("pass change=1 (create: first)")
    );
    assert_eq!(devkit.call("undo", json!({})).text, "first");
}

#[test]
fn it_does_not_take_a_change_that_only_has_the_same_number() {
    let devkit = &mut Setup::default().embedded();
    devkit.call("create", new("mine"));
    std::fs::remove_dir_all(devkit.root.join(".nixdevkit")).unwrap();
    Client::start(command("devkit").arg(devkit.root.path())).call("create", new("theirs"));
    assert!(
        devkit
            .refuses("undo", json!({}))
            .text
            .contains("no longer in the history")
    );
}

#[test]
fn a_run_of_changes_is_shown_undone_and_redone() {
    Setup::default().file("f", "a\n").each(|devkit| {
        devkit.call(
            "edit",
            json!({"path": "f", "old_text": "a", "content": "b"}),
        );
        devkit.call("create", json!({"path": "g", "content": "new\n"}));
        let patch = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n";
        assert_eq!(
            devkit.call("diff", json!({"since": 1, "path1": "f"})).text,
            patch
        );
        assert_eq!(
            devkit.call("undo", json!({"since": 1})).note,
            "undid 2 changes, from 1 to 2"
        );
        assert_eq!(devkit.call("diff", json!({"since": 1})).text, "");
        assert_eq!(devkit.call("undo", json!({"redo": true})).text, "f\ng");
        assert_eq!(devkit.call("undo", json!({})).note, "undid 2 (create)");
        devkit.refuses("undo", json!({"change": 1, "since": 1}));
    });
}
