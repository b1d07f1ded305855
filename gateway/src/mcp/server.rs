//! The MCP methods.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use devkit_access::Identity;
use devkit_service::Lifecycle;
use opentelemetry::context::FutureExt;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, DiscoverResult, ErrorCode, Implementation, InitializeRequestParams,
    InitializeResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ProtocolVersion, ServerCapabilities, ServerConfig, SubscriptionFilter, ToolAnnotations,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

use super::operation::Operation;
use super::sessionless::Sessionless;
use super::ticket::{Ticket, TicketSlot};
use super::transport::Transport;
use crate::gateway::Gateway;
use crate::own_writes::OwnWrites;
use crate::services::{Backend, Capabilities};
use crate::tool::{Arguments, Declared, Effect, Reply};
use crate::{instructions, tools};

/// How long a cancelled write may go on before it is told to stop.
const COMMIT_TIME: Duration = Duration::from_secs(1);

const PROGRESS_EVERY: Duration = Duration::from_secs(1);

/// The handler of one connection or, over streamable HTTP, of one request.
pub(crate) struct Server {
    gateway: Arc<Gateway>,
    lifecycle: Lifecycle,
    transport: Transport,
    closing: CancellationToken,
    own_writes: Arc<OwnWrites>,
    /// What stands in for a connection, over streamable HTTP.
    sessionless: Option<Arc<Sessionless>>,
    /// The capabilities that the client's tool list stems from.
    told: Mutex<[Capabilities; 3]>,
}

impl Server {
    /// Subscriptions end once `closing` is cancelled.
    pub(crate) fn new(
        gateway: Arc<Gateway>,
        lifecycle: Lifecycle,
        transport: Transport,
        closing: CancellationToken,
    ) -> Self {
        let told = Mutex::new(Backend::ALL.map(|backend| gateway.services.capabilities(backend)));
        Self {
            gateway,
            lifecycle,
            transport,
            closing,
            own_writes: Arc::default(),
            sessionless: None,
            told,
        }
    }

    /// Makes it one of many that each serve a single request.
    pub(crate) fn sharing(self, sessionless: Arc<Sessionless>) -> Self {
        Self {
            sessionless: Some(sessionless),
            ..self
        }
    }

    /// Who sent a request. Each one over HTTP is judged anew, so changed rights hold at once.
    fn identity(&self, context: &RequestContext<RoleServer>) -> Result<Arc<Identity>, ErrorData> {
        let identity = match self.transport {
            Transport::Stdio => return Ok(Arc::default()),
            Transport::Sse => context.extensions.get(),
            Transport::Sessionless => {
                let request = context.extensions.get::<http::request::Parts>();
                request.and_then(|request| request.extensions.get())
            }
        };
        let unknown = || ErrorData::internal_error("the request has no identity", None);
        identity.cloned().ok_or_else(unknown)
    }

    /// The instructions for the sender of a request, which name only its tools.
    fn instructions(&self, context: &RequestContext<RoleServer>) -> Result<String, ErrorData> {
        let identity = self.identity(context)?;
        let listed = self.gateway.listed(&identity).map(|tool| tool.name);
        Ok(instructions::for_tools(&listed.collect::<Vec<_>>()))
    }

    pub(super) fn closing(&self) -> CancellationToken {
        self.closing.clone()
    }

    /// Gives nothing if the client cancels first.
    async fn call_in_turn(
        &self,
        tool: &Declared,
        arguments: Arguments,
        identity: &Identity,
        ticket: Option<Ticket>,
        context: &RequestContext<RoleServer>,
    ) -> Option<Reply> {
        let shared = self.sessionless.as_deref();
        let _cancellable =
            shared.map(|shared| shared.begin(identity, context.id.clone(), context.ct.clone()));
        let own_writes = shared.map(|shared| shared.own_writes(identity));
        let own_writes = own_writes.as_ref().unwrap_or(&self.own_writes);
        if let Some(ticket) = &ticket {
            context.ct.run_until_cancelled(ticket.turn.wait()).await?;
        }
        if !tool.effect.is_open_ended() {
            let call = self.gateway.call(
                tool,
                arguments,
                identity,
                own_writes,
                std::future::pending(),
            );
            // A cancelled write may be in the middle of its commit, which a later read should not
            // pass, and whose outcome belongs in the audit log.
            let is_awaited = ticket.is_some() || self.gateway.has_audit_log();
            let may_commit = is_awaited && tool.effect != Effect::Reads;
            let given_up = async {
                context.ct.cancelled().await;
                if may_commit {
                    tokio::time::sleep(COMMIT_TIME).await;
                }
            };
            return tokio::select! {
                biased;
                () = given_up => None,
                reply = call => Some(reply),
            };
        }
        // Its place in the window is given up, or enough slow commands would hold up the calls on
        // files.
        let (overdue, _running) = ticket
            .map(
                |Ticket {
                     overdue, _running, ..
                 }| (overdue, _running),
            )
            .unzip();
        let overdue = overdue.unwrap_or_default();
        let shutdown = self.given_up(tool, overdue);
        let call = self
            .gateway
            .call(tool, arguments, identity, own_writes, shutdown);
        tokio::select! {
            reply = context.ct.run_until_cancelled(call) => reply,
            never = report_progress(context) => match never {},
        }
    }

