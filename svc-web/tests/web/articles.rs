//! Finding the title and the content of an ordinary page.

use devkit_proto::web::v1::Loss;

use crate::program::{Web, convert};
use crate::site::{Reply, Site};

pub(crate) fn prose() -> String {
    ["The tide tables, printed each spring, guide every boat in the harbour."; 8].join(" ")
}

#[tokio::test]
async fn an_article_loses_what_surrounds_it() {
    let prose = prose();
    let page = format!(
        "<title>Reading the tide tables well | Harbour News</title><nav><a href=/>Home</a></nav>
         <div class=sidebar><a href=/a>Popular</a></div>
         <div class=post><h1>Reading the tide tables well</h1><p>{prose}<h2>Tide tables</h2>
         <p><a href=#cited>^</a> {prose}<span class=sr-only>Opens a new window</span></div>
         <div id=comments><p>First!</div><footer>All rights reserved</footer>"
    );
    let expected =
        format!("# Reading the tide tables well\n\n{prose}\n\n## Tide tables\n\n{prose}");
    assert_eq!(convert([&page]).await, [expected]);
}

#[tokio::test]
async fn every_page_gets_a_title() {
    let pages = [
        "<title>Tides: why the sea rises twice daily</title><p>a",
        "<h1>Neap</h1><p>a",
        "<p>a",
    ];
    let [with_colon, from_heading, from_url] = convert(pages).await;
    assert_eq!(
        [with_colon, from_heading],
        ["# Tides: why the sea rises twice daily\n\na", "# Neap\n\na"]
    );
    assert!(
        from_url.starts_with("# 127.0.0.1:") && from_url.ends_with("/docs/page\n\na"),
        "{from_url}"
    );
}

#[tokio::test]
async fn links_follow_the_base_element() {
    let page =
        "<title>T</title><base href=/v2/><p>See <a href=chart>it</a> or <a href=#end>the end</a>.";
    assert_eq!(
        convert([page]).await,
        ["# T\n\nSee [it](http://site/v2/chart) or [the end](#end)."]
    );
}

#[tokio::test]
async fn a_page_that_scripts_would_fill_says_so() {
    let site = Site::of(Reply::html(
        "<title>App</title><div id=root></div><script>render()</script>",
    ))
    .await;
    let page = Web::start().await.read(&site.url("/")).await;
    assert_eq!(
        (&*page.content, page.losses().collect()),
        ("# App", vec![Loss::NoText])
    );
}

#[tokio::test]
async fn a_leading_heading_that_the_title_does_not_repeat_goes_below_it() {
    let prose = prose();
    let page = |heading, body: &str| {
        format!("<title>Acme Docs</title><main><h1>{heading}</h1>{body}</main>")
    };
    let code = "<pre>a</pre>";
    let article = format!("<div><div class=content><p>{prose}<p>{prose}</div></div>");
    assert_eq!(
        convert([
            &page("Rate limits", code),
            &page("Rate limits", &article),
            &page("The docs", code)
        ])
        .await,
        [
            "# Acme Docs\n\n## Rate limits\n\n```\na\n```",
            &format!("# Acme Docs\n\n## Rate limits\n\n{prose}\n\n{prose}"),
            "# Acme Docs\n\n```\na\n```",
        ]
    );
}

#[tokio::test]
async fn headings_lose_their_edit_links() {
    let prose = prose();
    let pages = [
        "<h2>History<span><span>[</span><a href=/e>edit</a><span>]</span></span></h2>",
        "<h2>History</h2><span class=editsection>[<a href=/e>Bearbeiten</a>]</span>",
    ]
    .map(|heading| format!("<title>T</title><div><p>{prose}</p>{heading}<p>{prose}</div>"));
    let expected = format!("# T\n\n{prose}\n\n## History\n\n{prose}");
    assert_eq!(convert([&pages[0], &pages[1]]).await, [&*expected; 2]);
}

#[tokio::test]
async fn a_leading_heading_stays_if_it_says_much_more_than_the_title() {
    let page = "<title>Acme</title><main><h1>Rate limits in Acme</h1><pre>a</pre></main>";
    assert_eq!(
        convert([page]).await,
        ["# Acme\n\n## Rate limits in Acme\n\n```\na\n```"]
    );
}
