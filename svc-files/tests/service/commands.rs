use std::time::{Duration, Instant};

use devkit_proto::files::v1::exec_command_response::End;
use devkit_proto::files::v1::{
    Command, ExecCommandRequest, ExecCommandResponse, Interruption, ListCommandsRequest,
};
use rustix::process::{Pid, test_kill_process};

use crate::fixture::{Fixture, RUNTIME, SAVERS, assert_says, ok};

const CONFIG: &str = ".nixdevkit/config.ini";

fn script(body: &str) -> Fixture {
    Fixture::terse(&[
        (CONFIG, "[commands]\nlist=go\ngo_cmdline=sh go.sh\n"),
        ("go.sh", body),
    ])
}

fn go(seconds: u64) -> ExecCommandRequest {
    ExecCommandRequest {
        name: "go".into(),
        arguments: Vec::new(),
        timeout_seconds: Some(seconds as f64),
    }
}

fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match probe() {
            Some(value) => return value,
            None => assert!(start.elapsed() < Duration::from_secs(60)),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The process whose ID the script has written to `pid`.
fn started(root: &Fixture) -> Pid {
    eventually(|| {
        Pid::from_raw(
            std::fs::read_to_string(root.path("pid"))
                .ok()?
                .trim()
                .parse()
                .ok()?,
        )
    })
}

/// Where nothing reaps orphans, one that has ended stays as a zombie.
fn is_gone(pid: Pid) -> bool {
    let stat =
        std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).unwrap_or_default();
    test_kill_process(pid).is_err() || stat.contains(") Z")
}

#[test]
fn commands_are_found_however_the_file_was_saved() {
    let ini = "; mine\n\n [Commands] \nlist = say ,, idle,say,\n\n  SAY_cmdline =  printf '[%s]' \
               é #1 && 'C:\\d' \nsay_arguments= one , two \nsay_description = Prints; \
               #all\nidle_description=";
    let root = Fixture::new(&[]);
    for save in SAVERS {
        root.write(CONFIG, save(ini));
        let say = Command {
            name: "say".into(),
            arguments: vec!["one".into(), "two".into()],
            description: Some("Prints; #all".into()),
        };
        let listed = ok(root.commands().list_commands(ListCommandsRequest {})).commands;
        assert_eq!(
            listed,
            [
                say,
                Command {
                    name: "idle".into(),
                    ..Default::default()
                }
            ]
        );
        let request = ExecCommandRequest {
            name: "say".into(),
            arguments: vec!["$x *".into(), String::new()],
            ..go(60)
        };
        assert_eq!(
            ok(root.commands().exec_command(request)).output,
            "[é][#1][&&][C:\\d][$x *][]"
        );
    }
}

#[test]
fn a_call_that_cannot_run_says_why() {
    let ini = "[commands]\nlist=go,open,absent,bare\ngo_cmdline=true\nopen_cmdline=echo \
               'x\nabsent_cmdline=./none\nsecret_cmdline=true";
    let root = Fixture::new(&[(CONFIG, ini)]);
    let named = |name: &str| ExecCommandRequest {
        name: name.into(),
        ..go(60)
    };
    for (request, cause) in [
        (named("secret"), "use one of: go, open, absent, bare"),
        (named("open"), "unclosed quote"),
        (named("absent"), "cannot run absent: No such file"),
        (named("bare"), "bare_cmdline"),
        (
            ExecCommandRequest {
                arguments: vec!["x".into()],
                ..go(60)
            },
            "go takes no arguments, but was given 1",
        ),
        (go(0), "3600 seconds at most"),
        (go(3601), "3600 seconds at most"),
    ] {
        assert_says(&root.refusal(root.commands().exec_command(request)), cause);
    }
}

#[test]
fn the_flag_turns_commands_off_and_the_setting_does_not() {
    let ini = [(
        CONFIG,
        "[core]\nreadonly=true\n[commands]\nlist=go\ngo_cmdline=true\n",
    )];
    assert_eq!(
        ok(Fixture::new(&ini).commands().exec_command(go(60))).end,
        Some(End::ExitStatus(0))
    );
    let root = Fixture::with(&ini, |settings| settings.read_only = true);
    assert_says(
        &root.refusal(root.commands().exec_command(go(60))),
        "--read-only",
    );
}

#[test]
fn output_is_merged_in_order_and_a_signal_is_reported() {
    let response = ok(
        script("cat; echo 1; echo 2 >&2; printf '\\377'; kill -9 $$")
            .commands()
            .exec_command(go(60)),
    );
    assert_eq!(
        response,
        ExecCommandResponse {
            output: "1\n2\n\u{fffd}".into(),
            end: Some(End::Signal(9)),
            changes: Some(Default::default()),
            ..Default::default()
        }
    );
}

