//! Whether a write that got no answer may have been made. The service is a few frames of HTTP/2,
//! since a real one cannot be made to start draining just as a request is on its way.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use devkit_proto::files::v1::CreateRequest;
use devkit_proto::files::v1::file_service_client::FileServiceClient;
use devkit_proto::service::v1::{Failure, Reason};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::{Backend, Remote};

const PREFACE_BYTES: usize = 24;
const DATA: u8 = 0;
const EMPTY_SETTINGS: [u8; 9] = [0, 0, 0, 4, 0, 0, 0, 0, 0];
const GOAWAY_HEAD: [u8; 9] = [0, 0, 8, 7, 0, 0, 0, 0, 0];
const PATH: &str = "the-write";

/// Answers the write with a GOAWAY that names it as taken or not, and closes its side.
async fn drain(mut stream: TcpStream, is_taken: bool, sends: &AtomicUsize) -> std::io::Result<()> {
    stream.read_exact(&mut [0; PREFACE_BYTES]).await?;
    stream.write_all(&EMPTY_SETTINGS).await?;
    loop {
        let length_and_kind = stream.read_u32().await?;
        let _flags = stream.read_u8().await?;
        let id = stream.read_u32().await?;
        let mut payload = vec![0; (length_and_kind >> 8) as usize];
        stream.read_exact(&mut payload).await?;
        if length_and_kind as u8 == DATA && String::from_utf8_lossy(&payload).contains(PATH) {
            sends.fetch_add(1, Ordering::SeqCst);
            let last_taken = if is_taken { id } else { 0 };
            let goaway = [&GOAWAY_HEAD[..], &last_taken.to_be_bytes(), &[0; 4]].concat();
            stream.write_all(&goaway).await?;
            stream.shutdown().await?;
        }
    }
}

/// How a write to two such replicas ends, and how often it was sent.
async fn write_while_draining(is_taken: bool) -> (Reason, usize) {
    let sends = Arc::new(AtomicUsize::new(0));
    let mut addresses = Vec::new();
    for _ in 0..2 {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        addresses.push(listener.local_addr().unwrap());
        let sends = Arc::clone(&sends);
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let sends = Arc::clone(&sends);
                tokio::spawn(async move { drain(stream, is_taken, &sends).await });
            }
        });
    }
    let reason = write("http://files:50052", addresses).await;
    (reason, sends.load(Ordering::SeqCst))
}

/// Why a write to the replicas at some `addresses` fails.
async fn write(url: &str, addresses: Vec<SocketAddr>) -> Reason {
    let lookup = Box::new(move || Box::pin(std::future::ready(Ok(addresses.clone()))) as _);
    let remote = Remote::start_with(Backend::Files, url.parse().unwrap(), None, lookup);
    let request = CreateRequest {
        path: PATH.to_owned(),
        ..CreateRequest::default()
    };
    let outcome = FileServiceClient::new(remote.grpc()).create(request).await;
    Failure::of(&outcome.unwrap_err()).unwrap().reason()
}

#[tokio::test]
async fn a_write_whose_connection_times_out_is_known_not_to_be_made() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let reason = write("https://files:50052", vec![silent.local_addr().unwrap()]).await;
    assert_eq!(reason, Reason::Unavailable);
}

#[tokio::test]
async fn a_write_that_a_draining_service_never_took_goes_to_the_next_replica() {
    assert_eq!(write_while_draining(false).await, (Reason::Unavailable, 2));
}

#[tokio::test]
async fn a_write_that_it_took_before_it_was_lost_is_not_repeated() {
    assert_eq!(
        write_while_draining(true).await,
        (Reason::OutcomeUnknown, 1)
    );
}
