//! Keeps requests away from addresses that are not public.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::public;
use crate::error::Error;

/// Where all traffic goes through a proxy, the name server may never answer.
const PROXIED_LOOKUP: Duration = Duration::from_secs(2);
/// How glibc, musl, macOS and Windows say that a name has no address. The standard library passes
/// on only the text.
const NO_SUCH_NAME: [&str; 6] = [
    "Name or service not known",
    "No address associated",
    "Name does not resolve",
    "Name has no usable address",
    "nodename nor servname",
    "os error 11001",
];

/// What may be fetched though it is not public.
#[derive(Debug, Default)]
pub(crate) struct Allowed {
    names: Vec<String>,
    ranges: Vec<IpNet>,
}

impl Allowed {
    pub(crate) fn parse(entries: &[String]) -> anyhow::Result<Self> {
        let mut allowed = Self::default();
        for entry in entries
            .iter()
            .map(|entry| entry.trim())
            .filter(|entry| !entry.is_empty())
        {
            let range = entry
                .parse()
                .or_else(|_| entry.parse::<IpAddr>().map(IpNet::from));
            match (range, Host::parse(entry)) {
                (Ok(range), _) => allowed.ranges.push(range),
                (_, Ok(Host::Ipv6(address))) => allowed.ranges.push(IpAddr::from(address).into()),
                (_, Ok(Host::Domain(name))) if !name.contains('*') => {
                    allowed.names.push(name.trim_end_matches('.').to_owned());
                }
                _ => bail!(
                    "{entry:?} is not a host name, an IP address or a CIDR range; give no port or \
                     wildcard"
                ),
            }
        }
        Ok(allowed)
    }

    fn has_name(&self, name: &str) -> bool {
        self.names
            .iter()
            .any(|allowed| allowed == name.trim_end_matches('.'))
    }

    fn admits(&self, address: IpAddr) -> bool {
        let listed = |address| self.ranges.iter().any(|range| range.contains(&address));
        public::is_public(address) || listed(address) || listed(public::destination(address))
    }

    fn admits_all(&self) -> bool {
        self.ranges.contains(&Ipv4Net::default().into())
            && self.ranges.contains(&Ipv6Net::default().into())
    }

    /// Judges a host that is given as an address, which no resolver gets to see.
    pub(super) fn check_literal(&self, url: &Url) -> Result<(), Error> {
        let address = match url.host() {
            Some(Host::Ipv4(address)) => IpAddr::from(address),
            Some(Host::Ipv6(address)) => IpAddr::from(address),
            _ => return Ok(()),
        };
        if self.admits(address) {
            Ok(())
        } else {
            Err(Error::NotPublic(address.to_string()))
        }
    }

    /// Judges a name that a proxy will resolve.
    pub(super) async fn check_proxied(&self, url: &Url) -> Result<(), Error> {
        match url.domain() {
            Some(name) if !self.has_name(name) && !self.admits_all() => {
                self.judge(name, look_up(name)).await
            }
            _ => Ok(()),
        }
    }

    /// The proxy may pick any of a name's addresses, so all must pass. It may also be alone in
    /// knowing public names, so one that is known not to exist here passes unless it looks local. A
    /// lookup that fails shows nothing.
    async fn judge(
        &self,
        name: &str,
        lookup: impl Future<Output = io::Result<Vec<SocketAddr>>>,
    ) -> Result<(), Error> {
        let passes = match tokio::time::timeout(PROXIED_LOOKUP, lookup).await {
            Ok(Ok(addresses)) => addresses.iter().all(|address| self.admits(address.ip())),
            _ if public::is_local_name(name) => false,
            Ok(Err(error))
                if NO_SUCH_NAME
                    .iter()
                    .any(|text| error.to_string().contains(text)) =>
            {
                true
            }
            _ => return Err(Error::Unjudged(name.to_owned())),
        };
        if passes {
            Ok(())
        } else {
            Err(Error::NotPublic(name.to_owned()))
        }
    }
}

/// Gives the connector only addresses that pass, so a name cannot change between being judged and
/// being used.
pub(super) struct Resolver(pub(super) Arc<Allowed>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let allowed = Arc::clone(&self.0);
        Box::pin(async move {
            let name = name.as_str();
            let mut addresses = look_up(name)
                .await
                .map_err(|_| Error::UnknownHost(name.to_owned()))?;
            addresses.retain(|address| allowed.has_name(name) || allowed.admits(address.ip()));
            if addresses.is_empty() {
                return Err(Error::NotPublic(name.to_owned()).into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

async fn look_up(name: &str) -> io::Result<Vec<SocketAddr>> {
    tokio::net::lookup_host((name, 0))
        .await
        .map(Iterator::collect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_takes_names_addresses_and_ranges() {
        let allowed = Allowed::parse(
            &[" Wiki.Corp. ", "10.1.0.0/16", "fd00::1", "[::1]", ""].map(String::from),
        )
        .unwrap();
        assert_eq!(
            ["wiki.corp", "wiki.corp.", "a.wiki.corp"].map(|name| allowed.has_name(name)),
            [true, true, false]
        );
        let addresses = [
            "10.1.2.3",
            "::ffff:10.1.2.3",
            "fd00::1",
            "::1",
            "10.2.0.0",
            "fd00::2",
        ];
        let admitted = addresses.map(|address| allowed.admits(address.parse().unwrap()));
        assert_eq!(admitted, [true, true, true, true, false, false]);
    }

    #[tokio::test]
    async fn only_a_name_that_is_known_not_to_exist_is_left_to_the_proxy() {
        let allowed = Allowed::default();
        let name = "docs.example";
        let fails = |text| {
            std::future::ready(Err(io::Error::other(format!(
                "failed to lookup address: {text}"
            ))))
        };
        let unjudged = Err(Error::Unjudged(name.to_owned()));
        assert_eq!(
            allowed
                .judge(name, fails("Name or service not known"))
                .await,
            Ok(())
        );
        assert_eq!(
            allowed
                .judge(name, fails("Temporary failure in name resolution"))
                .await,
            unjudged
        );
        assert_eq!(allowed.judge(name, std::future::pending()).await, unjudged);
        let local = allowed
            .judge("wiki.corp", fails("Name or service not known"))
            .await;
        assert_eq!(local, Err(Error::NotPublic("wiki.corp".to_owned())));
    }

    #[test]
    fn a_lookup_is_needless_only_if_every_address_is_allowed() {
        let admits_all = |entries: [&str; 2]| {
            Allowed::parse(&entries.map(String::from))
                .unwrap()
                .admits_all()
        };
        assert_eq!(
            [["0.0.0.0/0", "::/0"], ["0.0.0.0/0", "::1"]].map(admits_all),
            [true, false]
        );
    }

    #[test]
    fn an_entry_that_could_never_match_is_refused() {
        for entry in [
            "10.0.0.0/33",
            "localhost:8080",
            "http://wiki",
            "*.corp",
            "10.1",
            "a b",
        ] {
            assert!(
                Allowed::parse(&[entry.to_owned()])
                    .unwrap_err()
                    .to_string()
                    .contains(entry)
            );
        }
    }
}
