//! An HTTP server that writes its own bytes, so that it can also misbehave.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

#[derive(Clone)]
pub(crate) enum Reply {
    /// These bytes, and then the connection closes.
    Bytes(Vec<u8>),
    Silence,
    /// A body that never ends, a byte at a time.
    Drip,
    /// What a proxy does on CONNECT, but always to this port of 127.0.0.1.
    Tunnel(u16),
}

impl Reply {
    pub(crate) fn new(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Self {
        let headers = headers
            .iter()
            .flat_map(|header| [header, "\r\n"])
            .collect::<String>();
        let body = body.as_ref();
        let head = format!(
            "HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        Self::Bytes([head.as_bytes(), body].concat())
    }

    pub(crate) fn typed(content_type: &str, body: impl AsRef<[u8]>) -> Self {
        Self::new(200, &[&format!("Content-Type: {content_type}")], body)
    }

    pub(crate) fn html(body: impl AsRef<[u8]>) -> Self {
        Self::typed("text/html", body)
    }

    pub(crate) fn text(body: impl AsRef<[u8]>) -> Self {
        Self::typed("text/plain", body)
    }

    pub(crate) fn redirect(location: &str) -> Self {
        Self::new(302, &[&format!("Location: {location}")], "")
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Received {
    /// The method and the target.
    pub(crate) line: String,
    headers: Vec<String>,
    pub(crate) body: String,
}

impl Received {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find_map(|header| header.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub(crate) struct Site {
    pub(crate) port: u16,
    scheme: &'static str,
    state: Arc<State>,
}

struct State {
    answer: Box<dyn Fn(&str) -> Reply + Send + Sync>,
    received: Mutex<Vec<Received>>,
}

impl Site {
    /// Gives the same reply to every request.
    pub(crate) async fn of(reply: Reply) -> Self {
        Self::routed(move |_| reply.clone()).await
    }

    /// Replies according to the request's target.
    pub(crate) async fn routed(answer: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        Self::listen(None, answer).await
    }

    pub(crate) async fn listen(
        tls: Option<TlsAcceptor>,
        answer: impl Fn(&str) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let state = Arc::new(State {
            answer: Box::new(answer),
            received: Mutex::default(),
        });
        let site = Self {
            port,
            scheme,
            state: Arc::clone(&state),
        };
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let state = Arc::clone(&state);
                let tls = tls.clone();
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => state.serve(tls.accept(stream).await?).await,
                        None => state.serve(stream).await,
                    }
                });
            }
        });
        site
    }

    pub(crate) fn url(&self, path: &str) -> String {
        self.url_at("127.0.0.1", path)
    }

    pub(crate) fn url_at(&self, host: &str, path: &str) -> String {
        format!("{}://{host}:{}{path}", self.scheme, self.port)
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.received()
            .into_iter()
            .map(|request| request.line)
            .collect()
    }
}

impl State {
    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin) -> std::io::Result<()> {
        let mut stream = BufReader::new(stream);
        let mut lines = (&mut stream).lines();
        let mut headers = Vec::new();
        let Some(line) = lines.next_line().await? else {
            return Ok(());
        };
        while let Some(header) = lines.next_line().await?.filter(|header| !header.is_empty()) {
            headers.push(header);
        }
        let mut request = Received {
            line: line.replace(" HTTP/1.1", ""),
            headers,
            body: String::new(),
        };
        let length = request
            .header("content-length")
            .map_or(0, |length| length.parse().unwrap());
        (&mut stream)
            .take(length)
            .read_to_string(&mut request.body)
            .await?;
        let reply = (self.answer)(request.line.split_once(' ').unwrap().1);
        self.received.lock().unwrap().push(request);
        match reply {
            Reply::Bytes(bytes) => stream.write_all(&bytes).await?,
            Reply::Silence => std::future::pending().await,
            Reply::Drip => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                loop {
                    stream.write_all(b".").await?;
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
            }
            Reply::Tunnel(port) => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                tokio::io::copy_bidirectional(
                    &mut stream,
                    &mut TcpStream::connect(("127.0.0.1", port)).await?,
                )
                .await?;
            }
        }
        stream.shutdown().await
    }
}
