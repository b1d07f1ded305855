//! Requests, redirects, statuses and servers that misbehave.

use tokio::net::{TcpListener, TcpSocket};

use crate::program::{LOOPBACK, Web, failed, invalid};
use crate::site::{Reply, Site};

#[tokio::test]
async fn a_request_names_the_program_and_leaves_out_the_fragment() {
    let site = Site::of(Reply::text("ok")).await;
    Web::start().await.read(&site.url("/a b?c=d#e")).await;
    Web::with(&[LOOPBACK, ("DEVKIT_USER_AGENT", "reader/2")])
        .await
        .read(&site.url("/"))
        .await;
    assert_eq!(site.lines(), ["GET /a%20b?c=d", "GET /"]);
    let agents: Vec<_> = site
        .received()
        .iter()
        .map(|request| request.header("user-agent").unwrap().to_owned())
        .collect();
    assert_eq!(
        agents,
        [concat!("devkit/", env!("CARGO_PKG_VERSION")), "reader/2"]
    );
}

#[tokio::test]
async fn ten_redirects_are_followed_and_no_more() {
    let site = Site::routed(|path| match path[1..].parse::<u8>() {
        Ok(0) => Reply::text("arrived"),
        Ok(left) => Reply::redirect(&(left - 1).to_string()),
        Err(_) => Reply::redirect(path),
    })
    .await;
    let web = Web::start().await;
    let page = web.read(&site.url("/10")).await;
    assert_eq!(
        (&*page.content, page.redirected_to),
        ("arrived", Some(site.url("/0")))
    );
    for path in ["/11", "/loop"] {
        let expected =
            "127.0.0.1 still redirects after 10 redirects; the page may need cookies or a login";
        assert_eq!(web.refuses(&site.url(path)).await, failed(expected));
    }
}

#[tokio::test]
async fn credentials_reach_their_own_server_only_and_no_link() {
    let other = Site::of(Reply::text("ok")).await;
    let away = other.url("/");
    let site = Site::routed(move |path| {
        if path == "/away" {
            Reply::redirect(&away)
        } else {
            Reply::html("<a href=b>b</a>")
        }
    });
    let site = site.await;
    let web = Web::start().await;
    let page = web.read(&site.url_at("me:secret@127.0.0.1", "/a")).await;
    assert_eq!(
        page.content,
        format!("# 127.0.0.1:{}/a\n\n[b]({})", site.port, site.url("/b"))
    );
    web.read(&site.url_at("me:secret@127.0.0.1", "/away")).await;
    assert_eq!(
        site.received()[1].header("authorization"),
        Some("Basic bWU6c2VjcmV0")
    );
    assert_eq!(other.received()[0].header("authorization"), None);
}

#[tokio::test]
async fn only_http_urls_are_taken_from_callers_and_servers() {
    let site = Site::of(Reply::redirect("file:///page.html")).await;
    let web = Web::start().await;
    assert_eq!(
        web.refuses("file:///page.html").await,
        invalid("only http and https URLs are fetched, not file:")
    );
    let expected = "the URL is not valid (relative URL without a base); give a whole one, such as https://example.org/page";
    assert_eq!(web.refuses("docs/page").await, invalid(expected));
    let expected = "127.0.0.1 redirects to something that is not an http or https URL";
    assert_eq!(web.refuses(&site.url("/")).await, failed(expected));
}

#[tokio::test]
async fn a_status_other_than_success_is_an_error_that_gives_it() {
    let site = Site::routed(|path| {
        Reply::new(
            path[1..4].parse().unwrap(),
            &[],
            "<p>Prove that you are human",
        )
    })
    .await;
    let web = Web::start().await;
    for status in [
        "302 Found",
        "403 Forbidden; the page needs a login or turns programs away, so look for another source",
        "404 Not Found; check the URL",
        "503 Service Unavailable; try again later",
    ] {
        let refusal = web
            .refuses(&site.url(&format!("/{}?key=secret", &status[..3])))
            .await;
        assert_eq!(
            refusal,
            failed(&format!("127.0.0.1 answered with status {status}"))
        );
    }
}

#[tokio::test]
async fn a_broken_answer_is_an_error_and_not_a_short_page() {
    let web = Web::start().await;
    for reply in [
        Reply::Bytes(Vec::new()),
        Reply::Bytes(b"220 mail server ready\r\n".into()),
        Reply::Bytes(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf".into()),
        Reply::new(200, &["Content-Encoding: gzip"], "this is not compressed"),
    ] {
        let (_, message) = web
            .refuses(&Site::of(reply).await.url("/?key=secret"))
            .await;
        assert!(
            message.starts_with("the answer of 127.0.0.1 is broken (")
                && !message.contains("secret"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_port_on_which_nothing_listens_is_named_as_the_cause() {
    let reserved = TcpSocket::new_v4().unwrap();
    reserved.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let (_, message) = Web::start()
        .await
        .refuses(&format!("http://{}/", reserved.local_addr().unwrap()))
        .await;
    assert!(
        message.starts_with("cannot connect to 127.0.0.1 (Connection refused"),
        "{message}"
    );
}

#[tokio::test]
async fn servers_that_stall_run_out_of_time_and_hold_up_nobody() {
    let silent = Site::of(Reply::Silence).await;
    let dripping = Site::of(Reply::Drip).await;
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let sound = Site::of(Reply::text("ok")).await;
    let authority = crate::tls::Authority::new();
    let web = Web::with(&[LOOPBACK, authority.variable()]).await;

    let urls = [
        silent.url("/"),
        dripping.url("/"),
        format!("https://{}/", mute.local_addr().unwrap()),
        sound.url("/"),
    ];
    let mut stalled = Box::pin(async {
        tokio::join!(
            web.refuses(&urls[0]),
            web.refuses(&urls[1]),
            web.refuses(&urls[2])
        )
    });
    tokio::select! {
        biased;
        _ = &mut stalled => panic!("the sound server was kept waiting"),
        page = web.read(&urls[3]) => assert_eq!(page.content, "ok"),
    }
    let late = failed("127.0.0.1 did not finish its answer within 20 seconds; try again later");
    let unconnected = failed("no connection to 127.0.0.1 within 5 seconds; try again later");
    assert_eq!(stalled.await, (late.clone(), late, unconnected));
}
