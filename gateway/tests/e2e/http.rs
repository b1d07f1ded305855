//! The HTTP transports, their guards, and their behaviour under bad clients, load and shutdown.

use std::io::Write;
use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::{Value, json};

use crate::harness::{
    Program, Reply, Response, Setup, Tree, call_message, eventually, initialize, message,
};

/// Runs until the file `go` exists.
const WAITER: &str = "echo $$ >pid; until [ -e go ]; do sleep 0.05; done; echo done";

fn started(root: &Tree) -> Pid {
    eventually("it starts", || {
        std::fs::read_to_string(root.join("pid")).is_ok_and(|pid| pid.ends_with('\n'))
    });
    Pid::from_raw(root.read("pid").trim().parse().unwrap()).unwrap()
}

/// Opens an SSE session, and gives its stream and the request that feeds it.
fn session(gateway: &Program) -> (Response, String) {
    let mut stream = gateway.http("GET /sse", &[], "");
    let post = format!("POST {}", stream.event().unwrap());
    assert_eq!(
        gateway
            .http(&post, &[], &message("initialize", initialize("2024-11-05")))
            .status,
        202
    );
    assert!(stream.event().unwrap().contains("serverInfo"));
    (stream, post)
}

fn reply(event: Option<String>) -> Reply {
    Reply::of(&serde_json::from_str(&event.unwrap()).unwrap())
}

#[test]
fn any_revision_is_answered_without_a_session() {
    let (gateway, _root) = Setup::default().file("f", "").http();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let response = gateway.http(
            "POST /mcp",
            &[],
            &message("initialize", initialize(revision)),
        );
        assert!(!response.head.contains("session"));
        assert_eq!(response.json()["result"]["protocolVersion"], revision);
        let headers = [&format!("MCP-Protocol-Version: {revision}"), "Accept: */*"];
        assert_eq!(
            Reply::of(
                &gateway
                    .http("POST /mcp", &headers, &call_message("ls", json!({})))
                    .json()
            )
            .text,
            "f"
        );
    }
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let headers = [
        "MCP-Protocol-Version: 2026-07-28",
        "Mcp-Method: tools/call",
        "Mcp-Name: ls",
    ];
    let response = gateway.http(
        "POST /mcp",
        &headers,
        &message("tools/call", json!({"name": "ls", "_meta": meta})),
    );
    assert_eq!(Reply::of(&response.json()).text, "f");
}

#[test]
fn every_mcp_route_checks_token_host_and_origin() {
    let flags = [
        "--allowed-hosts",
        "notes",
        "--allowed-origins",
        "https://app.example",
    ];
    let (gateway, _root) = Setup::default()
        .env("DEVKIT_TOKEN", "secret")
        .flags(&flags)
        .http();
    let token = "Authorization: Bearer secret";
    let ping = message("ping", json!({}));
    for (route, allowed) in [
        ("POST /mcp", 200),
        ("GET /sse", 200),
        ("POST /messages?sessionId=x", 404),
    ] {
        for (headers, status) in [
            (&[][..], 401),
            (&["Authorization: Bearer secre"], 401),
            (&[token, "Host: other.example"], 403),
            (&[token, "Origin: https://other.example"], 403),
            (&[token, "Origin: null"], 403),
            (
                &[token, "Host: notes:8080", "Origin: https://app.example"],
                allowed,
            ),
            (&[token, "Origin: http://localhost:6274"], allowed),
        ] {
            assert_eq!(
                gateway.http(route, headers, &ping).status,
                status,
                "{route} {headers:?}"
            );
        }
    }
    assert!(
        gateway
            .http("GET /sse", &["Host: other.example"], "")
            .text()
            .contains("--allowed-hosts")
    );
    let preflight = gateway.http("OPTIONS /mcp", &["Origin: https://app.example"], "");
    assert!(
        preflight.status == 204 && preflight.head.contains("allow-origin: https://app.example")
    );
    assert_eq!(
        ["GET /healthz", "GET /readyz"]
            .map(|route| gateway.http(route, &["Host: other.example"], "").status),
        [200; 2]
    );
}

