use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

/// Only a hang takes this long, even on a busy machine.
pub(super) const TIMEOUT: Duration = Duration::from_secs(90);

/// A running program, which is killed when this is dropped.
pub(crate) struct Program {
    pub(super) child: Child,
    log: tempfile::NamedTempFile,
}

/// One of the built programs, without the settings of whoever runs the tests.
pub(crate) fn command(name: &str) -> Command {
    let program = Path::new(env!("CARGO_BIN_EXE_devkit")).with_file_name(name);
    assert!(
        program.exists(),
        "{name} is built by `cargo test --workspace`"
    );
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .envs((!devkit_platform::has_landlock()).then_some(("DEVKIT_NO_SANDBOX", "true")))
        .stdin(Stdio::null());
    command
}

/// Starts a program whose stdout and stderr are pipes, and gives it all of its `input`.
pub(crate) fn start_with_input(command: &mut Command, input: &str) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    child
}

/// Says that the calling test, or a part of it, did not run. In CI that is a failure.
#[track_caller]
#[cfg(target_os = "linux")]
pub(crate) fn skip(cause: &str) {
    assert!(std::env::var_os("DEVKIT_TEST_NO_SKIP").is_none(), "{cause}");
    let test = std::thread::current();
    // The harness would hide what `eprintln!` prints.
    let _ = writeln!(
        std::io::stderr(),
        "skipped {}: {cause}",
        test.name().unwrap_or_default()
    );
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Program {
    pub(super) fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        Self {
            child: command.stderr(log.reopen().unwrap()).spawn().unwrap(),
            log,
        }
    }

    /// Starts a server on a free port, unless the command has an `--address`.
    pub(crate) fn listen(command: &mut Command) -> Self {
        let mut program = Self::start(command.env("DEVKIT_ADDRESS", "127.0.0.1:0"));
        eventually("the program listens", || {
            assert!(
                program.child.try_wait().unwrap().is_none(),
                "it exited: {}",
                program.log()
            );
            program
                .log()
                .split_once("listening")
                .is_some_and(|(_, rest)| rest.contains('\n'))
        });
        program
    }

    pub(crate) fn address(&self) -> String {
        let log = self.log();
        let port = log
            .split_once("listening")
            .unwrap()
            .1
            .split_once("127.0.0.1:")
            .unwrap()
            .1;
        format!(
            "127.0.0.1:{}",
            port.split(|c: char| !c.is_ascii_digit()).next().unwrap()
        )
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address())
    }

    /// What it has written to stderr.
    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub(crate) fn exit_status(&mut self) -> ExitStatus {
        eventually("the program exits", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap()
    }

    pub(crate) fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.kill();
    }
}
