//! The task tools.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Client, Setup, command};

const TASKS: &str = ".nixdevkit/tasks.txt";

#[test]
fn tasks_work_in_a_read_only_workspace_and_spare_a_persons_lines() {
    let setup = Setup::default().file(".nixdevkit/config.ini", "[core]\nreadonly=1\n");
    setup
        .file(TASKS, "\u{feff}Notes\r\n1. [x] a\r\n")
        .each(|devkit| {
            assert_eq!(
                devkit
                    .call(
                        "tasks_create",
                        json!({"description": "b\r\nc", "parent": 1})
                    )
                    .text,
                "ID: 1.1"
            );
            assert_eq!(
                devkit
                    .call(
                        "tasks_set_status",
                        json!({"ID": "1.1", "status": "in_progress"})
                    )
                    .text,
                "true"
            );
            assert_eq!(
                devkit.call("tasks_list", json!({})).text,
                "Notes\n1. [x] a\n1.1 [_] b c\n"
            );
            devkit.refuses("tasks_set_status", json!({"ID": "1", "status": "done"}));
            devkit.refuses("tasks_delete", json!({"ID": 1.1}));
            assert_eq!(
                devkit.call("tasks_delete", json!({"ID": "1.1"})).text,
                "true"
            );
            assert_eq!(devkit.root.read(TASKS), "\u{feff}Notes\r\n1. [x] a\r\n");
            assert_eq!(devkit.call("tasks_clear", json!({})).text, "true");
            assert_eq!(devkit.root.read(TASKS), "\u{feff}Notes\r\n");
        });
}

#[test]
fn two_servers_never_give_out_the_same_id() {
    Setup::default().each(|devkit| {
        let mut other = Client::start(command("devkit").arg(devkit.root.path()));
        let task = json!({"description": "t"});
        let sent: Vec<_> = (0..10)
            .map(|_| {
                (
                    devkit.send("tasks_create", task.clone()),
                    other.send("tasks_create", task.clone()),
                )
            })
            .collect();
        let ids: BTreeSet<_> = sent
            .into_iter()
            .flat_map(|(a, b)| [devkit.reply(a).text, other.reply(b).text])
            .collect();
        assert_eq!(ids, (1..=20).map(|id| format!("ID: {id}")).collect());
        assert_eq!(
            devkit.root.read(TASKS),
            (1..=20)
                .map(|id| format!("{id}. [ ] t\n"))
                .collect::<String>()
        );
    });
}