#[test]
fn bad_requests_get_their_errors_and_a_stalled_one_costs_others_nothing() {
    let (gateway, _root) = Setup::default().http();
    let mut stalled = TcpStream::connect(gateway.address()).unwrap();
    stalled
        .write_all(b"POST /mcp HTTP/1.0\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        .unwrap();
    let (_stream, post) = session(&gateway);
    for route in ["POST /mcp", &post] {
        for (body, status, code) in [
            ("{nonsense", 400, -32700),
            ("[]", 400, -32600),
            (&" ".repeat(17 << 20), 413, -32600),
        ] {
            let response = gateway.http(route, &[], body);
            assert_eq!(
                (response.status, response.json()["error"]["code"].take()),
                (status, Value::from(code))
            );
        }
    }
    assert_eq!(
        gateway
            .http("POST /mcp", &[], &call_message("reed", json!({})))
            .json()["error"]["code"],
        -32602
    );
    assert_eq!(gateway.http("GET /mcp", &[], "").status, 405);
    assert!(
        !gateway
            .attempt(
                "create",
                json!({"path": "f", "content": "x".repeat(16 << 20)})
            )
            .failed
    );
    assert_eq!(Response::read(stalled).status, 408);
}

#[test]
fn sse_sessions_are_kept_apart_and_end_with_their_stream() {
    let (gateway, root) = Setup::default()
        .file("a", "a")
        .file("b", "b")
        .script(WAITER)
        .http();
    let [(mut a, to_a), (mut b, to_b)] = [session(&gateway), session(&gateway)];
    gateway.http(&to_a, &[], &call_message("read", json!({"path": "a"})));
    gateway.http(&to_b, &[], &call_message("read", json!({"path": "b"})));
    assert_eq!([reply(a.event()).text, reply(b.event()).text], ["a", "b"]);

    gateway.http(
        &to_a,
        &[],
        &call_message("exec_command", json!({"name": "go", "timeout": 600})),
    );
    let pid = started(&root);
    drop(a);
    eventually("the command ends", || test_kill_process(pid).is_err());
    assert_eq!(
        gateway.http(&to_a, &[], &message("ping", json!({}))).status,
        404
    );
}

#[test]
fn excess_load_is_told_to_retry_and_a_disconnect_frees_its_place() {
    let (gateway, root) = Setup::default()
        .script(WAITER)
        .flags(&["--max-calls", "1"])
        .http();
    let caller = gateway.open(
        "POST /mcp",
        &[],
        &call_message("exec_command", json!({"name": "go", "timeout": 600})),
    );
    let pid = started(&root);
    let refused = gateway.attempt("ls", json!({}));
    assert!(
        refused.failed && refused.text.contains("retry"),
        "{refused:?}"
    );
    drop(caller);
    eventually("the command ends", || test_kill_process(pid).is_err());
    assert!(!gateway.attempt("ls", json!({})).failed);
}

#[test]
fn a_gateway_under_nohup_outlives_a_hangup() {
    let root = Tree::new();
    let mut nohup = std::process::Command::new("nohup");
    nohup
        .args([env!("CARGO_BIN_EXE_devkit"), "--http"])
        .arg(root.path())
        .env_remove("RUST_LOG");
    let gateway = Program::listen(nohup.stdin(Stdio::null()).stdout(Stdio::null()));
    gateway.signal(Signal::HUP);
    assert!((0..20).all(|_| gateway.http("GET /readyz", &[], "").status == 200));
}

#[test]
fn a_signal_fails_readiness_and_drains_the_calls_in_flight() {
    let (mut gateway, root) = Setup::default().script(WAITER).http();
    let (mut idle, _) = session(&gateway);
    let caller = gateway.open(
        "POST /mcp",
        &[],
        &call_message("exec_command", json!({"name": "go"})),
    );
    started(&root);
    gateway.signal(Signal::TERM);
    assert_eq!(idle.event(), None);
    let readiness = gateway.http("GET /readyz", &[], "");
    let late = gateway.http("POST /mcp", &[], &call_message("ls", json!({})));
    root.write("go", "");
    assert!(late.status == 503 && late.head.contains("retry-after"));
    assert_eq!(
        (readiness.status, readiness.json()["status"].take()),
        (503, json!("shutting down"))
    );
    assert_eq!(Reply::of(&Response::read(caller).json()).text, "done\n");
    assert!(gateway.exit_status().success());
}
