//! A program from start to exit.

use std::io;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use tokio::runtime::Builder;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic_health::ServingStatus;

use crate::address::Address;
use crate::args::{LogFormat, ProgramArgs};
use crate::blocking::{STACK_BYTES, run_until};
use crate::incoming::connections;
use crate::lifecycle::{Lifecycle, termination};
use crate::service::Service;
use crate::telemetry::Telemetry;

/// The async threads only move messages, so more of them would only cost memory.
const MAX_ASYNC_THREADS: usize = 8;

/// How often a silent peer is pinged, so that the commands of a vanished gateway are stopped.
const KEEPALIVE: Duration = Duration::from_secs(10);

/// How many async threads a program has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// Enough to pass on the messages of a few connections, and it spares each of them the
    /// hand-overs between several.
    One,
    /// For many connections, or for TLS and decompression.
    PerCore,
}

impl Threads {
    fn run<T: Send + 'static>(
        self,
        program: impl Future<Output = T> + Send + 'static,
    ) -> io::Result<T> {
        let build =
            |builder: &mut Builder| builder.enable_all().thread_stack_size(STACK_BYTES).build();
        let (outcome, runtime) = match self {
            Self::One => {
                let runtime = build(&mut Builder::new_current_thread())?;
                (run_until(&runtime, runtime.spawn(program)), runtime)
            }
            Self::PerCore => {
                let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
                let threads = cores.min(MAX_ASYNC_THREADS);
                let runtime = build(Builder::new_multi_thread().worker_threads(threads))?;
                (runtime.block_on(program), runtime)
            }
        };
        // A thread that still waits for stdin or for a name server must not hold up the exit.
        runtime.shutdown_background();
        Ok(outcome)
    }
}

/// Runs `main` with a runtime, logs and telemetry, and cleans up after it. An error is printed, and
/// the exit status is then 1.
pub fn run<F>(
    name: &'static str,
    log_format: LogFormat,
    threads: Threads,
    main: impl FnOnce(Lifecycle) -> F + Send + 'static,
) -> ExitCode
where
    F: Future<Output = anyhow::Result<ExitCode>> + Send,
{
    devkit_platform::raise_open_file_limit();
    let program = async move {
        let telemetry = Telemetry::start(name, log_format)?;
        let lifecycle = Lifecycle::default();
        let outcome = main(lifecycle.clone()).await;
        lifecycle.finish().await;
        telemetry.flush().await;
        outcome
    };
    let outcome = threads.run(program).map_err(anyhow::Error::from).flatten();
    #[allow(
        clippy::print_stderr,
        reason = "no log filter may hide why a program stopped"
    )]
    outcome.unwrap_or_else(|error| {
        eprintln!("{name}: {error:#}");
        ExitCode::FAILURE
    })
}

/// Is a service's whole program: serves it by gRPC until a signal asks it to end.
pub fn serve(
    name: &'static str,
    address: Address,
    args: ProgramArgs,
    threads: Threads,
    service: impl FnOnce(&Lifecycle) -> anyhow::Result<Service> + Send + 'static,
) -> ExitCode {
    run(name, args.log_format, threads, async move |lifecycle| {
        let termination = termination()?;
        let access = args.access()?;
        let (health, routes) = service(&lifecycle)?
            .within(&lifecycle, args.max_calls)
            .expose(access.clone())
            .await?;
        let certificate = args.certificate("h2")?;
        let listener = address.listen(&access)?;

        let closing = CancellationToken::new();
        let server = Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            .serve_with_incoming_shutdown(
                routes,
                connections(listener, certificate),
                closing.cancelled(),
            );
        tokio::pin!(server);
        tokio::select! {
            outcome = &mut server => outcome?,
            () = termination => {
                health.set_service_status("", ServingStatus::NotServing).await;
                closing.cancel();
                lifecycle.drain(async { drop(server.await) }).await;
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}
