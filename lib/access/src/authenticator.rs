//! From a request to an identity, or to the reason why it has none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use devkit_service::{Access, Denial, Peer, Reloaded, Sources, Trust, bearer};
use http::HeaderMap;
use serde_json::{Value, json};

use crate::clients::{Clients, Requirements};
use crate::identity::{Identity, Rights};
use crate::oauth::ResourceServer;

/// The flags that give callers names.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Named clients")]
#[group(id = "named")]
pub struct AccessArgs {
    /// A TOML file that names who may call, and what each may do
    #[arg(long, env = "DEVKIT_CLIENTS", value_name = "FILE")]
    clients: Option<PathBuf>,

    /// Accept the JWTs of this OAuth authorization server
    #[arg(
        long,
        env = "DEVKIT_OAUTH_ISSUER",
        value_name = "URL",
        requires = "oauth_audience"
    )]
    oauth_issuer: Option<String>,

    /// The URL by which clients call /mcp, which their tokens must be for
    #[arg(
        long,
        env = "DEVKIT_OAUTH_AUDIENCE",
        value_name = "URL",
        requires = "oauth_issuer"
    )]
    oauth_audience: Option<String>,
}

/// Decides who a request is from.
pub struct Authenticator {
    /// The rule for callers with no name. There are none if others have names, unless there is a
    /// shared token too.
    unnamed: Option<Access>,
    clients: Option<Reloaded<Clients>>,
    oauth: Option<ResourceServer>,
    no_name: Arc<Identity>,
}

/// Why a request is kept out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It has no bearer token.
    NoToken,
    /// Its token is not accepted, for this reason.
    InvalidToken(&'static str),
    /// Its OAuth token is valid, but matches no client.
    NoClient,
    /// There are no tokens, and it is from another user of the machine.
    OtherUser,
}

impl AccessArgs {
    /// The first of these flags that was given.
    pub fn first_flag(&self) -> Option<&'static str> {
        let clients = self.clients.as_ref().map(|_| "--clients");
        clients.or(self.oauth_issuer.as_ref().map(|_| "--oauth-issuer"))
    }
}

impl Authenticator {
    /// `unnamed` is the program's rule without these flags. `root` is that of the embedded
    /// services, resolved. `check_rights` judges each client's, whenever the file is read.
    pub fn start(
        args: AccessArgs,
        unnamed: Access,
        trust: Trust,
        root: Option<&Path>,
        check_rights: fn(&mut Rights) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        let has_unnamed = args.first_flag().is_none() || matches!(unnamed, Access::Token(_));
        let urls = args.oauth_issuer.zip(args.oauth_audience);
        let oauth = urls
            .map(|(issuer, audience)| ResourceServer::start(issuer, audience, trust))
            .transpose()?;
        let requirements = Requirements {
            has_oauth: oauth.is_some(),
            root: root.map(Path::to_owned),
            check_rights,
        };
        let clients = args.clients.map(|path| {
            Reloaded::start("--clients", move |sources: &mut Sources| {
                Clients::read(&path, &requirements, sources)
                    .with_context(|| format!("--clients {}", path.display()))
            })
        });
        Ok(Self {
            unnamed: has_unnamed.then_some(unnamed),
            clients: clients.transpose()?,
            oauth,
            no_name: Arc::default(),
        })
    }

    /// The rule that decides where the gateway may listen.
    pub fn listening_rule(&self) -> &Access {
        self.unnamed.as_ref().unwrap_or(&Access::Anyone)
    }

    /// The files that hold the clients' tokens at present.
    pub fn token_files(&self) -> Vec<PathBuf> {
        let clients = self.clients.as_ref().map(Reloaded::get);
        clients.map_or_else(Vec::new, |clients| clients.token_files.clone())
    }

    /// Judges a request by its headers and its connection.
    pub async fn identify(
        &self,
        headers: &HeaderMap,
        peer: Option<&Peer>,
    ) -> Result<Arc<Identity>, Refusal> {
        let token = bearer(headers);
        let clients = self.clients.as_ref().map(Reloaded::get);
        // First, so that a shared token which has been given to a client has that client's limits.
        if let Some((clients, token)) = clients.as_ref().zip(token)
            && let Some(identity) = clients.with_token(token)
        {
            return Ok(identity);
        }
        match self.unnamed.as_ref().map(|rule| rule.check(headers, peer)) {
            Some(Ok(())) => return Ok(Arc::clone(&self.no_name)),
            Some(Err(Denial::OtherUser)) => return Err(Refusal::OtherUser),
            Some(Err(Denial::NoToken)) | None => {}
        }
        let token = token.ok_or(Refusal::NoToken)?;
        let Some(oauth) = &self.oauth else {
            return Err(Refusal::InvalidToken("the token is not known"));
        };
        let claims = oauth.verify(token).await.map_err(Refusal::InvalidToken)?;
        let Some(clients) = clients else {
            let subject = Some(claims.subject.clone());
            return Ok(Arc::new(Identity {
                client: subject.clone(),
                author: subject.clone(),
                subject,
                rights: Rights::default(),
            }));
        };
        clients.with_claims(&claims).map(Arc::new).ok_or_else(|| {
            tracing::warn!(subject = claims.subject, "a valid token matches no client");
            Refusal::NoClient
        })
    }

    /// The `WWW-Authenticate` header for a refusal, as RFC 6750 and RFC 9728 have it.
    pub fn challenge(&self, refusal: Refusal) -> String {
        let Some(oauth) = &self.oauth else {
            return "Bearer".to_owned();
        };
        let error = match refusal {
            Refusal::InvalidToken(cause) => {
                format!(r#"error="invalid_token", error_description="{cause}", "#)
            }
            Refusal::NoClient => r#"error="insufficient_scope", "#.to_owned(),
            Refusal::NoToken | Refusal::OtherUser => String::new(),
        };
        let scope = match self.scopes().join(" ") {
            scopes if scopes.is_empty() => scopes,
            scopes => format!(r#", scope="{scopes}""#),
        };
        let metadata = oauth.metadata_url();
        format!(r#"Bearer {error}resource_metadata="{metadata}"{scope}"#)
    }

    /// The protected resource metadata of RFC 9728, if there is OAuth.
    pub fn resource_metadata(&self) -> Option<Value> {
        let oauth = self.oauth.as_ref()?;
        let mut metadata = json!({
            "resource": oauth.audience,
            "authorization_servers": [oauth.issuer()],
            "bearer_methods_supported": ["header"],
            "resource_name": "Devkit",
        });
        let scopes = self.scopes();
        if !scopes.is_empty() {
            metadata["scopes_supported"] = scopes.into();
        }
        Some(metadata)
    }

    /// The host name by which OAuth clients call.
    pub fn public_host(&self) -> Option<&str> {
        self.oauth.as_ref()?.audience_url.host_str()
    }

    fn scopes(&self) -> Vec<String> {
        let clients = self.clients.as_ref();
        clients.map_or_else(Vec::new, |clients| clients.get().scopes())
    }
}
