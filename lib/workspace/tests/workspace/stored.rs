//! A stored root of each journal format must open and undo in every later release. Never change
//! one; add the next.
//!
//! Names that start with a dot are stored with `dot-` in its place, or the journal would hide
//! itself from git.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use devkit_workspace::OwnFile;

use crate::sandbox::{Sandbox, Tools, bytes, stage_append};

fn fixture(format: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{}", format.trim()))
}

fn copy(from: &Path, to: &Path, (old, new): (&str, &str)) {
    for file in walkdir::WalkDir::new(from)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let target = to.join(
            format!("/{}", file.path().strip_prefix(from).unwrap().display())
                .replace(old, new)
                .split_off(1),
        );
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, fs::read(file.path()).unwrap()).unwrap();
    }
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox
        .tree()
        .into_iter()
        .filter(|(_, (_, bytes))| !bytes.is_empty());
    files
        .map(|(path, (_, bytes))| {
            format!("{}: {}", path.display(), String::from_utf8(bytes).unwrap())
        })
        .collect()
}

fn stored_root(format: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    copy(&fixture(format), &sandbox.root, ("/dot-", "/."));
    sandbox
}

#[test]
fn a_root_of_format_1_is_migrated_and_recovers_and_undoes() {
    let sandbox = stored_root("1");
    check_recovers_and_undoes(&sandbox, 6);
    assert_eq!(sandbox.text(".nixdevkit/state/format"), "2\n");
}

#[test]
fn a_root_of_format_2_recovers_and_undoes() {
    check_recovers_and_undoes(&stored_root("2"), 7);
}

#[test]
fn a_root_of_format_2_redoes() {
    let sandbox = stored_root("2");
    assert_eq!(sandbox.enter().redo().unwrap().changes[0].number, 5);
    assert_eq!(sandbox.text("undone.md"), "undone\n");
}

fn check_recovers_and_undoes(sandbox: &Sandbox, next_number: u64) {
    assert_eq!(sandbox.text("linked.txt"), "LINked.txt\n");

    let workspace = sandbox.enter();
    assert_eq!(
        workspace.config().get("commands", "test_cmdline"),
        Some("cargo test")
    );
    assert_eq!(workspace.read_own(OwnFile::Tasks).unwrap().as_str(), TASKS);
    let recovered = [
        "a.md: a.md\nedited\n",
        "linked.txt: linked.txt\n",
        "made/new.md: new\n",
        "moved/c.md: d/c.md\n",
    ];
    assert_eq!(files(sandbox), recovered);

    for (number, paths) in [
        (4, &["old"][..]),
        (3, &["d", "moved"]),
        (2, &["made/new.md"]),
        (1, &["a.md"]),
    ] {
        let entry = workspace.revert(None).unwrap();
        assert_eq!(
            (entry.changes[0].number, &*entry.changes[0].tool),
            (number, "test")
        );
        assert_eq!(entry.paths, paths);
    }
    assert_eq!(
        files(sandbox),
        [
            "a.md: a.md\n",
            "d/c.md: d/c.md\n",
            "linked.txt: linked.txt\n",
            "old/b.md: old/b.md\n"
        ]
    );
    assert_eq!(workspace.append(&["a.md"], "+").unwrap(), next_number);
}

#[test]
fn the_current_format_is_stored_and_out_of_gits_sight() {
    let sandbox = Sandbox::with(&["a"]);
    sandbox.enter().append(&["a"], "+").unwrap();
    assert!(
        fixture(&sandbox.text(".nixdevkit/state/format")).is_dir(),
        "run the test store_the_current_format"
    );
    let git = |arguments: &[&str]| {
        Command::new("git")
            .args(arguments)
            .current_dir(&sandbox.root)
            .output()
            .unwrap()
    };
    git(&["init"]);
    assert_eq!(
        git(&["status", "--porcelain", "--untracked-files=all"]).stdout,
        b"?? a\n"
    );
}

const TASKS: &str = "1. [X] Write the draft\n2. [ ] Review it\n2.1 [ ] Check the links\n";

#[test]
#[ignore = "run once for each new format"]
fn store_the_current_format() {
    let sandbox = Sandbox::with(&["a.md", "d/c.md", "old/b.md", "linked.txt"]);
    fs::hard_link(sandbox.at("linked.txt"), sandbox.at("../twin")).unwrap();
    sandbox.save(
        ".nixdevkit/config.ini",
        "[core]\nreadonly=false\n\n[commands]\nlist=test\ntest_cmdline=cargo test\n",
    );
    sandbox.save(".nixdevkit/tasks.txt", TASKS);
    let workspace = sandbox.enter();
    workspace.append(&["a.md"], "edited\n").unwrap();
    workspace.create("made/new.md", "new\n").unwrap();
    workspace.mv("d", "moved").unwrap();
    workspace.rm("old").unwrap();
    workspace.create("undone.md", "undone\n").unwrap();
    workspace.revert(None).unwrap();
    let interrupted = workspace.change(|transaction| {
        stage_append(&workspace, transaction, "a.md", "interrupted\n")?;
        let (origin, _) = workspace.read_text(&workspace.resolve("linked.txt")?)?;
        transaction.rewrite(&origin, bytes("LINKED.TXT\n"))?;
        transaction.create(&workspace.resolve("half.md")?, bytes("half\n"))
    });

    // The last change goes back to pending, with the file that it wrote in place torn.
    let entry = sandbox.at(&format!(
        ".nixdevkit/state/history/{}",
        interrupted.unwrap()
    ));
    let record = String::from_utf8_lossy(&fs::read(entry.join("record")).unwrap()).into_owned();
    let id: u64 = record
        .split_once(r#""id":"#)
        .unwrap()
        .1
        .split_once(',')
        .unwrap()
        .0
        .parse()
        .unwrap();
    fs::write(entry.join("1.new"), "LINKED.TXT\n").unwrap();
    fs::rename(
        entry,
        sandbox.at(&format!(".nixdevkit/state/pending/{id:016x}")),
    )
    .unwrap();
    sandbox.save("linked.txt", "LINked.txt\n");

    let target = fixture(&sandbox.text(".nixdevkit/state/format"));
    if !target.exists() {
        copy(&sandbox.root, &target, ("/.", "/dot-"));
    }
}
