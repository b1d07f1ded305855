//! Addresses that are not public. Every URL here leads to a server of the test's own.

use crate::program::{Refusal, Web, invalid};
use crate::site::{Reply, Site};

pub(crate) fn not_public(host: &str) -> Refusal {
    invalid(&format!(
        "{host} is not a public address; to fetch from it, start the web service with --allow-net \
         {host}"
    ))
}

#[tokio::test]
async fn loopback_is_refused_however_it_is_spelt() {
    let site = Site::of(Reply::text("private")).await;
    let web = Web::with(&[]).await;
    for (spelling, host) in [
        ("127.0.0.1", "127.0.0.1"),
        ("127.1", "127.0.0.1"),
        ("2130706433", "127.0.0.1"),
        ("0x7f.0.0.1", "127.0.0.1"),
        ("[::ffff:127.0.0.1]", "::ffff:127.0.0.1"),
        ("LocalHost", "localhost"),
    ] {
        assert_eq!(
            web.refuses(&site.url_at(spelling, "/")).await,
            not_public(host)
        );
    }
    assert_eq!(site.lines(), [""; 0]);
}

#[tokio::test]
async fn a_name_is_allowed_by_itself_or_by_its_address() {
    let site = Site::of(Reply::text("private")).await;
    for list in ["localhost", "wiki.test,127.0.0.0/8"] {
        let web = Web::with(&[("DEVKIT_ALLOW_NET", list)]).await;
        assert_eq!(
            web.read(&site.url_at("localhost", "/")).await.content,
            "private"
        );
    }
}

#[tokio::test]
async fn each_redirect_is_judged() {
    let private = Site::of(Reply::text("private")).await;
    let allowed = Site::of(Reply::redirect(&private.url("/"))).await;
    let web = Web::with(&[("DEVKIT_ALLOW_NET", "localhost")]).await;
    assert_eq!(
        web.refuses(&allowed.url_at("localhost", "/")).await,
        not_public("127.0.0.1")
    );
    assert_eq!((allowed.lines().len(), private.lines().len()), (1, 0));
}
