//! The stdio transport: a JSON message per line.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use bytes::{Buf, Bytes, BytesMut};
use devkit_service::{Lifecycle, termination};
use futures::StreamExt;
use tokio_util::codec::{Decoder, Encoder, FramedRead, FramedWrite};
use tokio_util::sync::CancellationToken;

use super::connection::{Incoming, converse};
use super::message::{self, END_BYTES, Rejection};
use super::server::Server;
use super::transport::Transport;
use crate::gateway::Gateway;

const READ_BYTES: usize = 16 << 10;

/// Serves the client on stdin and stdout. A signal ends the input, as its end would.
pub(crate) async fn serve(gateway: Gateway, lifecycle: Lifecycle) -> anyhow::Result<ExitCode> {
    let termination = termination()?;
    let signalled = CancellationToken::new();
    let (stdin, stdout) = rmcp::transport::io::stdio_pipes();
    let incoming = FramedRead::with_capacity(stdin, Lines::default(), READ_BYTES)
        .scan((), |(), line| std::future::ready(line.ok()))
        .take_until(signalled.clone().cancelled_owned());
    let server = Server::new(
        Arc::new(gateway),
        lifecycle.clone(),
        Transport::Stdio,
        CancellationToken::new(),
    );
    let outgoing = FramedWrite::new(stdout, Lines::default());
    // The program ends with its one client, so what is overdue for that is overdue for all.
    let overdue = lifecycle.stop_token();
    let mut conversation = std::pin::pin!(converse(server, incoming, outgoing, overdue));
    tokio::select! {
        outcome = &mut conversation => outcome?,
        () = termination => {
            signalled.cancel();
            lifecycle.drain(async { drop(conversation.await) }).await;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Unlike tokio's line codec, this goes on after an overlong line, and keeps its ends so that it
/// can be answered.
#[derive(Default)]
struct Lines {
    /// How much of the buffer is known to hold no line end.
    searched: usize,
    /// The start of the line that is being skipped.
    overlong: Option<Vec<u8>>,
}

impl Lines {
    fn finish(&mut self, line: &[u8]) -> Option<Incoming> {
        self.searched = 0;
        match self.overlong.take() {
            Some(start) => Some(Err(Rejection::too_large(&[&start, line].concat()))),
            None if line.len() > message::MAX_BYTES => Some(Err(Rejection::too_large(line))),
            None if line.trim_ascii().is_empty() => None,
            None => Some(message::parse(line).map(|message| (message, line.len()))),
        }
    }
}

impl Decoder for Lines {
    type Item = Incoming;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Incoming>> {
        while let Some(end) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let line = buffer.split_to(self.searched + end + 1);
            if let Some(incoming) = self.finish(&line) {
                return Ok(Some(incoming));
            }
        }
        if buffer.len() > message::MAX_BYTES {
            self.overlong
                .get_or_insert_with(|| buffer[..END_BYTES].to_vec());
            buffer.advance(buffer.len() - END_BYTES);
        }
        self.searched = buffer.len();
        buffer.reserve(READ_BYTES / 2);
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Incoming>> {
        Ok(self
            .decode(buffer)?
            .or_else(|| self.finish(&buffer.split())))
    }
}

impl Encoder<Bytes> for Lines {
    type Error = io::Error;

    fn encode(&mut self, message: Bytes, buffer: &mut BytesMut) -> io::Result<()> {
        buffer.extend_from_slice(&message);
        buffer.extend_from_slice(b"\n");
        Ok(())
    }
}
