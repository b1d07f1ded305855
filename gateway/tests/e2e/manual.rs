//! The manual says what the programs do.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::harness::{Setup, Tree, command};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = repository()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    docs.chain([repository().join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

/// The bodies of a page's code blocks in one language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let fence = format!("\n```{language}\n");
    text.split(&fence)
        .skip(1)
        .map(|rest| format!("{}\n", rest.split("\n```\n").next().unwrap()))
        .collect()
}

#[test]
fn the_reference_is_what_the_declarations_give() {
    let path = repository().join("docs/tools.md");
    let page = command("devkit")
        .args(["tools", "--format", "markdown"])
        .output();
    let page = String::from_utf8(page.unwrap().stdout).unwrap();
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "renew docs/tools.md with UPDATE_SNAPSHOTS=1"
    );
    assert!(!page.contains("|  |"), "an argument has no doc comment");
}

/// The `console` blocks of a page are run in order in one folder, which starts with a copy of
/// `examples/`.
#[test]
fn each_console_example_prints_what_it_shows() {
    let programs = Path::new(env!("CARGO_BIN_EXE_devkit")).parent().unwrap();
    let mut run = 0;
    for page in pages() {
        let root = Tree::new();
        for example in repository()
            .join("examples")
            .read_dir()
            .unwrap()
            .map(Result::unwrap)
        {
            root.write(
                &format!("examples/{}", example.file_name().display()),
                std::fs::read(example.path()).unwrap(),
            );
        }
        for block in blocks(&page, "console") {
            for exchange in format!("\n{block}").split("\n$ ").skip(1) {
                let lines: Vec<_> = exchange.lines().collect();
                let (typed, shown) = lines
                    .split_at(lines.iter().take_while(|line| line.ends_with('\\')).count() + 1);
                let mut shell = Command::new("sh");
                shell.env_clear().env(
                    "PATH",
                    format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
                );
                let output = shell
                    .current_dir(root.path())
                    .args(["-c", &format!("exec 2>&1; {}", typed.join("\n"))])
                    .output();
                let printed = String::from_utf8(output.unwrap().stdout).unwrap();
                assert_eq!(
                    printed.trim_end(),
                    shown.join("\n").trim_end(),
                    "{}: {}",
                    page.display(),
                    typed[0]
                );
                run += 1;
            }
        }
        for block in blocks(&page, "json") {
            assert!(
                serde_json::from_str::<serde_json::Value>(&block).is_ok(),
                "{}: {block}",
                page.display()
            );
        }
    }
    assert!(run > 0);
}

#[test]
fn no_link_in_the_manual_is_broken() {
    let mut devkit = Setup::default().embedded();
    let entries = walkdir::WalkDir::new(repository()).into_iter();
    let entries = entries.filter_entry(|entry| {
        !["target", ".git", "tests"]
            .iter()
            .any(|name| entry.file_name() == *name)
    });
    for file in entries
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        devkit.root.write(
            file.path()
                .strip_prefix(repository())
                .unwrap()
                .to_str()
                .unwrap(),
            std::fs::read(file.path()).unwrap(),
        );
    }
    for file in ["README.md", "docs"] {
        assert_eq!(
            devkit.call("md_links", json!({"file": file})).metadata()["results"],
            json!([])
        );
    }
}
