//! A connection that sends the frames of one gRPC message together.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

/// HTTP/2 flushes a request's headers before its body is queued, and a response's body before its
/// trailers are. Each write would be a packet, and would wake the peer. So this buffers them, and a
/// flush first lets the other tasks, and its own caller, run once more.
#[derive(Debug)]
pub struct Batched<S> {
    stream: BufWriter<S>,
    has_yielded: bool,
}

impl<S: AsyncWrite> Batched<S> {
    /// Wraps a stream.
    pub fn new(stream: S) -> Self {
        Self {
            stream: BufWriter::new(stream),
            has_yielded: false,
        }
    }

    pub(crate) fn get_ref(&self) -> &S {
        self.stream.get_ref()
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Batched<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Batched<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.has_yielded && !self.stream.buffer().is_empty() {
            self.has_yielded = true;
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let outcome = ready!(Pin::new(&mut self.stream).poll_flush(context));
        self.has_yielded = false;
        Poll::Ready(outcome)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn what_is_written_during_a_flush_is_sent_with_it() {
        let (near, mut far) = tokio::io::duplex(64);
        let mut near = Batched::new(near);
        let mut packet = [0; 64];
        for _ in 0..2 {
            near.write_all(b"headers ").await.unwrap();
            assert!(near.flush().now_or_never().is_none());
            assert!(far.read(&mut packet).now_or_never().is_none());
            near.write_all(b"body").await.unwrap();
            near.flush().now_or_never().unwrap().unwrap();
            let len = far.read(&mut packet).await.unwrap();
            assert_eq!(&packet[..len], b"headers body");
        }
    }

    #[tokio::test]
    async fn a_flush_ends_by_itself_and_a_shutdown_loses_nothing() {
        let (near, mut far) = tokio::io::duplex(64);
        let mut near = Batched::new(near);
        near.write_all(b"one ").await.unwrap();
        near.flush().await.unwrap();
        near.write_all(b"two").await.unwrap();
        near.shutdown().await.unwrap();
        let mut text = String::new();
        far.read_to_string(&mut text).await.unwrap();
        assert_eq!(text, "one two");
    }
}
