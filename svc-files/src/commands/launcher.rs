//! Starting a command with other limits than Devkit's own.
//!
//! No safe code can run between `fork` and `exec`. So Devkit starts itself under another name, and
//! that process sets itself up and becomes the command. Its stdin is a pipe on which it reports a
//! failure to do so.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{ExitCode, Stdio};

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

const NAME: &str = "devkit-launcher";

/// Starts a program with no input, once `configure` has done the rest.
pub(super) async fn spawn(
    program: &str,
    configure: impl FnOnce(&mut Command),
) -> io::Result<Child> {
    let Some(open_files) = devkit_platform::inherited_open_file_limit() else {
        let mut command = Command::new(program);
        configure(command.stdin(Stdio::null()));
        return command.spawn();
    };
    let (reader, writer) = io::pipe()?;
    let mut reader = Receiver::from_owned_fd(reader.into())?;
    let mut command = Command::new(devkit_platform::own_program()?);
    configure(
        command
            .arg0(NAME)
            .arg(open_files.to_string())
            .arg(program)
            .stdin(writer),
    );
    let child = command.spawn()?;
    drop(command);

    let mut report = Vec::new();
    reader.read_to_end(&mut report).await?;
    match report.try_into() {
        Ok(code) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(code))),
        Err(_) => Ok(child),
    }
}

/// If this process was started to become a command, does that, and returns only on failure. Every
/// program that serves commands calls this first.
pub fn launch_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os();
    arguments.next().filter(|name| name == NAME)?;
    // Unlike stdin itself, this copy closes when the command starts.
    let report = io::stdin().as_fd().try_clone_to_owned().map(File::from);
    let code = launch(arguments)
        .raw_os_error()
        .unwrap_or(rustix::io::Errno::INVAL.raw_os_error());
    let _ = report.and_then(|mut report| report.write_all(&code.to_ne_bytes()));
    Some(ExitCode::FAILURE)
}

fn launch(mut arguments: impl Iterator<Item = OsString>) -> io::Error {
    let open_files = arguments
        .next()
        .and_then(|limit| limit.to_str()?.parse().ok());
    let (Some(open_files), Some(program)) = (open_files, arguments.next()) else {
        return io::ErrorKind::InvalidInput.into();
    };
    if let Err(error) = devkit_platform::set_open_file_limit(open_files) {
        return error;
    }
    std::process::Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .exec()
}