    /// Resolves when a command or a fetch is to be dropped, since nothing else would end it.
    async fn given_up(&self, tool: &Declared, overdue: CancellationToken) {
        let is_command = tool.effect == Effect::Runs;
        let is_separate = self.gateway.services.is_separate(tool.group.backend());
        // As the program ends, an embedded service stops its commands and gives their output and
        // changes. A fetch ends by itself in time.
        let ends_with_program = is_command && !is_separate && self.transport == Transport::Stdio;
        tokio::select! {
            () = overdue.cancelled(), if !ends_with_program => {}
            () = self.lifecycle.stopped(), if is_command && is_separate => {}
            else => std::future::pending().await,
        }
    }

    /// Records the present capabilities as known to the client, and says whether they are news to
    /// it.
    fn catch_up(&self) -> bool {
        let now = Backend::ALL.map(|backend| self.gateway.services.capabilities(backend));
        std::mem::replace(
            &mut *self.told.lock().unwrap_or_else(PoisonError::into_inner),
            now,
        ) != now
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
        .with_server_info(Implementation::new("devkit", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        let mut result = self.negotiate_initialize(&request)?;
        // The revisions with a handshake have no subscriptions, and here no stream either.
        if self.transport == Transport::Sessionless {
            result.capabilities = ServerCapabilities::builder().enable_tools().build();
        }
        Ok(result.with_instructions(self.instructions(&context)?))
    }

    async fn discover(
        &self,
        context: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info()
                .with_instructions(self.instructions(&context)?),
        ))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let identity = self.identity(&context)?;
        let operation = Operation::start("tools/list", None, self.transport, &context);
        self.gateway
            .services
            .refresh_capabilities()
            .with_context(operation.context())
            .await;
        self.catch_up();
        operation.end(None);
        Ok(ListToolsResult::with_all_items(
            self.gateway.listed(&identity).map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _in_flight = self.lifecycle.hold();
        let identity = self.identity(&context)?;
        let ticket = context.extensions.get().and_then(TicketSlot::take);
        let tool = ticket
            .as_ref()
            .map_or_else(|| tools::named(&request.name), |ticket| Ok(ticket.tool));
        let operation = Operation::start(
            "tools/call",
            tool.as_ref().ok().map(|declared| declared.name),
            self.transport,
            &context,
        );
        let tool = match tool {
            Ok(tool) => tool,
            Err(message) => {
                let _in_trace = operation.context().attach();
                self.gateway.audit_unknown(&request.name, &identity);
                operation.end(Some("-32602"));
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        let call = self
            .call_in_turn(
                tool,
                request.arguments.unwrap_or_default(),
                &identity,
                ticket,
                &context,
            )
            .with_context(operation.context());
        // rmcp moves this future a dozen times, so it is kept small.
        let reply = Box::pin(call)
            .await
            .ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        operation.end(reply.failed.then_some("tool_error"));

        // From this revision on, a client that wants to be told subscribes.
        let subscribes = context
            .protocol_version()
            .is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
        if self.transport != Transport::Sessionless && !subscribes && self.catch_up() {
            let _ = context.peer.notify_tool_list_changed().await;
        }
        let note = (!reply.notes.is_empty()).then(|| reply.notes.join("\n"));
        let blocks = [reply.result]
            .into_iter()
            .chain(note)
            .map(ContentBlock::text)
            .chain(reply.image.map(|image| {
                ContentBlock::image(BASE64_STANDARD.encode(image.data), image.media_type)
            }))
            .collect();
        Ok(if reply.failed {
            CallToolResult::error(blocks)
        } else {
            CallToolResult::success(blocks)
        }
        .into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                () = self.closing.cancelled() => return Ok(()),
                () = self.gateway.services.capabilities_changed() => {
                    let _ = subscription.sink().notify_tool_list_changed().await;
                }
            }
        }
    }

    /// rmcp also sends a known method here if its parameters do not parse.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match &*request.method {
            "tools/call" => ErrorData::invalid_params(
                "params needs a name, and arguments must be an object",
                None,
            ),
            "initialize" => ErrorData::invalid_params(
                "params needs protocolVersion, capabilities and clientInfo",
                None,
            ),
            method => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("unknown method {method:.64}"),
                None,
            ),
        })
    }
}

/// A tool's entry in the list. A hint is left out where its default is right.
pub(crate) fn describe(tool: &Declared) -> rmcp::model::Tool {
    let mut hints = ToolAnnotations::new().read_only(tool.effect.is_read_only());
    if tool.effect == Effect::Adds {
        hints = hints.destructive(false);
    }
    if !tool.effect.is_open_ended() {
        hints = hints.open_world(false);
    }
    let signature = tool.signature();
    rmcp::model::Tool::new(
        tool.name,
        signature.description.clone(),
        signature.input_schema(),
    )
    .with_annotations(hints)
}

/// Counts the seconds for a client that asked, which keeps it from timing out.
async fn report_progress(context: &RequestContext<RoleServer>) -> Infallible {
    if let Some(token) = context.meta.get_progress_token() {
        for seconds in 1..u32::MAX {
            tokio::time::sleep(PROGRESS_EVERY).await;
            let _ = context
                .peer
                .notify_progress(ProgressNotificationParam::new(
                    token.clone(),
                    seconds.into(),
                ))
                .await;
        }
    }
    std::future::pending().await
}
