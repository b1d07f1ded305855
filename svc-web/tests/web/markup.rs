//! What each kind of element becomes.

use devkit_proto::web::v1::ReadPageRequest;

use crate::articles::prose;
use crate::program::{Web, convert, page};
use crate::site::{Reply, Site};

/// Converts each fragment as part of a documentation page at `http://site/docs/page`.
pub(crate) async fn check(cases: &[(&str, &str)]) {
    let web = Web::start().await;
    let mut converted = Vec::new();
    for (html, _) in cases {
        let site = Site::of(Reply::html(format!(
            "<title>T</title><main><pre>x</pre>{html}</main>"
        )))
        .await;
        let markdown = web
            .read(&site.url("/docs/page"))
            .await
            .content
            .replace(&site.url(""), "http://site");
        converted.push(
            markdown
                .trim_start_matches("# T\n\n```\nx\n```")
                .trim_start()
                .to_owned(),
        );
    }
    assert_eq!(
        converted,
        cases
            .iter()
            .map(|(_, markdown)| *markdown)
            .collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn links_are_absolute_except_within_the_page() {
    check(&[
        (
            "<a href=../a_(b)?c=1&amp;d=2>up</a>",
            "[up](http://site/a_(b)?c=1&d=2)",
        ),
        ("<a href=#a>a</a>, <a href=page#b>b</a>", "[a](#a), [b](#b)"),
        (
            "<a href='javascript:go()'>go</a> <a href=#>top</a>",
            "go top",
        ),
        (
            "<a href=https://a.test/_b>https://a.test/_b</a>",
            "<https://a.test/_b>",
        ),
        ("<code><a href=/f>f</a></code>", "[`f`](http://site/f)"),
        (
            "<a href=/a>a</a><a href=/b>b</a><span class=tag>New</span>",
            "[a](http://site/a) [b](http://site/b) New",
        ),
    ])
    .await;
}

#[tokio::test]
async fn images_keep_one_useful_address() {
    check(&[
        (
            "<img alt=Chart src='data:image/gif;base64,R0' data-src=c.png>",
            "![Chart](http://site/docs/c.png)",
        ),
        (
            "<a href=big.png><img alt=Chart src=c.png></a>",
            "![Chart](http://site/docs/c.png)",
        ),
        (
            "<img alt=Chart src='data:image/gif;base64,R0'><img src=/count width=1 height=1>",
            "Chart",
        ),
    ])
    .await;
}

#[tokio::test]
async fn text_is_escaped_only_where_it_could_be_markup() {
    check(&[
        (
            "read_<wbr>dir costs $5 &amp; more",
            "read_dir costs $5 & more",
        ),
        ("*a* _b_ &lt;c&gt; &amp;amp;", r"\*a\* \_b\_ \<c> \&amp;"),
        (
            "<h2>1. Start</h2><p>2. is no list<p># is no heading",
            "## 1. Start\n\n2\\. is no list\n\n\\# is no heading",
        ),
        (
            "<b>a <b>b</b> </b><i></i><del>c</del> <code>`d`</code>",
            "**a b** ~~c~~ `` `d` ``",
        ),
    ])
    .await;
}

#[tokio::test]
async fn lists_and_quotes_keep_their_shape() {
    check(&[
        (
            "<ol start=3><li>a<ul><li>b</ul><li>c</ol>",
            "3. a\n   - b\n4. c",
        ),
        (
            "<ul><li><input type=checkbox checked>a<li><input type=checkbox>b</ul>",
            "- ☑ a\n- ☐ b",
        ),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n> \n> b"),
    ])
    .await;
}

#[tokio::test]
async fn formulas_keep_their_meaning() {
    check(&[
        (
            "2<sup>8</sup> on the 4<sup>th</sup><p><sup>Aside</sup>",
            "2^8 on the 4th\n\nAside",
        ),
        (
            r"<math alttext='\sqrt{x_1}'><mi>x</mi></math>",
            r"$\sqrt{x_1}$",
        ),
        (
            "<math><mfrac><mn>1</mn><mrow><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></\
             math>",
            "1/(x^2 + 1)",
        ),
    ])
    .await;
}

#[tokio::test]
async fn tables_keep_each_cell_in_its_column() {
    check(&[
        (
            "<table><tr><th>a<th>b<tr><td><code>x|y</code><td>1<br>2</table>",
            "| a | b |\n| --- | --- |\n| `x\\|y` | 1<br>2 |",
        ),
        (
            "<table><tr><td>a<td>b<tr><td><td><tr><td>c<td>d</table>",
            "| | |\n| --- | --- |\n| a | b |\n| c | d |",
        ),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
            "| a | | b |\n| --- | --- | --- |\n| c | d | e |\n| | f | g |",
        ),
        (
            "<table><tr><th>Use<tr><td><pre>a\nb</pre></table>",
            "Use\n\n```\na\nb\n```",
        ),
    ])
    .await;
}

#[tokio::test]
async fn superscripts_and_subscripts_show_where_they_end() {
    check(&[
        (
            "2<sup>n-1</sup> 101<sub>2</sub> f<sub>n+1</sub>",
            "2^(n-1) 101_2 f_(n+1)",
        ),
        (
            "10<sup>-3</sup> e<sup>2x</sup> x<sup>2</sup>y f<sup>(n)</sup>",
            "10^-3 e^(2x) x^(2)y f^(n)",
        ),
        (
            "2<sup><var>n</var></sup> x<sub>i</sub><sup>2</sup> a<sup>b<sup>c</sup>+1</sup>",
            "2^n x_i^2 a^(b^c+1)",
        ),
        (
            "(a)<sub>n+1</sub> <code>2<sup>n-1</sup></code>",
            r"(a)\_(n+1) `2^(n-1)`",
        ),
        (
            "Acme<sup>®</sup> says<sup><a href=#n>1</a></sup>",
            "Acme® says[1](#n)",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_cell_that_shows_an_icon_gives_its_name() {
    let icons = [
        "<svg role=img aria-label=yes><path/></svg>",
        "<i aria-label=yes></i>",
        "<span><i title=yes></i></span>",
        "<svg><title>yes</title></svg>",
        "<svg aria-hidden=true></svg><span class=sr-only>yes</span>",
        "yes <i title=Help></i>",
    ];
    let tables = icons.map(|icon| format!("<table><tr><th>a<tr><td>{icon}</table>"));
    check(
        &tables
            .each_ref()
            .map(|table| (&**table, "| a |\n| --- |\n| yes |")),
    )
    .await;
}

#[tokio::test]
async fn a_link_that_shows_an_icon_is_named_in_a_sentence_or_a_cell() {
    check(&[
        (
            "<p>Get the <a href=/a aria-label=PDF><svg></svg></a> here",
            "Get the [PDF](http://site/a) here",
        ),
        (
            "<p>See <a href=/a><i></i><span class=sr-only>GitHub</span></a>",
            "See [GitHub](http://site/a)",
        ),
        (
            "<table><tr><th>a<tr><td><a href=/a><i title=PDF></i></a></table>",
            "| a |\n| --- |\n| [PDF](http://site/a) |",
        ),
        (
            "<p>See <a href=/a title=More>this</a></p><a href=/b title=Print><svg></svg></a>",
            "See [this](http://site/a)",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_button_keeps_its_label_in_a_sentence_or_as_a_tab() {
    check(&[
        (
            "<p>Press <button>Delete project</button> then <button>OK</button>.",
            "Press Delete project then OK.",
        ),
        (
            "<p>Press <button>Copy</button> or <svg aria-label=Share></svg> now",
            "Press Copy or Share now",
        ),
        (
            "<p>Open <button aria-label=Settings><svg></svg></button> first",
            "Open Settings first",
        ),
        (
            "<div role=tablist><button role=tab>npm</button><button role=tab>yarn</button></div>",
            "npm yarn",
        ),
        (
            "<p>Your key is abc <button>Copy</button><div><button>On this page</button></div>",
            "Your key is abc",
        ),
    ])
    .await;
    let article = format!(
        "<title>T</title><article><p>{} Press <button>Save</button>.</article>",
        prose()
    );
    assert_eq!(
        convert([&article]).await,
        [format!("# T\n\n{} Press Save.", prose())]
    );
}

#[tokio::test]
async fn the_whole_body_has_every_button_but_those_that_copy() {
    let html = "<title>T</title><button>Yes</button><button>No</button><button \
                class=copy-code>Take</button>";
    let site = Site::of(Reply::html(html)).await;
    let raw = Web::start()
        .await
        .ask(ReadPageRequest {
            raw: true,
            ..page(&site.url("/"))
        })
        .await
        .unwrap();
    assert_eq!(raw.content, "# T\n\nYes No");
}
