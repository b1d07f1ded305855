//! The command line, and the settings that stop start-up.

use std::process::Command;

use crate::harness::{Program, Setup, Tree, command, start_with_input};

/// The exit code, stdout and stderr.
fn run(command: &mut Command, stdin: &str) -> (i32, String, String) {
    let child = start_with_input(command, stdin);
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn devkit(root: &Tree, words: &str) -> Command {
    let mut devkit = command("devkit");
    devkit
        .current_dir(root.path())
        .args(words.split_whitespace());
    devkit
}

fn outcome(code: i32, stdout: &str, stderr: &str) -> (i32, String, String) {
    (code, stdout.to_owned(), stderr.to_owned())
}

#[test]
fn call_takes_values_from_words_files_and_stdin() {
    let root = Tree::new();
    assert_eq!(
        run(
            &mut devkit(&root, "call create path=a content=@-"),
            "x=1\r\n"
        ),
        outcome(0, "ok\n", "change 1\n")
    );
    run(&mut devkit(&root, "call create path=@@b content=@a"), "");
    assert_eq!(root.read("@b"), "x=1\r\n");
    assert_eq!(
        run(&mut devkit(&root, "call grep pattern=x=1 pathspec=a"), ""),
        outcome(0, "a:1:x=1\n", "")
    );
    for (words, cause) in [
        ("call read path=none", "does not exist"),
        ("call reed", "\"read\""),
        ("call read a", "KEY=VALUE"),
    ] {
        let (code, stdout, stderr) = run(&mut devkit(&root, words), "");
        assert!(
            code == 1 && stdout.is_empty() && stderr.contains(cause),
            "{stderr}"
        );
    }
}

#[test]
fn a_value_that_cannot_be_decoded_whole_is_refused() {
    let root = Tree::new();
    let guessed = "it is not UTF-8, and windows-1252 is only a guess; convert it, or name its \
                   encoding with --encoding";
    for (bytes, cause) in [
        (
            &b"\xEF\xBB\xBF\xC3\xA9 \xFF"[..],
            "it holds bytes that are not valid UTF-8",
        ),
        (
            b"\xFF\xFEa\0\0\xD8b\0",
            "it holds bytes that are not valid UTF-16LE",
        ),
        (b"caf\xE9 cr\xE8me", guessed),
    ] {
        root.write("value", bytes);
        let message = format!("devkit: content=@value: {cause}\n");
        assert_eq!(
            run(&mut devkit(&root, "call create path=a content=@value"), ""),
            outcome(1, "", &message)
        );
        assert!(!root.join("a").exists());
    }
}

#[test]
fn a_patch_from_a_file_keeps_its_line_ends_in_any_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.chars().map(|latin| latin as u8).collect(),
    ];
    let saved_with_crlf = "--- a/f\r\n+++ b/f\r\n@@ -1 +1,2 @@\r\n a\r\n+é\r\n";
    let root = Tree::new();
    for (before, patch, after) in [
        ("a\n", saved_with_crlf, "a\né\n"),
        ("a\r\n", saved_with_crlf, "a\r\né\r\n"),
        (
            "a\r\n",
            "--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n a\r\n+é\r\n",
            "a\r\né\r\n",
        ),
        ("é\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-é\n+é\r\n", "é\r\n"),
    ] {
        for encode in encodings {
            root.write("f", before);
            root.write("diff", encode(patch));
            let (code, _, stderr) = run(
                &mut devkit(&root, "call patch patch=@diff --encoding latin1"),
                "",
            );
            assert_eq!((code, &*root.read("f")), (0, after), "{patch:?} {stderr}");
        }
    }
}

#[test]
fn call_and_health_reach_a_running_gateway() {
    let (mut gateway, root) = Setup::default()
        .file("f", "text")
        .env("DEVKIT_TOKEN", "secret")
        .http();
    let call = format!("call read path=f --url {}/mcp", gateway.url());
    let health = format!("health {}", gateway.url());
    assert_eq!(
        run(devkit(&root, &call).env("DEVKIT_TOKEN", "secret"), ""),
        outcome(0, "text\n", "")
    );
    assert!(
        run(&mut devkit(&root, &call), "")
            .2
            .contains("DEVKIT_TOKEN")
    );
    assert!(
        run(devkit(&root, &call).arg("--read-only"), "")
            .2
            .contains("--read-only would not be enforced")
    );
    assert_eq!(run(&mut devkit(&root, &health), "").0, 0);
    gateway.kill();
    assert_eq!(run(&mut devkit(&root, &health), "").0, 1);

    let service = Program::listen(command("devkit-web").env("DEVKIT_TOKEN", "secret"));
    assert_eq!(
        run(devkit(&root, "health").arg(service.url()), ""),
        outcome(0, "serving\n", "")
    );
}