#[test]
fn long_output_keeps_whole_lines_of_its_head_and_tail() {
    let root = script("echo first; yes noise | head -n 200000; echo last");
    let ExecCommandResponse {
        output,
        omitted_bytes,
        output_tail,
        ..
    } = ok(root.commands().exec_command(go(600)));
    assert_eq!(
        (
            output.replace("noise\n", ""),
            output_tail.replace("noise\n", "")
        ),
        ("first\n".into(), "last\n".into())
    );
    let kept = output.len() + output_tail.len();
    assert!((800..1000).contains(&kept));
    assert_eq!(kept as u64 + omitted_bytes, 11 + 6 * 200_000);
}

#[test]
fn a_command_that_never_stops_printing_still_times_out() {
    let response = ok(script("exec yes").commands().exec_command(go(1)));
    assert_eq!(
        (response.interruption(), response.end),
        (Interruption::Timeout, Some(End::Signal(15)))
    );
}

#[test]
fn cancelling_kills_even_a_group_that_ignores_sigterm() {
    let root = script("trap '' TERM; sleep 300 & echo $! >pid; wait");
    let mut commands = root.commands();
    let call = RUNTIME.spawn(async move { commands.exec_command(go(600)).await });
    let child = started(&root);
    call.abort();
    eventually(|| is_gone(child).then_some(()));
}

#[test]
fn a_child_in_a_group_of_its_own_ends_with_the_timeout() {
    let root = script("timeout 300 sh -c 'echo $$ >pid; exec sleep 300'; echo done");
    assert_eq!(
        ok(root.commands().exec_command(go(3))).interruption(),
        Interruption::Timeout
    );
    let pid = started(&root);
    eventually(|| is_gone(pid).then_some(()));
}

#[test]
fn what_a_command_leaves_behind_ends_with_its_timeout() {
    let root = script("sleep 300 & echo $! >pid; echo done");
    assert_eq!(ok(root.commands().exec_command(go(4))).output, "done\n");
    let child = started(&root);
    eventually(|| is_gone(child).then_some(()));
}

#[test]
fn shutdown_stops_a_running_command_and_what_an_earlier_one_left() {
    let root = script("sleep 300 & echo $! >pid");
    ok(root.commands().exec_command(go(600)));
    let left = started(&root);
    std::fs::remove_file(root.path("pid")).unwrap();
    root.write(
        "go.sh",
        "trap 'echo bye; exit 3' TERM; sleep 300 & echo $! >pid; wait",
    );
    let mut commands = root.commands();
    let call = RUNTIME.spawn(async move { commands.exec_command(go(600)).await });
    started(&root);
    assert!(!is_gone(left));

    let mut response = None;
    RUNTIME.block_on(
        root.lifecycle
            .drain(async { response = Some(call.await.unwrap().unwrap().into_inner()) }),
    );
    let end = Some(End::ExitStatus(3));
    let interruption = Interruption::Shutdown.into();
    assert_eq!(
        response,
        Some(ExecCommandResponse {
            output: "bye\n".into(),
            end,
            interruption,
            changes: response
                .as_ref()
                .and_then(|response| response.changes.clone()),
            ..Default::default()
        })
    );
    eventually(|| is_gone(left).then_some(()));
}

#[test]
fn a_list_in_quotes_is_named_as_the_cause() {
    let root = Fixture::new(&[(CONFIG, "[commands]\nlist=\"go, pack\"\ngo_cmdline=true\n")]);
    assert_says(
        &root.refusal(root.commands().exec_command(go(60))),
        "take the quotes off",
    );
}

#[test]
fn an_unreadable_config_is_named_as_the_cause() {
    let root = Fixture::new(&[(CONFIG, "[\0c\0")]);
    let cause = "cannot read .nixdevkit/config.ini: it holds NUL bytes";
    assert_says(&root.refusal(root.commands().exec_command(go(60))), cause);
    assert_says(
        &root.refusal(root.commands().list_commands(ListCommandsRequest {})),
        cause,
    );
}

#[test]
fn a_timeout_may_be_a_fraction_of_a_second() {
    let root = Fixture::new(&[(
        ".nixdevkit/config.ini",
        "[commands]\nlist=go\ngo_cmdline=sleep 60\n",
    )]);
    let ran = ok(root.commands().exec_command(ExecCommandRequest {
        timeout_seconds: Some(0.1),
        ..go(1)
    }));
    assert_eq!(ran.interruption(), Interruption::Timeout);
}

#[test]
fn no_command_is_started_once_commands_are_being_stopped() {
    let root = script("trap '' TERM; echo ran >mark");
    root.lifecycle.stop_token().cancel();
    let refusal = RUNTIME.block_on(root.commands().exec_command(go(600)));
    assert_eq!(
        refusal.unwrap_err().message(),
        "the command was not started, since Devkit is shutting down"
    );
    assert!(!root.path("mark").exists());
}
