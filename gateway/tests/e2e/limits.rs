//! The limits of `docs/limits.md` that are cheap to reach, under a cap on memory. Input at a limit
//! works, and input just past it gets a refusal that names the limit.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Client, Tree, command};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A tool, its limit, what the refusal says, and the arguments for input of some size.
type Limit<'a> = (&'a str, usize, &'a str, &'a dyn Fn(usize) -> Value);

/// A gateway that may allocate 768 MiB. Stacks count too, so it gets as few threads on a large
/// machine as on a small.
fn capped(root: &Tree) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", r#"ulimit -d 786432 && exec "$@""#, "sh"])
        .arg(command("devkit").get_program())
        .arg(root.path());
    shell
        .env_clear()
        .env("TOKIO_WORKER_THREADS", "2")
        .env("RAYON_NUM_THREADS", "2");
    shell
}

#[track_caller]
fn check(devkit: &mut Client, limits: &[Limit<'_>]) {
    for &(tool, limit, named, arguments) in limits {
        let at = devkit.attempt(tool, arguments(limit));
        assert!(!at.failed, "{tool} at {named:?}: {:.500}", at.text);
        let past = devkit.attempt(tool, arguments(limit + 1));
        assert!(
            past.failed && past.text.contains(named),
            "{tool} past {named:?}: {:.500}",
            past.text
        );
    }
}

fn letters(count: usize) -> String {
    "a".repeat(count)
}

#[test]
fn paths_and_the_file_tools() {
    let root = Tree::new();
    root.write("link0", "text\n");
    (1..=41).for_each(|n| {
        std::os::unix::fs::symlink(format!("link{}", n - 1), root.join(&format!("link{n}")))
            .unwrap()
    });
    let path = |len: usize| format!("{}/", letters(199)).repeat(19) + &letters(len - 3800);
    let grep = |pattern: String| json!({"pattern": pattern, "pathspec": "link0"});
    let sed = |pattern: String| json!({"pattern": pattern, "replacement": "", "pathspec": "link0"});
    // A file that starts with the line to change, and has so many bytes.
    let edit = |len: usize| {
        root.write("big", format!("old\n{}", letters(len - 4)));
        json!({"path": "big", "line_range": "0:1", "content": "new"})
    };
    check(
        &mut Client::start(&mut capped(&root)),
        &[
            (
                "create",
                4000,
                "4,000 bytes",
                &|n| json!({"path": path(n), "content": ""}),
            ),
            (
                "create",
                255,
                "255 bytes",
                &|n| json!({"path": letters(n), "content": ""}),
            ),
            (
                "read",
                40,
                "over 40",
                &|n| json!({"path": format!("link{n}")}),
            ),
            (
                "find",
                4 * KIB,
                "4096 bytes",
                &|n| json!({"pattern": format!("*{}", letters(n - 1))}),
            ),
            ("grep", 64 * KIB, "64 KiB", &|n| {
                grep(format!("(?x)a{}", " ".repeat(n - 5)))
            }),
            ("sed", 64 * KIB, "64 KiB", &|n| {
                sed(format!("(?x)a{}", " ".repeat(n - 5)))
            }),
            ("grep", 1, "10 MiB once compiled", &|n| {
                grep(format!("(a{{1000}}){{{}}}", 200 * n))
            }),
            ("sed", 1, "10 MiB once compiled", &|n| {
                sed(format!("(a{{1000}}){{{}}}", 200 * n))
            }),
            (
                "grep",
                10_000,
                "10000",
                &|n| json!({"pattern": "text", "pathspec": "link0", "context": n}),
            ),
            (
                "tasks_create",
                16 * KIB,
                "16 KiB",
                &|n| json!({"description": letters(n)}),
            ),
            ("edit", 64 * MIB, "limit of 67108864", &edit),
        ],
    );
}

#[test]
fn the_markdown_tools() {
    let root = Tree::new();
    let on = |document: &str, mut arguments: Value| {
        root.write("f.md", document);
        arguments["file"] = "f.md".into();
        arguments
    };
    let search = |query: String, is_regex| {
        on(
            "text\n",
            json!({"query": query, "is_regex": is_regex, "case_sensitive": true}),
        )
    };
    let steps = |n| {
        on(
            &format!("{} #", letters(20 * n)),
            json!({"query": r"(a|aa)+\1#", "is_regex": true}),
        )
    };
    let get = |yaml: String| on(&format!("---\n{yaml}\n---\n"), json!({}));
    let set = |updates| on("", json!({"updates": updates}));
    let aliases = |n| format!("a: &a {}\nb: [{}]", letters(256 * KIB), "*a,".repeat(n));
    check(
        &mut Client::start(&mut capped(&root)),
        &[
            ("md_get_section", 5 * MIB, "_KB (5120)", &|n| {
                on(&format!("# A\n{}", letters(n - 4)), json!({"heading": "A"}))
            }),
            ("md_search", 64 * KIB, "64 KiB", &|n| {
                search(letters(n), false)
            }),
            ("md_search", 16 * KIB, "16 KiB", &|n| {
                search(letters(n), true)
            }),
            ("md_search", 1, "32 MiB once compiled", &|n| {
                search(format!("(a{{1000}}){{{}}}", 600 * n), true)
            }),
            ("md_search", 1, "32 MiB once compiled", &|n| {
                search(r"(?=\w{300}a)".repeat(400 * n - 399), true)
            }),
            ("md_search", 1, "1,000,000", &steps),
            ("md_get_outline", 200_000, "200,000 headings", &|n| {
                on(&"#\n".repeat(n), json!({"compact": true}))
            }),
            ("md_rename_heading", 2000, "2,000 bytes", &|n| {
                on("# A\n", json!({"heading": "A", "new_heading": letters(n)}))
            }),
            ("md_set_frontmatter", 24, "24 levels", &|n| {
                set((0..n).fold(json!(1), |inner, _| json!({"k": inner})))
            }),
            ("md_set_frontmatter", KIB, "1 KiB", &|n| {
                set(json!({letters(n - 2): 1}))
            }),
            (
                "md_set_frontmatter",
                i64::MAX as usize,
                "64 signed bits",
                &|n| set(json!({"k": [n]})),
            ),
            ("md_set_frontmatter", 1 << 63, "64 signed bits", &|n| {
                set(format!(r#"{{"k": -{n}}}"#).into())
            }),
            ("md_get_frontmatter", 512 * KIB, "512 KiB", &|n| {
                get(format!("k: {}", letters(n - 5)))
            }),
            ("md_get_frontmatter", 30, "30 levels", &|n| {
                get(format!("k: {}{}", "[".repeat(n - 1), "]".repeat(n - 1)))
            }),
            // With the value, its anchor's copy and the room for their places, the next one passes
            // 16 MiB.
            ("md_get_frontmatter", 61, "16 MiB", &|n| get(aliases(n))),
        ],
    );
}

#[test]
fn settings_files() {
    let root = Tree::new();
    let padded = |text: &str, len: usize| text.to_owned() + &" ".repeat(len - text.len());
    let create = |len| {
        root.write(
            ".nixdevkit/config.ini",
            padded("[core]\nreadonly=false\n", len),
        );
        json!({"path": format!("f{len}"), "content": ""})
    };
    root.write("markdown.config.json", padded("{}", MIB));
    check(
        &mut Client::start(&mut capped(&root)),
        &[("create", MIB, "1 MiB", &create)],
    );

    root.write("markdown.config.json", padded("{}", MIB + 1));
    let output = capped(&root).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "devkit: markdown.config.json: it is larger than 1 MiB\n"
    );
    assert!(!output.status.success());
}

#[test]
fn no_setting_allows_a_document_over_64_mib() {
    let root = Tree::new();
    File::create(root.join("f.md"))
        .unwrap()
        .set_len(64 * MIB as u64 + 1)
        .unwrap();
    let mut devkit = Client::start(capped(&root).env("MARKDOWN_MAX_FILE_SIZE_KB", "100000"));
    let reply = devkit.attempt("md_get_outline", json!({"file": "f.md"}));
    assert!(
        reply
            .text
            .contains("over 64 MiB, the most that MARKDOWN_MAX_FILE_SIZE_KB can allow"),
        "{reply:?}"
    );
}

#[test]
fn depth_and_the_length_of_a_line_have_no_limit() {
    let root = Tree::new();
    let mut devkit = Client::start(&mut capped(&root));
    for opening in [
        ">".repeat(50_000),
        "- ".repeat(20_000),
        format!("# {0}x{0}", "*".repeat(100_000)),
    ] {
        root.write("f.md", format!("{opening} x\n\n# End\n"));
        assert_eq!(
            devkit
                .call("md_get_section", json!({"file": "f.md", "heading": "End"}))
                .json()["content"],
            "# End"
        );
    }
    root.write("f.md", format!("# {}", letters(5_000_000)));
    for (tool, arguments) in [
        (
            "md_get_section",
            json!({"file": "f.md", "heading": "A".repeat(5_000_000)}),
        ),
        ("grep", json!({"pattern": "# a"})),
        ("read", json!({"path": "f.md"})),
    ] {
        assert!(
            (1..50_000).contains(&devkit.call(tool, arguments).text.len()),
            "{tool}"
        );
    }
}
