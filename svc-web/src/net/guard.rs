//! Keeps requests away from addresses that are not public.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::public;
use crate::error::Error;

/// Where all traffic goes through a proxy, the name server may never answer.
const PROXIED_LOOKUP: Duration = Duration::from_secs(2);

/// What may be fetched though it is not public.
#[derive(Debug, Default)]
pub(crate) struct Allowed {
    names: Vec<String>,
    ranges: Vec<IpNet>,
}

impl Allowed {
    pub(crate) fn parse(entries: &[String]) -> anyhow::Result<Self> {
        let mut allowed = Self::default();
        for entry in entries.iter().map(|entry| entry.trim()).filter(|entry| !entry.is_empty()) {
            let range = entry.parse().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from));
            match (range, Host::parse(entry)) {
                (Ok(range), _) => allowed.ranges.push(range),
                (_, Ok(Host::Ipv6(address))) => allowed.ranges.push(IpAddr::from(address).into()),
                (_, Ok(Host::Domain(name))) if !name.contains('*') => {
                    allowed.names.push(name.trim_end_matches('.').to_owned());
                }
                _ => bail!("{entry:?} is not a host name, an IP address or a CIDR range; give no port or wildcard"),
            }
        }
        Ok(allowed)
    }

    fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|allowed| allowed == name.trim_end_matches('.'))
    }

    fn admits(&self, address: IpAddr) -> bool {
        let listed = |address| self.ranges.iter().any(|range| range.contains(&address));
        public::is_public(address) || listed(address) || listed(public::destination(address))
    }

    /// Judges a host that is given as an address, which no resolver gets to see.
    pub(super) fn check_literal(&self, url: &Url) -> Result<(), Error> {
        let address = match url.host() {
            Some(Host::Ipv4(address)) => IpAddr::from(address),
            Some(Host::Ipv6(address)) => IpAddr::from(address),
            _ => return Ok(()),
        };
        if self.admits(address) { Ok(()) } else { Err(Error::NotPublic(address.to_string())) }
    }

    /// Judges a name that a proxy will resolve. The proxy may pick any of its addresses, so all must pass. It may
    /// also be alone in knowing public names, so one that is unknown here passes unless it looks local.
    pub(super) async fn check_proxied(&self, url: &Url) -> Result<(), Error> {
        let Some(name) = url.domain().filter(|name| !self.has_name(name)) else { return Ok(()) };
        let passes = match tokio::time::timeout(PROXIED_LOOKUP, look_up(name)).await {
            Ok(Ok(addresses)) => addresses.iter().all(|address| self.admits(address.ip())),
            _ => !public::is_local_name(name),
        };
        if passes { Ok(()) } else { Err(Error::NotPublic(name.to_owned())) }
    }
}

/// Gives the connector only addresses that pass, so a name cannot change between being judged and being used.
pub(super) struct Resolver(pub(super) Arc<Allowed>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let allowed = Arc::clone(&self.0);
        Box::pin(async move {
            let name = name.as_str();
            let mut addresses = look_up(name).await?;
            addresses.retain(|address| allowed.has_name(name) || allowed.admits(address.ip()));
            if addresses.is_empty() {
                return Err(Error::NotPublic(name.to_owned()).into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

async fn look_up(name: &str) -> Result<Vec<SocketAddr>, Error> {
    let addresses = tokio::net::lookup_host((name, 0)).await;
    addresses.map(Iterator::collect).map_err(|_| Error::UnknownHost(name.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_takes_names_addresses_and_ranges() {
        let allowed =
            Allowed::parse(&[" Wiki.Corp. ", "10.1.0.0/16", "fd00::1", "[::1]", ""].map(String::from)).unwrap();
        assert_eq!(["wiki.corp", "wiki.corp.", "a.wiki.corp"].map(|name| allowed.has_name(name)), [true, true, false]);
        let addresses = ["10.1.2.3", "::ffff:10.1.2.3", "fd00::1", "::1", "10.2.0.0", "fd00::2"];
        let admitted = addresses.map(|address| allowed.admits(address.parse().unwrap()));
        assert_eq!(admitted, [true, true, true, true, false, false]);
    }

    #[test]
    fn an_entry_that_could_never_match_is_refused() {
        for entry in ["10.0.0.0/33", "localhost:8080", "http://wiki", "*.corp", "10.1", "a b"] {
            assert!(Allowed::parse(&[entry.to_owned()]).unwrap_err().to_string().contains(entry));
        }
    }
}
