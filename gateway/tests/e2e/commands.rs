//! Configured commands, and the end of their processes.

use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::json;

use crate::harness::{Devkit, Setup, eventually};

const CONFIG: &str = ".nixdevkit/config.ini";
/// The shell becomes the sleeper, so that Devkit reaps it and no zombie is left to be mistaken for
/// it.
const SLEEPER: &str = "echo $$ >pid; exec sleep 300";

/// Starts the sleeper, and gives the call's ID and the process's.
fn start(devkit: &mut Devkit) -> (u64, Pid) {
    let call = devkit.send("exec_command", json!({"name": "go", "timeout": 600}));
    eventually("it starts", || {
        std::fs::read_to_string(devkit.root.join("pid")).is_ok_and(|pid| pid.ends_with('\n'))
    });
    (
        call,
        Pid::from_raw(devkit.root.read("pid").trim().parse().unwrap()).unwrap(),
    )
}

#[test]
fn a_command_is_there_as_soon_as_it_is_configured() {
    Setup::default().each(|devkit| {
        assert_eq!(devkit.call("available_commands", json!({})).text, "");
        let ini = "[commands]\r\nlist=say,idle\r\nsay_cmdline=echo\r\nsay_arguments=a, \
                   b\r\nidle_description=Rests";
        devkit.root.write(CONFIG, ini);
        assert_eq!(
            devkit.call("available_commands", json!({})).text,
            "Command: say\nArguments: a\nArguments: b\n\nCommand: idle\nArguments: no arguments \
             are taken, invoke without arguments\nDescription: Rests"
        );
        let reply = devkit.call(
            "exec_command",
            json!({"name": "say", "arguments": ["$PATH", 2]}),
        );
        assert_eq!((&*reply.text, &*reply.note), ("$PATH 2\n", ""));
        devkit.refuses(
            "exec_command",
            json!({"name": "say", "arguments": ["a", "b"], "timeout": 0}),
        );
    });
}

#[test]
fn long_output_loses_its_middle_and_a_failure_is_noted() {
    Setup::default()
        .script("yes 123456789 | head -n 1000; exit 3")
        .env("DEVKIT_MAX_OUTPUT_KB", "1")
        .each(|devkit| {
            let reply = devkit.call("exec_command", json!({"name": "go"}));
            let half = "123456789\n".repeat(46);
            assert_eq!(
                reply.text,
                format!("{half}[… 9080 bytes omitted …]\n{half}")
            );
            assert_eq!(
                reply.note,
                "exit status 3\nthe output was too long, so 9080 bytes of its middle are omitted"
            );
        });
}

#[test]
fn a_timeout_is_announced_before_the_output() {
    Setup::default().script("exec sleep 300").each(|devkit| {
        let reply = devkit.call("exec_command", json!({"name": "go", "timeout": 1}));
        assert_eq!(reply.text, "Command timed out. Partial output.\n");
    });
}

#[test]
fn a_command_gets_the_environment_without_the_secrets() {
    let setup = Setup::default()
        .script("echo \"$DEVKIT_TOKEN$OTEL_EXPORTER_OTLP_HEADERS$MINE\"")
        .env("MINE", "kept");
    let mut devkit = setup
        .env("DEVKIT_TOKEN", "secret")
        .env("OTEL_EXPORTER_OTLP_HEADERS", "key=secret")
        .embedded();
    assert_eq!(
        devkit.call("exec_command", json!({"name": "go"})).text,
        "kept\n"
    );
}

#[test]
fn cancelling_the_call_ends_the_process() {
    Setup::default().script(SLEEPER).each(|devkit| {
        let (call, process) = start(devkit);
        devkit.notify("notifications/cancelled", json!({"requestId": call}));
        eventually("the process ends", || test_kill_process(process).is_err());
    });
}

#[test]
fn losing_the_gateway_ends_the_process() {
    let mut devkit = Setup::default().script(SLEEPER).split();
    let (_, process) = start(&mut devkit);
    devkit.program.kill();
    eventually("the process ends", || test_kill_process(process).is_err());
}

#[test]
fn a_service_that_shuts_down_answers_and_leaves_no_process() {
    let mut devkit = Setup::default().script(SLEEPER).split();
    let (call, process) = start(&mut devkit);
    devkit.services[1].signal(Signal::TERM);
    assert_eq!(
        devkit.reply(call).note,
        "stopped early, since Devkit is shutting down"
    );
    assert!(devkit.services[1].exit_status().success() && test_kill_process(process).is_err());
}
