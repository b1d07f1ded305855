//! A lasting connection, by stdio or SSE: it fixes the order of calls, bounds what is queued, and
//! ends gracefully.

use std::io;
use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;
use devkit_service::GRACE;
use futures::stream::BoxStream;
use futures::{Sink, SinkExt, Stream, StreamExt};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetExtensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::Serialize;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::message::Rejection;
use super::order::Order;
use super::server::Server;
use super::ticket::{Ticket, TicketSlot};
use crate::tool::Effect;
use crate::tools;

/// How much may be queued of calls, and of replies that the client has not read. Beyond that, input
/// waits.
const WINDOW_BYTES: usize = 64 << 20;
/// What a queued message costs at least, with its task.
const MIN_BYTES: usize = 16 << 10;

/// A message with its size, or the answer to what was none.
pub(crate) type Incoming = Result<(ClientJsonRpcMessage, usize), Box<Rejection>>;

type Outgoing = Pin<Box<dyn Sink<Bytes, Error = io::Error> + Send>>;

struct Connection {
    incoming: BoxStream<'static, Incoming>,
    outgoing: Arc<Mutex<Outgoing>>,
    /// Read, but not yet let in. It is kept here because rmcp drops `receive` at any await.
    waiting: Option<(ClientJsonRpcMessage, usize)>,
    call_window: Arc<Semaphore>,
    reply_window: Arc<Semaphore>,
    order: Order,
    calls: TaskTracker,
    /// rmcp would give up on the messages that a slow client has not read soon after the end of its
    /// input, so they are sent by tasks that it does not own.
    sends: TaskTracker,
    ended: CancellationToken,
    overdue: CancellationToken,
}

/// Serves one client until its input has ended and its calls are answered. Dropping the future
/// cancels them. `overdue` is cancelled once commands and fetches have had their time after that end.
pub(crate) async fn converse(
    server: Server,
    incoming: impl Stream<Item = Incoming> + Send + 'static,
    outgoing: impl Sink<Bytes, Error = io::Error> + Send + 'static,
    overdue: CancellationToken,
) -> anyhow::Result<()> {
    let cancel = CancellationToken::new();
    let _cancel_on_drop = cancel.clone().drop_guard();
    let sends = TaskTracker::new();
    let connection = Connection {
        incoming: incoming.fuse().boxed(),
        outgoing: Arc::new(Mutex::new(Box::pin(outgoing))),
        waiting: None,
        call_window: Arc::new(Semaphore::new(WINDOW_BYTES)),
        reply_window: Arc::new(Semaphore::new(WINDOW_BYTES)),
        order: Order::default(),
        calls: TaskTracker::new(),
        sends: sends.clone(),
        ended: server.closing(),
        overdue,
    };
    match server.serve_with_ct(connection, cancel).await {
        Ok(running) => drop(running.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(ServerInitializeError::TransportError { .. }) => {
            anyhow::bail!("the client takes no replies; it may have closed its end")
        }
        // The error's own text would quote the message.
        Err(_) => anyhow::bail!("the client did not open the connection as MCP prescribes"),
    }
    sends.close();
    sends.wait().await;
    Ok(())
}

impl Connection {
    fn start_sending(&self, message: &impl Serialize) -> JoinHandle<io::Result<()>> {
        let encoded = serde_json::to_vec(message);
        let outgoing = self.outgoing.clone();
        let window = self.reply_window.clone();
        self.sends.spawn(async move {
            let encoded = encoded?;
            let _queued = window.acquire_many(weight(encoded.len())).await;
            outgoing.lock().await.send(encoded.into()).await
        })
    }

    async fn admit(&mut self) -> Option<ClientJsonRpcMessage> {
        let (message, bytes) = self.waiting.as_mut()?;
        if let ClientJsonRpcMessage::Request(request) = message
            && let ClientRequest::CallToolRequest(call) = &request.request
            && let Ok(tool) = tools::named(&call.params.name)
        {
            let window = self
                .call_window
                .clone()
                .acquire_many_owned(weight(*bytes))
                .await
                .ok()?;
            let turn = self.order.arrive(tool.effect);
            let overdue = self.overdue.clone();
            let ticket = Ticket {
                tool,
                turn,
                _window: window,
                overdue,
                _running: self.calls.token(),
            };
            request
                .request
                .extensions_mut()
                .insert(TicketSlot::new(ticket));
        }
        self.waiting.take().map(|(message, _)| message)
    }

    /// Once rmcp hears of the end it waits only briefly for answers, so it hears of it when there
    /// are none to come.
    async fn wind_down(&mut self) {
        self.ended.cancel();
        // The time for commands starts when one that came last could.
        self.order.arrive(Effect::Runs).wait().await;
        if self.calls.close() {
            let overdue = self.overdue.clone();
            tokio::spawn(async move {
                tokio::time::sleep(GRACE).await;
                overdue.cancel();
            });
        }
        self.calls.wait().await;
    }
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sending = self.start_sending(&message);
        let has_ended = self.ended.is_cancelled();
        async move { if has_ended { Ok(()) } else { sending.await? } }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.waiting.is_none() {
            drop(self.reply_window.acquire().await);
            match self.incoming.next().await {
                Some(Ok(message)) => self.waiting = Some(message),
                Some(Err(rejection)) => drop(self.start_sending(&rejection)),
                None => {
                    self.wind_down().await;
                    return None;
                }
            }
        }
        self.admit().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn weight(bytes: usize) -> u32 {
    bytes.clamp(MIN_BYTES, WINDOW_BYTES) as u32
}
