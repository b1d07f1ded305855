use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, Args, ValueEnum};

use crate::access::Access;
use crate::tls::Certificate;
use crate::token::Token;

/// The flags of every program.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Access and logs")]
pub struct ProgramArgs {
    /// A file with the bearer token that callers must send. DEVKIT_TOKEN may hold the token itself
    #[arg(long, env = "DEVKIT_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Without a token, answer anyone. By default only this user and root are answered, and only on
    /// loopback
    #[arg(long, env = "DEVKIT_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    allow_unauthenticated: bool,

    /// Serve TLS with this certificate chain, in PEM
    #[arg(
        long,
        env = "DEVKIT_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(
        long,
        env = "DEVKIT_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_key: Option<PathBuf>,

    /// The most calls that run at once. Further ones are told to retry
    #[arg(
        long,
        env = "DEVKIT_MAX_CALLS",
        value_name = "N",
        default_value = "512"
    )]
    pub max_calls: NonZeroUsize,

    /// The form of the logs on stderr. RUST_LOG filters them
    #[arg(
        long,
        env = "DEVKIT_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        ignore_case = true
    )]
    pub log_format: LogFormat,
}

/// The form of the logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[allow(
    missing_docs,
    reason = "clap would print them, and the names say it all"
)]
pub enum LogFormat {
    Text,
    Json,
}

impl ProgramArgs {
    /// The token that this program's callers must send, if there is one.
    pub fn token(&self) -> anyhow::Result<Option<Token>> {
        Token::load(self.token_file.as_deref(), "--token-file", "DEVKIT_TOKEN")
    }

    /// The files that hold it and the TLS key.
    pub fn secret_files(&self) -> impl Iterator<Item = PathBuf> {
        self.token_file.iter().chain(&self.tls_key).cloned()
    }

    /// The certificate to serve with, if there is one. `protocol` is the ALPN name of what is
    /// served.
    pub fn certificate(&self, protocol: &'static str) -> anyhow::Result<Option<Certificate>> {
        let files = self.tls_cert.clone().zip(self.tls_key.clone());
        files
            .map(|(chain, key)| Certificate::read(chain, key, protocol))
            .transpose()
    }

    /// Who may call this program.
    pub fn access(&self) -> anyhow::Result<Access> {
        Ok(match self.token()? {
            Some(token) => Access::Token(token),
            None if self.allow_unauthenticated => Access::Anyone,
            None => Access::OwnUser,
        })
    }
}

/// Makes an empty variable an unset one, since Compose files pass many such. Each command and
/// subcommand that reads variables has this as its `mut_args`.
pub fn without_empty_variable(arg: Arg) -> Arg {
    let value = arg.get_env().and_then(std::env::var_os);
    if value.is_some_and(|value| value.is_empty()) {
        arg.env(None)
    } else {
        arg
    }
}
