//! Walks see what `git ls-files -co --exclude-standard` sees.

use std::path::Path;
use std::process::Command;

use devkit_workspace::{Kind, Root, Settings};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Sandbox, this_test};

const FOLDERS: &[&str] = &[
    "",
    "",
    "app/",
    "app/src/",
    "app/out/",
    "app/out/deep/",
    "out/",
    "app/{a,b}/",
];
const NAMES: &[&str] = &[
    "a",
    "b",
    "a.log",
    "b.LOG",
    "c.js",
    "c.{js,css}",
    "#x",
    "!y",
    "s p",
    "[z]",
];
const PATTERNS: &[&str] = &[
    "a",
    "/a",
    "*.log",
    "!a.log",
    "out",
    "out/",
    "!out/",
    "out/*",
    "!deep/",
    "**/deep",
    "src/**",
    "app/src",
    "app/*/a",
    "c.{js,css}",
    "{a,b}",
    "\\#x",
    "#x",
    "\\!y",
    "s p ",
    "[a-b]",
    "\\[z]",
    "?.js",
    "*",
    "!*/",
    "!*.js",
    "src/",
    "**",
    "/**/b",
    "a\r",
    "[",
];

fn git(folder: &Path, words: &[&str]) -> String {
    let output = Command::new("git")
        .arg("--literal-pathspecs")
        .args(words)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn seen_by_git(folder: &Path) -> Vec<String> {
    let listed = git(folder, &["ls-files", "-coz", "--exclude-standard"]);
    let mut paths: Vec<_> = listed.split_terminator('\0').map(String::from).collect();
    paths.sort();
    paths
}

fn walked(folder: &Path) -> Vec<String> {
    let workspace = Root::open(Some(folder), &Settings::default())
        .unwrap()
        .enter()
        .unwrap();
    let files = workspace
        .walk(workspace.pathspec("/").unwrap(), false)
        .filter(|path| path.kind() == Some(Kind::File));
    let mut paths: Vec<_> = files.map(|path| path.to_string()).collect();
    workspace.check_whole().unwrap();
    paths.sort();
    paths
}

fn rules() -> impl Strategy<Value = String> {
    vec(select(PATTERNS), 0..4).prop_map(|lines| lines.join("\n") + "\n")
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_walk_sees_what_git_sees(
        files in vec((select(FOLDERS), select(NAMES), 0..5), 1..25),
        ignore_files in vec((select(FOLDERS), rules()), 0..4),
        [excluded, excluded_by_user] in [rules(), rules()],
        ignores_case in any::<bool>(),
    ) {
        let sandbox = Sandbox::with(&["app/"]);
        git(&sandbox.root, &["init"]);
        sandbox.save(".git/info/exclude", excluded);
        sandbox.save("../excludes", excluded_by_user);
        git(&sandbox.root, &["config", "core.excludesFile", "../excludes"]);
        git(&sandbox.root, &["config", "core.ignoreCase", &ignores_case.to_string()]);
        ignore_files.iter().for_each(|(folder, rules)| sandbox.save(&format!("{folder}.gitignore"), rules));
        files.iter().for_each(|(folder, name, _)| sandbox.save(&format!("{folder}{name}"), ""));
        for (folder, name, _) in files.iter().filter(|(.., lot)| *lot == 0) {
            git(&sandbox.root, &["add", "--force", &format!("{folder}{name}")]);
        }
        prop_assert_eq!(walked(&sandbox.root), seen_by_git(&sandbox.root));

        let mut is_ignored = Command::new("git");
        if !is_ignored.args(["check-ignore", "-q", "--no-index", "app"]).current_dir(&sandbox.root).status().unwrap().success() {
            prop_assert_eq!(walked(&sandbox.at("app")), seen_by_git(&sandbox.at("app")));
        }
    }
}

#[test]
fn a_nested_repository_goes_by_its_own_rules() {
    let sandbox = Sandbox::with(&["a.log", "inner/a.log", "inner/b.tmp", "inner/tracked.tmp"]);
    sandbox.save(".gitignore", "*.log\n");
    git(&sandbox.root, &["init"]);
    git(
        &sandbox.at("inner"),
        &[
            "init",
            "--separate-git-dir",
            "../../apart",
            "--object-format=sha256",
        ],
    );
    git(&sandbox.at("inner"), &["add", "tracked.tmp"]);
    sandbox.save("../apart/info/exclude", "*.tmp\n");
    assert_eq!(
        walked(&sandbox.root),
        [".gitignore", "inner/a.log", "inner/tracked.tmp"]
    );
}

#[test]
fn a_linked_working_tree_shares_its_excludes_but_not_its_index() {
    let sandbox = Sandbox::with(&["../main/a"]);
    let main = sandbox.at("../main");
    git(&main, &["init"]);
    git(
        &main,
        &[
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "commit",
            "--allow-empty",
            "-m",
            "First",
        ],
    );
    git(&main, &["worktree", "add", "../root"]);
    sandbox.save("../main/.git/info/exclude", "*.log\n");
    ["a.log", "tracked.log"]
        .into_iter()
        .for_each(|path| sandbox.save(path, ""));
    git(&sandbox.root, &["add", "--force", "tracked.log"]);
    assert_eq!(walked(&sandbox.root), ["tracked.log"]);
}

#[test]
fn a_root_that_its_repository_ignores_is_walked_all_the_same() {
    let sandbox = Sandbox::with(&["project/a", "project/b"]);
    git(&sandbox.root, &["init"]);
    sandbox.save(".gitignore", "*\n");
    sandbox.save("project/.gitignore", "b\n");
    assert_eq!(walked(&sandbox.at("project")), [".gitignore", "a"]);
}

#[test]
fn the_users_global_excludes_apply() {
    if let Some(home) = std::env::var_os("HOME").filter(|_| std::env::var_os("INNER_RUN").is_some())
    {
        return assert_eq!(walked(&Path::new(&home).join("repository")), ["a"]);
    }
    for (file, text) in [
        (".config/git/ignore", "*.log\n"),
        (".gitconfig", "[include]\npath = more\n"),
    ] {
        let sandbox = Sandbox::with(&["repository/a", "repository/a.log"]);
        git(&sandbox.at("repository"), &["init"]);
        sandbox.save(file, text);
        sandbox.save("more", "[core]\nexcludesfile = ~/ignored\n");
        sandbox.save("ignored", "*.log\n");
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .env_clear()
            .env("HOME", &sandbox.root)
            .env("INNER_RUN", "1");
        assert!(
            this_test(&mut command).output().unwrap().status.success(),
            "{file}"
        );
    }
}

#[test]
fn a_pattern_that_is_not_utf_8_matches_those_bytes() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::with(&[]);
    sandbox.save(".gitignore", b"caf\xE9\n");
    std::fs::write(
        sandbox.root.join(std::ffi::OsStr::from_bytes(b"caf\xE9")),
        "",
    )
    .unwrap();
    assert_eq!(walked(&sandbox.root), [".gitignore"]);
}
