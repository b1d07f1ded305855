//! The stdio transport: order, bad messages, progress and the end.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Client, Setup, Tree, command, eventually, initialize, start_with_input};

#[test]
fn calls_take_effect_in_arrival_order_and_finish_after_the_end_of_input() {
    Setup::default()
        .file("f.md", "# L\n\n- 0\n")
        .script("tail -1 f.md >seen")
        .each(|devkit| {
            let mut reads = Vec::new();
            for n in 1..=100 {
                devkit.send(
                    "md_append_to_section",
                    json!({"file": "f.md", "heading": "L", "content": format!("- {n}")}),
                );
                reads.push(devkit.send(
                    "read",
                    json!({"path": "f.md", "line_range": format!("{}:", n + 2)}),
                ));
            }
            let last = devkit.send("exec_command", json!({"name": "go"}));
            devkit.close_stdin();
            for (n, id) in (1..).zip(reads) {
                assert_eq!(devkit.reply(id).text.trim_end(), format!("- {n}"));
            }
            assert!(!devkit.reply(last).failed && devkit.program.exit_status().success());
            assert_eq!(devkit.root.read("seen"), "- 100\n");
        });
}

#[test]
fn a_command_holds_up_nothing_reports_progress_and_is_stopped_at_the_end() {
    let ends: [fn(&mut Client); 2] = [Client::close_stdin, |client| {
        client.program.signal(Signal::TERM)
    }];
    std::thread::scope(|scope| {
        for end in ends {
            scope.spawn(move || {
                Setup::default().script("echo $$ >pid; exec sleep 300").each(|devkit| {
                    let params =
                        json!({"name": "exec_command", "arguments": {"name": "go"}, "_meta": {"progressToken": "p"}});
                    let id = devkit.request("tools/call", params);
                    let progress = devkit.message(|message| message["method"] == "notifications/progress");
                    assert_eq!(progress["params"], json!({"progressToken": "p", "progress": 1.0}));
                    eventually("it starts", || devkit.attempt("read", json!({"path": "pid"})).text.ends_with('\n'));

                    end(devkit);
                    assert!(devkit.response(id)["result"].is_object() && devkit.program.exit_status().success());
                    let pid = rustix::process::Pid::from_raw(devkit.root.read("pid").trim().parse().unwrap()).unwrap();
                    eventually("it ends", || rustix::process::test_kill_process(pid).is_err());
                });
            });
        }
    });
}

#[test]
fn a_command_that_is_stopped_at_the_end_of_input_gives_its_output_and_its_change() {
    let script = "echo begun; echo half >result; exec sleep 300";
    let mut devkit = Setup::default().script(script).embedded();
    let call = devkit.send("exec_command", json!({"name": "go"}));
    eventually("it writes", || {
        devkit.attempt("read", json!({"path": "result"})).text == "half\n"
    });
    devkit.close_stdin();
    let reply = devkit.reply(call);
    assert_eq!(reply.text, "begun\n");
    assert_eq!(
        reply.note,
        "stopped early, since Devkit is shutting down\nchange 1: result"
    );
    assert!(devkit.program.exit_status().success());
}

#[test]
fn a_cancelled_write_is_made_whole_or_not_at_all() {
    (0..200)
        .fold(Setup::default(), |setup, n| {
            setup.file(&format!("f{n}"), "old")
        })
        .each(|devkit| {
            let lock = std::fs::File::open(devkit.root.path()).unwrap();
            lock.lock().unwrap();
            let running = devkit.send(
                "sed",
                json!({"pattern": "old", "replacement": "new", "pathspec": "*"}),
            );
            eventually("it has its turn", || {
                devkit.root.join(".nixdevkit").exists()
            });
            let queued: Vec<_> = (0..100)
                .map(|_| devkit.send("rm", json!({"path": "f0"})))
                .collect();
            for id in queued.into_iter().chain([running]) {
                devkit.notify("notifications/cancelled", json!({"requestId": id}));
            }
            let ping = devkit.request("ping", json!({}));
            devkit.response(ping);
            let grep = devkit.send("grep", json!({"pattern": "new", "files_only": true}));
            devkit.close_stdin();
            lock.unlock().unwrap();
            assert!([0, 200].contains(&devkit.reply(grep).text.lines().count()));
        });
}

