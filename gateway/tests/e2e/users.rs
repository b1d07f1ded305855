//! Without a token, a program on loopback answers only its own user and root.

use std::io::Write;
use std::os::unix::process::CommandExt;

use crate::harness::{Program, Setup, Tree, command};

const NOBODY: u32 = 65534;

/// Runs `devkit call ls` as another user, and gives its error. Only root can do that.
fn refusal_to_stranger(flags: &[&str]) -> Option<String> {
    // That user may have no way into the build folder.
    let folder = Tree::new();
    let copy = folder.join("devkit");
    std::fs::copy(command("devkit").get_program(), &copy).unwrap();
    for path in folder.path().ancestors().take(2) {
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let output = std::process::Command::new(copy)
        .uid(NOBODY)
        .current_dir("/")
        .args(["call", "ls"])
        .args(flags)
        .output();
    let output = output.unwrap();
    (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
}

fn can_change_user() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        let _ = writeln!(
            std::io::stderr(),
            "skipped: only root may run a program as another user"
        );
    }
    is_root
}

#[test]
fn a_gateway_refuses_another_user_unless_told_otherwise() {
    if !can_change_user() {
        return;
    }
    let (gateway, _root) = Setup::default().http();
    assert!(
        refusal_to_stranger(&["--url", &gateway.url()])
            .unwrap()
            .contains("403 Forbidden")
    );
    let (gateway, _root) = Setup::default().flags(&["--allow-unauthenticated"]).http();
    assert_eq!(refusal_to_stranger(&["--url", &gateway.url()]), None);
}

#[test]
fn a_service_refuses_another_user() {
    if !can_change_user() {
        return;
    }
    let root = Tree::new();
    let service = Program::listen(command("devkit-files").arg(root.path()));
    assert!(
        refusal_to_stranger(&["--files-url", &service.url()])
            .unwrap()
            .contains("runs as another user")
    );
}

#[test]
fn a_system_that_does_not_name_callers_needs_a_token() {
    let root = Tree::new();
    let mut service = command("devkit-files");
    service
        .arg(root.path())
        .args(["--address", "127.0.0.1:0"])
        .env("DEVKIT_PLATFORM", "portable");
    let output = service.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && message.contains("does not tell which of its users"),
        "{message}"
    );
}
