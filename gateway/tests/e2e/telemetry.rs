//! What really arrives at a collector, and in the logs.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::process::Command;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{
    Client, Collector, Program, Received, Setup, Tree, attribute, command, eventually, message,
};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const SECRET: &str = "xyzzy";

/// The way from each span of the client's trace up to the client, as `program:name` joined by
/// ` < `.
fn chains(received: &Received) -> BTreeSet<String> {
    let hex = |bytes: &[u8]| {
        bytes
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    let spans: Vec<_> = received
        .spans
        .iter()
        .filter(|(_, span)| hex(&span.trace_id) == TRACE)
        .collect();
    let chain = |first| {
        let up = std::iter::successors(Some(first), |(_, child): &&(_, _)| {
            let child: &opentelemetry_proto::tonic::trace::v1::Span = child;
            spans
                .iter()
                .copied()
                .find(|(_, span)| span.span_id == child.parent_span_id)
        });
        let up: Vec<_> = up.collect();
        assert!(PARENT.contains(&format!("-{}-", hex(&up.last().unwrap().1.parent_span_id))));
        up.iter()
            .map(|(program, span)| format!("{program}:{}", span.name))
            .collect::<Vec<_>>()
            .join(" < ")
    };
    spans.iter().copied().map(chain).collect()
}

#[test]
fn one_trace_crosses_all_four_programs_and_holds_no_secret() {
    let root = Setup::default()
        .file("f.md", format!("# A\n\n{SECRET}\n"))
        .file("../token", SECRET);
    let root = root
        .file(
            ".nixdevkit/config.ini",
            "[commands]\nlist=say\nsay_cmdline=echo\nsay_arguments=word\n",
        )
        .tree();
    let collector = Collector::start();
    let start = |command: &mut Command| {
        command
            .env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
            .env("RUST_LOG", "trace")
            .env("DEVKIT_TOKEN", SECRET);
        Program::listen(command.args(["--log-format", "json"]))
    };
    let markdown = start(command("devkit-markdown").arg(root.path()));
    let files = start(command("devkit-files").arg(root.path()));
    let web = start(command("devkit-web").args(["--allow-net", "127.0.0.1"]));
    let mut gateway = command("devkit");
    for (name, service) in [("markdown", &markdown), ("files", &files), ("web", &web)] {
        gateway
            .args([
                format!("--{name}-url"),
                service.url(),
                format!("--{name}-token-file"),
            ])
            .arg(root.join("../token"));
    }
    let gateway = start(gateway.arg("--http"));

    let token = format!("Authorization: Bearer {SECRET}");
    let header = format!("traceparent: {PARENT}");
    let other = "traceparent: 00-11111111111111111111111111111111-1111111111111111-01";
    for (tool, arguments, header, meta) in [
        (
            "md_append_to_section",
            json!({"file": "f.md", "heading": "A", "content": SECRET}),
            other,
            json!({"traceparent": PARENT}),
        ),
        (
            "md_get_section",
            json!({"file": "f.md", "heading": SECRET}),
            &header,
            json!({}),
        ),
        ("grep", json!({"pattern": SECRET}), &header, json!({})),
        (
            "exec_command",
            json!({"name": "say", "arguments": [SECRET]}),
            &header,
            json!({}),
        ),
        (
            "w3m-dump",
            json!({"url": format!("{}/healthz?q={SECRET}", gateway.url())}),
            &header,
            json!({}),
        ),
    ] {
        let call = message(
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": meta}),
        );
        assert_eq!(
            gateway.http("POST /mcp", &[&token, header], &call).status,
            200
        );
    }
    for mut program in [gateway, markdown, files, web] {
        program.signal(Signal::TERM);
        assert!(program.exit_status().success());
        let log = program.log();
        let lines: Vec<serde_json::Value> = log
            .lines()
            .map(|line| serde_json::from_str(line).expect(line))
            .collect();
        assert!(lines.iter().any(|line| line["trace_id"] == TRACE), "{log}");
        assert!(!log.contains(SECRET), "{log}");
    }

    let received = collector.received();
    let append = "devkit.markdown.v1.MarkdownService/AppendToSection";
    assert!(!format!("{received:?}").contains(SECRET));
    let chains = chains(&received);
    let exec = "devkit.files.v1.CommandService/ExecCommand";
    let fetch = "devkit.web.v1.WebService/ReadPage";
    for (service, rpc, tool, steps) in [
        (
            "markdown",
            append,
            "md_append_to_section",
            &["lock", "parse", "write"][..],
        ),
        ("files", exec, "exec_command", &["exec", "lock"]),
        ("web", fetch, "w3m-dump", &["fetch", "extract"]),
    ] {
        for step in steps {
            let chain = format!(
                "devkit-{service}:{step} < devkit-{service}:{rpc} < devkit:{rpc} < \
                 devkit:tools/call {tool}"
            );
            assert!(chains.contains(&chain), "{chain} is not in {chains:#?}");
        }
    }
    let failed = &received
        .spans
        .iter()
        .find(|(_, span)| span.name == "tools/call md_get_section")
        .unwrap()
        .1;
    let keys = [
        "mcp.method.name",
        "gen_ai.tool.name",
        "jsonrpc.request.id",
        "mcp.protocol.version",
        "network.transport",
        "error.type",
    ];
    assert_eq!(
        keys.map(|key| attribute(&failed.attributes, key)),
        [
            "tools/call",
            "md_get_section",
            "1",
            "2025-03-26",
            "tcp",
            "tool_error"
        ]
    );

    // A missing section is the caller's failure, and not the service's.
    let side = |program: &str| {
        let mut spans = received.spans.iter();
        let found =
            spans.find(|(sender, span)| sender == program && span.name.ends_with("/GetSection"));
        let attributes = &found.unwrap().1.attributes;
        ["error.type", "server.address"].map(|key| attribute(attributes, key))
    };
    assert_eq!(side("devkit"), ["NOT_FOUND", "127.0.0.1"]);
    assert_eq!(side("devkit-markdown"), ["", ""]);

    let metrics: BTreeSet<_> = received
        .metrics
        .iter()
        .map(|(program, metric)| format!("{program} {} {}", metric.name, metric.unit))
        .collect();
    let served = ["markdown", "files", "web"]
        .map(|name| format!("devkit-{name} rpc.server.call.duration s"));
    let sent =
        ["mcp.server.operation", "rpc.client.call"].map(|name| format!("devkit {name}.duration s"));
    assert_eq!(metrics, served.into_iter().chain(sent).collect());
}

#[test]
fn an_embedded_call_has_the_same_spans_and_they_are_flushed_at_the_end_of_stdin() {
    let collector = Collector::start();
    let mut devkit = Setup::default()
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .embedded();
    devkit.request(
        "tools/call",
        json!({"name": "ls", "_meta": {"traceparent": PARENT}}),
    );
    devkit.close_stdin();
    assert!(devkit.program.exit_status().success());
    let rpc = "devkit:devkit.files.v1.FileService/List";
    assert!(
        chains(&collector.received()).contains(&format!("{rpc} < {rpc} < devkit:tools/call ls"))
    );
}

#[test]
fn a_collector_that_never_answers_holds_up_neither_calls_nor_the_exit() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let setup = Setup::default().env(
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        &format!("http://{}", silent.local_addr().unwrap()),
    );
    let mut devkit = setup
        .env("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000")
        .env("OTEL_BSP_SCHEDULE_DELAY", "1")
        .embedded();
    (0..1000).for_each(|_| drop(devkit.call("ls", json!({}))));
    devkit.close_stdin();
    assert!(devkit.program.exit_status().success());
}

