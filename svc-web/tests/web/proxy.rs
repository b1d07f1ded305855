//! Fetching through a forward proxy.

use crate::guard::not_public;
use crate::program::{LOOPBACK, Web};
use crate::site::{Reply, Site};
use crate::tls::Authority;

#[tokio::test]
async fn a_request_goes_to_the_proxy_which_need_not_be_public() {
    let proxy = Site::of(Reply::text("relayed")).await;
    let site = Site::of(Reply::text("direct")).await;
    let address = proxy.url_at("me:secret@127.0.0.1", "");
    let url = site.url_at("localhost", "/page");
    let web = Web::with(&[("DEVKIT_ALLOW_NET", "localhost"), ("http_proxy", &address)]).await;
    assert_eq!(web.read(&url).await.content, "relayed");
    assert_eq!(proxy.lines(), [format!("GET {url}")]);
    assert_eq!(
        proxy.received()[0].header("proxy-authorization"),
        Some("Basic bWU6c2VjcmV0")
    );
}

#[tokio::test]
async fn https_is_tunnelled() {
    let authority = Authority::new();
    let site = authority.site("127.0.0.1", 4000).await;
    let proxy = Site::of(Reply::Tunnel(site.port)).await;
    let web = Web::with(&[
        LOOPBACK,
        authority.variable(),
        ("HTTPS_PROXY", &proxy.url("")),
    ])
    .await;
    assert_eq!(web.read(&site.url("/page")).await.content, "secure");
    assert_eq!(
        [proxy.lines(), site.lines()],
        [
            [&*format!("CONNECT 127.0.0.1:{}", site.port)],
            ["GET /page"]
        ]
    );
}

#[tokio::test]
async fn a_host_is_judged_before_the_proxy_hears_of_it() {
    let proxy = Site::of(Reply::text("relayed")).await;
    let web = Web::with(&[("HTTP_PROXY", &proxy.url(""))]).await;
    for host in ["127.0.0.1", "localhost"] {
        assert_eq!(
            web.refuses(&proxy.url_at(host, "/")).await,
            not_public(host)
        );
    }
    assert_eq!(proxy.lines(), [""; 0]);
}

#[tokio::test]
async fn no_proxy_bypasses_the_proxy_but_not_the_guard() {
    let proxy = Site::of(Reply::text("relayed")).await;
    let site = Site::of(Reply::text("direct")).await;
    let address = proxy.url("");
    let url = site.url_at("localhost", "/");
    let variables = [
        LOOPBACK,
        ("HTTP_PROXY", &*address),
        ("NO_PROXY", "localhost"),
    ];
    assert_eq!(
        Web::with(&variables).await.read(&url).await.content,
        "direct"
    );
    assert_eq!(
        Web::with(&variables[1..]).await.refuses(&url).await,
        not_public("localhost")
    );
}

#[tokio::test]
async fn a_proxy_that_fails_is_named_as_the_cause() {
    let authority = Authority::new();
    let proxy = Site::of(Reply::new(407, &[], "")).await;
    let site = authority.site("127.0.0.1", 4000).await;
    for address in [proxy.url(""), proxy.url("").replace("http:", "socks5:")] {
        let web = Web::with(&[LOOPBACK, authority.variable(), ("ALL_PROXY", &address)]).await;
        let (_, message) = web.refuses(&site.url("/")).await;
        assert!(
            message.starts_with("cannot connect to 127.0.0.1 through the proxy ("),
            "{message}"
        );
    }
}