#[test]
fn config_changes_one_line_and_get_fails_for_an_unset_key() {
    let root = Setup::default()
        .file(
            "sub/.nixdevkit/config.ini",
            "; mine\n[core]\nreadonly=yes\n",
        )
        .tree();
    assert_eq!(
        run(&mut devkit(&root, "config sub set core.readonly -no"), ""),
        outcome(0, "", "")
    );
    assert_eq!(
        root.read("sub/.nixdevkit/config.ini"),
        "; mine\n[core]\nreadonly=-no\n"
    );
    assert_eq!(
        run(&mut devkit(&root, "config sub get core.readonly"), ""),
        outcome(0, "-no\n", "")
    );
    assert_eq!(
        run(&mut devkit(&root, "config get core.readonly"), ""),
        outcome(1, "", "devkit: core.readonly is not set\n")
    );
    root.write(".nixdevkit/config.ini", "[\0c\0");
    let unreadable =
        "devkit: cannot read .nixdevkit/config.ini: it holds NUL bytes; save it as UTF-8\n";
    assert_eq!(
        run(&mut devkit(&root, "config get core.readonly"), ""),
        outcome(1, "", unreadable)
    );
}

#[test]
fn a_bad_or_unenforceable_setting_stops_start_up_by_name() {
    let root = Tree::new();
    for (words, variable, named) in [
        (
            "--ignore x --files-url http://127.0.0.1:1",
            ("", ""),
            "--ignore would not be enforced",
        ),
        (
            "--web-url http://127.0.0.1:1",
            ("DEVKIT_ALLOW_NET", "127.0.0.1"),
            "DEVKIT_ALLOW_NET",
        ),
        (
            "--markdown-url http://127.0.0.1:1",
            ("MARKDOWN_MAX_FILE_SIZE_KB", "1"),
            "MARKDOWN_MAX_FILE_SIZE_KB",
        ),
        ("--web-url ftp://127.0.0.1:1", ("", ""), "--web-url"),
        ("--web-token-file f", ("", ""), "--web-url"),
        ("--hide rmm", ("", ""), "--hide"),
        ("--ignore (", ("", ""), "--ignore"),
        (
            "--http --address 0.0.0.0:0",
            ("", ""),
            "--allow-unauthenticated",
        ),
        ("--http --token-file none", ("", ""), "--token-file"),
        ("--http --allowed-hosts *", ("", ""), "--allowed-hosts"),
        ("", ("MARKDOWN_TRANSPORT", "pigeon"), "MARKDOWN_TRANSPORT"),
        (
            "",
            ("HOME", root.path().to_str().unwrap()),
            "no root was given",
        ),
        ("missing", ("", ""), "the root"),
    ] {
        let (code, _, stderr) = run(
            devkit(&root, words).envs((!variable.0.is_empty()).then_some(variable)),
            "",
        );
        assert!(code != 0 && stderr.contains(named), "{words}: {stderr}");
    }
    assert_eq!(
        run(
            devkit(&root, "--web-url http://127.0.0.1:1").env("DEVKIT_ALLOW_NET", ""),
            ""
        ),
        outcome(0, "", "")
    );
}

#[test]
fn completions_know_the_flags_and_the_tools() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run(command("devkit").args(["completions", shell]), "").1;
        assert!(
            script.contains("max-output-kb") && script.contains("md_get_outline"),
            "{shell}"
        );
    }
}

#[test]
fn every_command_takes_each_of_its_variables_as_unset_if_it_is_empty() {
    let help = |command: &mut Command| run(command.arg("--help"), "").1;
    let overview = help(&mut command("devkit"));
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines();
    let subcommands = listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .map(|name| ("devkit", Some(name)));
    let programs = ["devkit", "devkit-files", "devkit-markdown", "devkit-web"];
    let mut with_variables = Vec::new();
    for (program, subcommand) in subcommands.chain(programs.map(|name| (name, None))) {
        let text = help(command(program).args(subcommand));
        let names: Vec<_> = text
            .split("[env:")
            .skip(1)
            .map(|rest| rest.split(['=', ']']).next().unwrap().trim())
            .collect();
        with_variables.extend((!names.is_empty()).then_some(subcommand.unwrap_or(program)));
        let empty = names.iter().map(|name| (name, ""));
        let text = help(command(program).args(subcommand).envs(empty));
        assert!(!text.contains("[env:"), "{program} {subcommand:?}: {text}");
    }
    assert!(with_variables.contains(&"call"), "{with_variables:?}");
}

#[test]
fn a_command_has_the_same_description_in_its_help_as_in_the_overview() {
    let overview = run(command("devkit").arg("--help"), "").1;
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines();
    let described: Vec<_> = listed
        .map_while(|line| line.trim().split_once(' '))
        .filter(|(name, _)| *name != "help")
        .collect();
    assert_eq!(described.len(), 6, "{overview}");
    for (name, description) in described {
        for words in [[name, "--help"], ["help", name]] {
            let help = run(command("devkit").args(words), "").1;
            assert!(help.starts_with(description.trim()), "{words:?}: {help}");
        }
    }
}

#[test]
fn config_gives_help_after_its_verb_too() {
    for verb in ["get", "set"] {
        let help = run(command("devkit").args(["config", verb, "--help"]), "").1;
        assert!(help.starts_with("Usage: devkit config"), "{help}");
    }
}
