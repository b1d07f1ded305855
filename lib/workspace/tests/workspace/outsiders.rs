//! Other programs at work in the root: a logger, a frozen writer, and a server on a folder of it.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use devkit_workspace::{Error, Root, Settings};

use crate::sandbox::{Sandbox, Tools, assert_refused, stage_append};

#[test]
fn a_file_that_keeps_changing_is_named_and_holds_up_no_other_writer() {
    let sandbox = Sandbox::with(&["log", "other"]);
    let workspace = sandbox.enter();
    let mut attempts = 0;
    let outcome = workspace.change(|transaction| {
        stage_append(&workspace, transaction, "log", "+")?;
        attempts += 1;
        // Every second attempt is made without the locks. A removal needs the whole root.
        if attempts == 3 {
            sandbox.enter().rm("other").unwrap();
        }
        File::options()
            .append(true)
            .open(sandbox.at("log"))
            .unwrap()
            .write_all(b"x")
            .unwrap();
        Ok(())
    });
    assert!(matches!(outcome, Err(Error::KeptChanging(path)) if path == "log"));
    assert_eq!(
        (sandbox.text("log"), sandbox.paths()),
        (format!("log\n{}", "x".repeat(attempts)), vec!["log".into()])
    );
}

/// Holds the locks that a writer of some files has in mid-write.
fn frozen_writer(sandbox: &Sandbox, paths: &[&str]) -> Vec<File> {
    sandbox.enter().create("first", "").unwrap();
    let pending = ".nixdevkit/state/pending/1";
    fs::create_dir(sandbox.at(pending)).unwrap();
    let files: Vec<_> = paths
        .iter()
        .chain([&pending])
        .map(|path| File::open(sandbox.at(path)).unwrap())
        .collect();
    files.iter().for_each(|file| file.lock().unwrap());
    files
}

#[test]
fn a_reader_waits_for_a_frozen_writer_only_once() {
    let paths: Vec<_> = (0..100).map(|number| number.to_string()).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let sandbox = Sandbox::with(&paths);
    let _locks = frozen_writer(&sandbox, &paths);
    let workspace = sandbox.enter();
    paths
        .iter()
        .for_each(|path| assert_refused!(workspace.cat(path), Error::Locked(_)));
    workspace.cat("first").unwrap();
    workspace.check_whole().unwrap();
}

#[test]
fn a_writer_gives_up_on_a_frozen_holder_of_the_ledger_and_changes_nothing() {
    let sandbox = Sandbox::with(&["a"]);
    let _locks = frozen_writer(&sandbox, &[".nixdevkit/state/ledger"]);
    let message = sandbox.enter().append(&["a"], "+").unwrap_err().to_string();
    assert!(
        message.contains("another program keeps it locked"),
        "{message}"
    );
    assert_eq!(sandbox.text("a"), "a\n");
}

#[test]
fn servers_on_a_root_and_on_a_folder_of_it_lose_nothing() {
    let paths: Vec<_> = (0..100).map(|number| format!("sub/{number:02}")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let sandbox = Sandbox::with(&paths);
    sandbox.enter().create("first", "").unwrap();
    let inner = Root::open(Some(&sandbox.at("sub")), &Settings::default()).unwrap();
    let is_done = AtomicBool::new(false);
    let mut marks = 0;
    std::thread::scope(|scope| {
        let outer = scope.spawn(|| {
            let outcome = (0..10).try_for_each(|_| sandbox.enter().append(&paths, "o").map(drop));
            is_done.store(true, Ordering::Relaxed);
            outcome
        });
        while !is_done.load(Ordering::Relaxed) {
            inner.enter().unwrap().append(&["99"], "i").unwrap();
            marks += 1;
        }
        outer.join().unwrap().unwrap();
    });
    let text = sandbox.text("sub/99");
    assert_eq!(
        [text.matches('o').count(), text.matches('i').count()],
        [10, marks]
    );
}

#[test]
fn read_only_mode_outlasts_its_file_but_not_a_change_to_it() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save(".nixdevkit/config.ini", "[core]\nreadonly=true\n");
    let root = sandbox.open().unwrap();
    assert!(root.is_read_only());
    fs::remove_dir_all(sandbox.at(".nixdevkit")).unwrap();
    assert_refused!(root.enter().unwrap().create("a", ""), Error::ReadOnly(_));
    sandbox.save(".nixdevkit/config.ini", "");
    root.enter().unwrap().create("a", "").unwrap();
}

#[test]
fn nothing_is_built_on_what_a_dead_writer_of_an_outer_root_left() {
    let sandbox = Sandbox::with(&["sub/a", "sub/b", "sub/other"]);
    sandbox.enter().append(&["sub/a", "sub/b"], "+").unwrap();
    fs::rename(
        sandbox.at(".nixdevkit/state/history/1"),
        sandbox.at(".nixdevkit/state/pending/1"),
    )
    .unwrap();
    sandbox.save("sub/b", "sub/b\n");
    let inner = Root::open(Some(&sandbox.at("sub")), &Settings::default()).unwrap();
    assert_refused!(
        inner.enter().unwrap().append(&["a"], "i"),
        Error::Refused(_)
    );
    inner.enter().unwrap().append(&["other"], "i").unwrap();
    sandbox.enter();
    inner.enter().unwrap().append(&["a"], "i").unwrap();
    assert_eq!(sandbox.text("sub/a"), "sub/a\ni");
}