#[test]
fn a_bad_message_gets_its_error_and_the_connection_lives_on() {
    let mut devkit = Setup::default().embedded();
    let huge = format!(
        r#"{{"method":"tools/call","params":{{"a":"{}"}},"jsonrpc":"2.0","id":"huge"}}"#,
        "x".repeat(40 << 20)
    );
    for (line, id, code) in [
        (&b"\n{nonsense\xFF"[..], json!(null), -32700),
        (b"[]", json!(null), -32600),
        (huge.as_bytes(), json!("huge"), -32600),
        (br#"{"jsonrpc":"2.0","id":"a","method":"nope"}"#, json!("a"), -32601),
        (br#"{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"reed"}}"#, json!("b"), -32602),
        (
            br#"{"jsonrpc":"2.0","id":"c","method":"tools/call","params":{"name":"ls","arguments":1}}"#,
            json!("c"),
            -32602,
        ),
    ] {
        devkit.write_line(line);
        let response = devkit.message(|_| true);
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{response}");
    }
    devkit.call("ls", json!({}));
}

#[test]
fn a_request_of_sixteen_mebibytes_is_taken() {
    let content = "x".repeat(16 << 20);
    Setup::default().each(|devkit| {
        devkit.call("create", json!({"path": "big", "content": content}));
        assert!(devkit.root.read("big") == content);
    });
}

#[test]
fn every_revision_is_spoken() {
    let root = Tree::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::uninitialized(command("devkit").arg(root.path()));
        let id = client.request("initialize", initialize(revision));
        let result = client.response(id)["result"].take();
        assert_eq!(
            (&result["protocolVersion"], &result["serverInfo"]["name"]),
            (&json!(revision), &json!("devkit"))
        );
        client.call("ls", json!({}));
    }
}

#[test]
fn the_revision_without_a_handshake_hears_of_changes_by_subscribing() {
    let root = Tree::new();
    let mut client = Client::uninitialized(command("devkit").arg(root.path()));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    client.request(
        "subscriptions/listen",
        json!({"_meta": meta, "notifications": {"toolsListChanged": true}}),
    );
    client.message(|message| message["method"] == "notifications/subscriptions/acknowledged");
    root.write(".nixdevkit/config.ini", "[core]\nreadonly=1\n");
    let id = client.request("tools/call", json!({"_meta": meta, "name": "ls"}));
    assert!(!client.reply(id).failed);
    client.message(|message| message["method"] == "notifications/tools/list_changed");
    client.close_stdin();
    assert!(client.program.exit_status().success());
}

/// A client's whole input: the handshake, and some `reads` of the file `f`.
fn input_with(reads: usize) -> String {
    let read = json!({"name": "read", "arguments": {"path": "f"}});
    std::iter::once(("initialize", initialize("2025-06-18")))
        .chain(std::iter::repeat_n(("tools/call", read), reads))
        .enumerate()
        .map(|(id, (method, params))| {
            let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            request.to_string() + "\n"
        })
        .collect()
}

#[test]
fn replies_wait_for_a_client_that_reads_them_long_after_the_end_of_its_input() {
    let root = Tree::new();
    root.write("f", "a line\n".repeat(4000));
    let child = start_with_input(command("devkit").arg(root.path()), &input_with(30));
    // rmcp waits for five.
    std::thread::sleep(Duration::from_secs(8));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(output.stdout.lines().count(), 31);
}

#[test]
fn a_log_that_nobody_reads_holds_up_no_call() {
    let root = Tree::new();
    root.write("f", "a line\n");
    let mut devkit = command("devkit");
    devkit.arg(root.path()).env("RUST_LOG", "devkit=debug");
    // Their lines are far more than a pipe holds.
    let mut child = start_with_input(&mut devkit, &input_with(400));
    let stdout = BufReader::new(child.stdout.take().unwrap());
    let replies = std::thread::spawn(|| stdout.lines().count());
    eventually("it exits", || child.try_wait().unwrap().is_some());
    assert_eq!(replies.join().unwrap(), 401);
}
