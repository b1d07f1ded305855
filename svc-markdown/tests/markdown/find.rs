//! Ranked search.

use std::fs::File;
use std::time::Duration;

use devkit_proto::markdown::v1 as pb;

use crate::harness::Library;

fn library(files: &[(&str, &str)]) -> Library {
    let library = Library::new();
    files
        .iter()
        .for_each(|(file, content)| library.write(file, content));
    library
}

fn find(library: &Library, query: &str, directory: &str) -> pb::FindResponse {
    let request = pb::FindRequest {
        query: query.into(),
        directory: directory.into(),
        max_results: None,
    };
    library
        .rpc(async |client| client.find(request).await)
        .unwrap()
}

fn places(library: &Library, query: &str) -> Vec<String> {
    let results = find(library, query, "").results.into_iter();
    results
        .map(|result| format!("{}#{}", result.file, result.heading.unwrap().anchor))
        .collect()
}

#[test]
fn headings_and_titles_outrank_prose_which_outranks_code() {
    let library = library(&[
        ("a.md", "# One\n\n```\nrotate keys now\n```\n"),
        ("b.md", "# Two\n\nWe rotated keys.\n"),
        ("c.md", "# Key rotation\n\nIt is easy.\n"),
        (
            "d.md",
            "---\ntitle: Rotating keys\n---\n\n# Steps\n\nIt is easy.\n\n# Other\n",
        ),
    ]);
    let mut found = places(&library, "How do I rotate a key?");
    found[..2].sort();
    assert_eq!(
        found,
        ["c.md#key-rotation", "d.md#steps", "b.md#two", "a.md#one"]
    );
}

#[test]
fn the_headings_above_a_section_break_a_tie() {
    let library = library(&[(
        "f.md",
        "# Server\n\n## Close\n\nEnds it.\n\n# Socket\n\n## Close\n\nEnds it.\n",
    )]);
    assert_eq!(places(&library, "close socket")[0], "f.md#close-1");
}

#[test]
fn only_what_a_reader_sees_is_found() {
    let text = "# A\n\n<!-- alpha -->\n\n[beta](gamma.md) ![delta](x.png)\n\n<p \
                class=\"epsilon\">zeta</p>\n\n|h|\n|-|\n|eta|\n";
    let library = library(&[("f.md", text)]);
    let mut words = vec!["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"];
    words.retain(|word| !places(&library, word).is_empty());
    assert_eq!(words, ["beta", "delta", "zeta", "eta"]);
}

#[test]
fn identifiers_and_unspaced_scripts_are_found() {
    let library = library(&[
        ("api.md", "# `fs.readFileSync()`\n\n# `max_open_files`\n"),
        (
            "ja.md",
            "# 設定\n\n環境変数でログの出力先を変更できます。\n",
        ),
        (
            "zh.md",
            "# 安装\n\n使用npm安装依赖，然后重启服务器。猫也可以。\n",
        ),
    ]);
    for (query, place) in [
        ("readfilesync", "api.md#fsreadfilesync"),
        ("sync reading", "api.md#fsreadfilesync"),
        ("maxOpenFiles", "api.md#max_open_files"),
        ("ログの出力先を変えるには？", "ja.md#設定"),
        ("如何重启服务器", "zh.md#安装"),
        ("npm", "zh.md#安装"),
        ("猫", "zh.md#安装"),
    ] {
        assert_eq!(places(&library, query)[0], place, "{query}");
    }
}

#[test]
fn an_edit_that_keeps_size_and_modification_time_is_seen() {
    let library = library(&[("f.md", "# apple\n")]);
    let modified = library.path("f.md").metadata().unwrap().modified().unwrap();
    let mut old = "apple";
    // With the pause the index is trusted by its metadata, and without it by its bytes.
    for (new, pause) in [("lemon", 0), ("mango", 0), ("melon", 150), ("peach", 0)] {
        std::thread::sleep(Duration::from_millis(pause));
        assert_eq!(places(&library, old), [format!("f.md#{old}")]);
        library.write("f.md", format!("# {new}\n"));
        File::options()
            .write(true)
            .open(library.path("f.md"))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(
            (places(&library, new), places(&library, old)),
            (vec![format!("f.md#{new}")], vec![])
        );
        old = new;
    }
    std::fs::rename(library.path("f.md"), library.path("g.md")).unwrap();
    assert_eq!(places(&library, old), ["g.md#peach"]);
}

#[test]
fn a_snippet_shows_the_match_without_markup() {
    let text = format!(
        "Intro.\n\n{}and *then* a [quince][q]\nfell. {}\n\n# H\n\n[q]: x\n",
        "word ".repeat(60),
        "more ".repeat(60)
    );
    let snippet = format!(
        "…{}and then a quince fell. {}more…",
        "word ".repeat(5),
        "more ".repeat(20)
    );
    let heading = Some(pb::Heading {
        line: 1,
        end_line: 5,
        ..Default::default()
    });
    let found = find(&library(&[("f.md", &text)]), "quinces", "");
    assert_eq!(
        found.results,
        [pb::FoundSection {
            file: "f.md".into(),
            heading,
            snippet
        }]
    );
}

#[test]
fn a_search_keeps_to_its_directory_and_names_what_it_skips() {
    let library = library(&[
        ("a.md", "# Fig\n"),
        ("d/b.md", "# Fig\n"),
        ("d/c.md", "# Fig\0"),
        ("d/e.txt", "fig"),
    ]);
    let found = find(&library, "fig", "d");
    assert_eq!(
        found
            .results
            .iter()
            .map(|result| &result.file)
            .collect::<Vec<_>>(),
        ["d/b.md"]
    );
    assert_eq!(found.coverage.unwrap().skipped, ["d/c.md"]);
}
