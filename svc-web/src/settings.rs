use anyhow::{Context, bail};
use http::HeaderValue;
use url::Url;

use crate::net::{self, Allowed};
use crate::search::{Backend, Engine};

const DUCKDUCKGO: &str = "https://html.duckduckgo.com/html/";

/// The web service's flags.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Web service")]
#[group(id = "web")]
pub struct Settings {
    /// Hosts or CIDR ranges that may be fetched though they are not public, separated by commas
    #[arg(
        long,
        env = "DEVKIT_ALLOW_NET",
        value_name = "LIST",
        value_delimiter = ','
    )]
    allow_net: Vec<String>,

    /// The search engine
    #[arg(
        long,
        env = "DEVKIT_SEARCH_BACKEND",
        value_name = "NAME",
        default_value = "duckduckgo",
        ignore_case = true
    )]
    search_backend: Backend,

    /// Where searches go: DuckDuckGo's HTML endpoint by default, or the /search URL of a SearXNG
    /// instance
    #[arg(
        long,
        env = "DEVKIT_SEARCH_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    search_url: Option<String>,

    /// The User-Agent header of every request
    #[arg(long, env = "DEVKIT_USER_AGENT", value_name = "TEXT")]
    #[arg(default_value = concat!("devkit/", env!("CARGO_PKG_VERSION")))]
    user_agent: String,
}

impl Settings {
    pub(crate) fn allowed(&self) -> anyhow::Result<Allowed> {
        Allowed::parse(&self.allow_net).context("--allow-net")
    }

    pub(crate) fn user_agent(&self) -> anyhow::Result<HeaderValue> {
        HeaderValue::from_str(&self.user_agent)
            .ok()
            .context("--user-agent must not hold control characters")
    }

    pub(crate) fn engine(&self) -> anyhow::Result<Engine> {
        let url = match (&self.search_url, self.search_backend) {
            (Some(url), _) => net::parse_url(url).context("--search-url")?,
            (None, Backend::Duckduckgo) => Url::parse(DUCKDUCKGO)?,
            (None, Backend::Searxng) => {
                bail!(
                    "--search-backend searxng needs --search-url, such as http://localhost:8888/search"
                )
            }
        };
        Ok(Engine {
            backend: self.search_backend,
            url,
        })
    }
}
