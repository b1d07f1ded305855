//! Real web services behind a name whose addresses change. Only the name server is the test's.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use devkit_proto::web::v1::ReadPageRequest;
use devkit_proto::web::v1::web_service_client::WebServiceClient;
use tokio_util::sync::CancellationToken;

use super::{Backend, Remote};

struct WebReplica(Child, SocketAddr);

impl WebReplica {
    /// Its user agent is its `name`, by which the page's server tells who fetched.
    fn start(name: &str) -> Self {
        let program = std::env::current_exe()
            .unwrap()
            .parent()
            .unwrap()
            .with_file_name("devkit-web");
        let mut command = Command::new(program);
        command.env_clear().args([
            "--address",
            "127.0.0.1:0",
            "--allow-net",
            "127.0.0.1",
            "--user-agent",
            name,
        ]);
        let mut child = command
            .stderr(Stdio::piped())
            .spawn()
            .expect("devkit-web is built by `cargo test --workspace`");
        let line = BufReader::new(child.stderr.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self(
            child,
            line.rsplit_once("address=").unwrap().1.parse().unwrap(),
        )
    }
}

impl Drop for WebReplica {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_fetch_fails_while_a_replica_dies_and_another_joins() {
    type Seen = Arc<Mutex<Vec<String>>>;
    let seen = Seen::default();
    let page = |State(seen): State<Seen>, headers: http::HeaderMap| async move {
        seen.lock()
            .unwrap()
            .push(headers["user-agent"].to_str().unwrap().to_owned());
        // Slow enough that the dying replica has fetches in flight.
        tokio::time::sleep(Duration::from_millis(20)).await;
        "the page"
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(
            listener,
            axum::Router::new().fallback(page).with_state(seen.clone()),
        )
        .into_future(),
    );
    let served_by = async |names: &[&str]| {
        seen.lock().unwrap().clear();
        let all = async {
            while !names
                .iter()
                .all(|name| seen.lock().unwrap().iter().any(|agent| agent == name))
            {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), all)
            .await
            .expect("every live replica serves some");
    };

    let [a, b, c] = ["a", "b", "c"].map(WebReplica::start);
    let addresses = Arc::new(Mutex::new(vec![a.1, b.1, c.1]));
    let records = addresses.clone();
    let lookup =
        Box::new(move || Box::pin(std::future::ready(Ok(records.lock().unwrap().clone()))) as _);
    let remote = Remote::start_with(
        Backend::Web,
        "http://web:50053".parse().unwrap(),
        None,
        lookup,
    );
    let done = CancellationToken::new();
    let clients = [(); 6].map(|()| {
        let mut client = WebServiceClient::new(remote.grpc());
        let url = url.clone();
        let done = done.clone();
        tokio::spawn(async move {
            while !done.is_cancelled() {
                let page = client
                    .read_page(ReadPageRequest {
                        url: url.clone(),
                        ..Default::default()
                    })
                    .await;
                assert_eq!(page.unwrap().into_inner().content, "the page");
            }
        })
    });

    served_by(&["a", "b", "c"]).await;
    drop(b);
    let d = WebReplica::start("d");
    addresses.lock().unwrap().push(d.1);
    served_by(&["a", "c", "d"]).await;
    done.cancel();
    for client in clients {
        client.await.unwrap();
    }
}
