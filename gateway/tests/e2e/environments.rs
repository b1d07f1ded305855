//! The programs beside git and each other, and with few descriptors.

use std::process::Command;

use serde_json::json;

use crate::harness::{Client, Setup, Tree, command};

/// A gateway on a root, started after `ulimit` with some arguments.
fn limited(root: &Tree, limit: &str) -> Client {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"ulimit {limit} && exec "$0" "$1""#)]);
    Client::start(shell.arg(command("devkit").get_program()).arg(root.path()))
}

#[test]
fn a_command_gets_the_open_file_limit_that_devkit_was_started_with() {
    let root = Setup::default().script("ulimit -Sn; cat").tree();
    let mut devkit = limited(&root, "-Sn 200");
    assert_eq!(
        devkit.call("exec_command", json!({"name": "go"})).text,
        "200\n"
    );
    root.write(
        ".nixdevkit/config.ini",
        "[commands]\nlist=go\ngo_cmdline=no-such-program\n",
    );
    assert!(
        devkit
            .attempt("exec_command", json!({"name": "go"}))
            .text
            .contains("No such file")
    );
}

#[test]
fn with_few_descriptors_parallel_writes_of_many_files_all_succeed() {
    let root = Tree::new();
    (0..20 * 40).for_each(|number| root.write(&format!("{}/{number}", number % 20), "old"));
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -n 256 && exec "$0" --http "$1""#]);
    let gateway = crate::harness::Program::listen(
        shell.arg(command("devkit").get_program()).arg(root.path()),
    );
    std::thread::scope(|scope| {
        for folder in 0..20 {
            let arguments =
                json!({"pattern": "old", "replacement": "new", "pathspec": folder.to_string()});
            scope.spawn(|| {
                let reply = gateway.attempt("sed", arguments);
                assert_eq!(
                    (reply.failed, reply.text.lines().count()),
                    (false, 40),
                    "{}",
                    reply.text
                );
            });
        }
    });
}

#[test]
fn no_service_repeats_a_number_of_another_after_the_journal_was_deleted() {
    Setup::default().file("a.md", "# A\n").each(|devkit| {
        devkit.call("md_delete_section", json!({"file": "a.md", "heading": "A"}));
        std::fs::remove_dir_all(devkit.root.join(".nixdevkit")).unwrap();
        assert_eq!(
            devkit
                .call("create", json!({"path": "b", "content": ""}))
                .note,
            "change 2"
        );
    });
}

#[test]
fn a_cancelled_write_that_is_still_planning_frees_its_connection() {
    Setup::default()
        .file("m.js", "var a=1;".repeat(200_000))
        .each(|devkit| {
            let slow = devkit.send(
                "sed",
                json!({"pattern": "a=1(.*TODO)?", "replacement": "a=2", "pathspec": "m.js"}),
            );
            let ping = devkit.request("ping", json!({}));
            devkit.response(ping);
            devkit.notify("notifications/cancelled", json!({"requestId": slow}));
            assert_eq!(devkit.call("grep", json!({"pattern": "a=2"})).text, "");
        });
}

#[test]
fn renames_and_moves_in_two_servers_break_no_link() {
    let root = Tree::new();
    let [mut renamer, mut mover] =
        [(); 2].map(|()| Client::start(command("devkit").arg(root.path())));
    for _ in 0..10 {
        root.write("a.md", "# A\n");
        root.write("target.md", "# Old\n");
        root.write("z.md", "# Z\n\n# Moved\n\n[x](target.md#old)\n");
        let rename = renamer.send(
            "md_rename_heading",
            json!({"file": "target.md", "heading": "Old", "new_heading": "New"}),
        );
        mover.call(
            "md_move_section",
            json!({"file": "z.md", "heading": "Moved", "to_file": "a.md"}),
        );
        assert!(!renamer.reply(rename).failed);
        assert!(root.read("a.md").contains("target.md#new"));
    }
}

#[test]
fn a_patch_has_gits_paths_in_a_folder_of_a_repository() {
    let root = Setup::default().file("app/src/f", "old\n").tree();
    assert!(
        Command::new("git")
            .arg("init")
            .current_dir(root.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut devkit = Client::start(command("devkit").arg(root.join("app")));
    let change = "diff --git a/app/src/f b/app/src/f\n--- a/app/src/f\n+++ b/app/src/f\n@@ -1 +1 @@\n-old\n+new\n";
    let create =
        |path: &str| format!("{change}--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+made\n");
    assert!(
        devkit
            .attempt("patch", json!({"patch": create("other/g")}))
            .text
            .contains("outside the root")
    );
    devkit.call("patch", json!({"patch": create("app/g")}));
    assert_eq!(
        [root.read("app/src/f"), root.read("app/g")],
        ["new\n", "made\n"]
    );
}

#[test]
fn a_mistyped_name_is_neither_created_by_a_patch_nor_taken_for_a_glob() {
    let devkit = &mut Setup::default()
        .file("main.rs", "x\n")
        .file("i.md", "# I\n")
        .embedded();
    devkit.refuses(
        "patch",
        json!({"patch": "--- mian.rs\n+++ mian.rs\n@@\n+// more\n"}),
    );
    devkit.refuses(
        "md_set_frontmatter",
        json!({"file": "[id].md", "updates": {"k": 1}}),
    );
}

#[test]
fn a_plain_part_after_a_bare_rename_is_for_its_own_file() {
    let devkit = &mut Setup::default()
        .file("a", "x\n")
        .file("b", "x\n")
        .embedded();
    let patch =
        "diff --git a/a b/n\nrename from a\nrename to n\n--- b\n+++ b\n@@ -1 +1 @@\n-x\n+y\n";
    devkit.call("patch", json!({"patch": patch}));
    assert_eq!(
        [devkit.root.read("n"), devkit.root.read("b")],
        ["x\n", "y\n"]
    );
}
