//! The older HTTP+SSE transport: `GET /sse` opens a session, and `POST /messages` feeds it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Query, State};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use bytes::Bytes;
use devkit_access::Identity;
use futures::{SinkExt, StreamExt};
use http::StatusCode;
use http::header::RETRY_AFTER;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions};
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::{CancellationToken, PollSender};
use tokio_util::task::AbortOnDropHandle;

use super::app::App;
use super::body::Buffered;
use crate::mcp::{Incoming, Transport, converse, message};

const MAX_SESSIONS: usize = 1024;

#[derive(Clone)]
struct Sessions {
    app: App,
    inboxes: Arc<Mutex<HashMap<String, Inbox>>>,
}

#[derive(Clone)]
struct Inbox {
    /// Only the client that has opened the session may feed it.
    owner: Option<String>,
    sender: mpsc::Sender<Incoming>,
}

/// Lives as long as the client's stream. When it is dropped, the session's calls are cancelled.
struct Session {
    id: String,
    sessions: Sessions,
    _conversation: AbortOnDropHandle<anyhow::Result<()>>,
}

#[derive(Deserialize)]
struct Address {
    #[serde(rename = "sessionId")]
    session: String,
}

pub(super) fn routes(app: App) -> Router {
    let sessions = Sessions {
        app,
        inboxes: Arc::default(),
    };
    Router::new()
        .route("/sse", get(open))
        .route("/messages", post(deliver))
        .with_state(sessions)
}

async fn open(
    State(sessions): State<Sessions>,
    Extension(identity): Extension<Arc<Identity>>,
) -> Response {
    let id = uuid::Uuid::new_v4().simple().to_string();
    let closing = sessions.app.closing.clone();
    let (sender, incoming) = mpsc::channel(1);
    let owner = identity.author.clone();
    let inbox = Inbox { owner, sender };
    let (outgoing, replies) = mpsc::channel::<Bytes>(1);
    match sessions.inboxes() {
        mut inboxes if inboxes.len() < MAX_SESSIONS => inboxes.insert(id.clone(), inbox),
        _ => {
            let advice = "no further SSE session can be opened now; retry shortly, or use /mcp\n";
            return (
                StatusCode::SERVICE_UNAVAILABLE,
                [(RETRY_AFTER, "1")],
                advice,
            )
                .into_response();
        }
    };
    // A message that was accepted before the end is still answered.
    let incoming = futures::stream::unfold((incoming, closing), async |(mut incoming, closing)| {
        let message = closing
            .run_until_cancelled(incoming.recv())
            .await
            .unwrap_or_else(|| {
                incoming.close();
                incoming.try_recv().ok()
            });
        Some((message?, (incoming, closing)))
    });
    let outgoing =
        PollSender::new(outgoing).sink_map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe));
    let conversation = tokio::spawn(converse(
        sessions.app.server(Transport::Sse),
        incoming,
        outgoing,
        CancellationToken::new(),
    ));

    let endpoint = Event::default()
        .event("endpoint")
        .data(format!("/messages?sessionId={id}"));
    let session = Session {
        id,
        sessions,
        _conversation: AbortOnDropHandle::new(conversation),
    };
    let messages = ReceiverStream::new(replies).map(move |reply| {
        let _kept = &session;
        Event::default()
            .event("message")
            .data(String::from_utf8_lossy(&reply))
    });
    let events = futures::stream::iter([endpoint])
        .chain(messages)
        .map(Ok::<_, Infallible>);
    Sse::new(events)
        .keep_alive(KeepAlive::default())
        .into_response()
}

async fn deliver(
    State(sessions): State<Sessions>,
    Query(address): Query<Address>,
    Extension(identity): Extension<Arc<Identity>>,
    Extension(Buffered(body)): Extension<Buffered>,
) -> Response {
    let unknown = || {
        (
            StatusCode::NOT_FOUND,
            "no such session on this gateway; open a new one at /sse\n",
        )
            .into_response()
    };
    let inbox = sessions.inboxes().get(&address.session).cloned();
    let Some(inbox) = inbox.filter(|inbox| inbox.owner == identity.author) else {
        return unknown();
    };
    let mut message = match message::parse(&body) {
        Ok(message) => message,
        Err(rejection) => return (StatusCode::BAD_REQUEST, Json(rejection)).into_response(),
    };
    if let ClientJsonRpcMessage::Request(request) = &mut message {
        request.request.extensions_mut().insert(identity);
    }
    match inbox.sender.send(Ok((message, body.len()))).await {
        Ok(()) => StatusCode::ACCEPTED.into_response(),
        Err(_) => unknown(),
    }
}

impl Sessions {
    fn inboxes(&self) -> MutexGuard<'_, HashMap<String, Inbox>> {
        self.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.sessions.inboxes().remove(&self.id);
    }
}