#[test]
fn traces_go_out_by_http_to_an_endpoint_without_a_scheme() {
    let (sender, bodies) = std::sync::mpsc::channel();
    let receive = move |body: bytes::Bytes| async move { sender.send(body).unwrap() };
    let routes = axum::Router::new().route("/v1/traces", axum::routing::post(receive));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let address = listener.local_addr().unwrap().to_string();
    runtime.spawn(axum::serve(listener, routes).into_future());

    let mut devkit = Setup::default()
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", &address)
        .env("OTEL_EXPORTER_OTLP_INSECURE", "TRUE")
        .env("OTEL_EXPORTER_OTLP_PROTOCOL", "HTTP/protobuf")
        .env("OTEL_BSP_SCHEDULE_DELAY", "10")
        .embedded();
    devkit.call("ls", json!({}));
    eventually("the call's span arrives", || {
        let requests = bodies
            .try_iter()
            .map(|body| ExportTraceServiceRequest::decode(body).unwrap());
        let batches = requests.flat_map(|request| request.resource_spans);
        let mut spans = batches
            .flat_map(|batch| batch.scope_spans)
            .flat_map(|scope| scope.spans);
        spans.any(|span| span.name == "tools/call ls")
    });
}

#[test]
fn a_line_of_text_ends_with_its_trace_id_even_if_nothing_is_exported() {
    let root = Tree::new();
    // The warning about it is logged deep in the service, while its call blocks.
    root.write(".nixdevkit/config.ini", "[commands]\nmalformed\n");
    let mut devkit = Client::start(command("devkit").arg(root.path()));
    let call = json!({"name": "ls", "arguments": {}, "_meta": {"traceparent": PARENT}});
    let id = devkit.request("tools/call", call);
    devkit.response(id);
    devkit.close_stdin();
    assert!(devkit.program.exit_status().success());
    let log = devkit.program.log();
    let warning = log.lines().find(|line| line.contains("malformed line"));
    let ending = format!(" trace_id={TRACE}");
    assert!(warning.is_some_and(|line| line.ends_with(&ending)), "{log}");
}
