//! Whatever has happened to the journal, no file gets bytes that it never had.

use std::fs;
use std::path::Path;

use devkit_workspace::Error;

use crate::sandbox::{Sandbox, Tools, assert_refused};

const STATE: &str = ".nixdevkit/state";
const FILES: [&str; 3] = ["a", "b", "c"];

/// Change 1 is in the history. The writer of change 2, to two files, died after the first.
fn interrupted() -> Sandbox {
    let sandbox = Sandbox::with(&FILES);
    sandbox.enter().append(&["a"], "+").unwrap();
    sandbox.enter().append(&["b", "c"], "+").unwrap();
    let state = sandbox.at(STATE);
    fs::rename(
        state.join("history/2"),
        state.join("pending/0000000000000002"),
    )
    .unwrap();
    sandbox.save("c", "c\n");
    sandbox
}

/// The file cut short at every eighth byte, with a bit flipped in every third, blanked, and
/// replaced by noise.
fn damaged(bytes: &[u8], way: usize) -> Option<Vec<u8>> {
    let cuts = (0..bytes.len())
        .step_by(8)
        .chain([bytes.len() - 1])
        .map(|len| bytes[..len].to_vec());
    let flips = (0..bytes.len())
        .step_by(3)
        .map(|at| [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat());
    cuts.chain(flips)
        .chain([vec![0; bytes.len()], vec![0xFF; 5000]])
        .nth(way)
}

#[test]
#[allow(clippy::print_stdout, reason = "shows how many cases there are")]
fn damage_to_any_file_of_the_journal_never_reaches_the_tree() {
    let journal = interrupted().tree_of(STATE);
    let mut cases = 0;
    for (file, _) in journal.iter().filter(|(_, (_, bytes))| !bytes.is_empty()) {
        for way in 0.. {
            let sandbox = interrupted();
            let path = sandbox.at(STATE).join(file);
            let modes = sandbox.tree().into_values().map(|(mode, _)| mode);
            let Some(bytes) = damaged(&fs::read(&path).unwrap(), way) else {
                break;
            };
            fs::write(&path, &bytes).unwrap();
            check_after_damage(&sandbox, file, bytes.is_empty());
            assert!(
                sandbox.tree().into_values().map(|(mode, _)| mode).eq(modes),
                "{file:?} {way}"
            );
            cases += 1;
        }
    }
    println!("{cases} damaged journals");
}

fn check_after_damage(sandbox: &Sandbox, file: &Path, is_emptied: bool) {
    let workspace = sandbox.enter();
    let undone = workspace.revert(Some(1));
    let texts = FILES.map(|path| workspace.cat(path).unwrap());
    if let (true, Err(error)) = (file == "format", &undone) {
        let causes = [
            "has a damaged format file; move the folder away",
            "has format 3",
        ];
        assert!(causes.iter().any(|cause| error.to_string().contains(cause)));
        return assert_eq!(texts, ["a\n+", "b\n+", "c\n"]);
    }
    if file.starts_with("history") {
        assert_refused!(undone, Error::Journal(_));
        assert_eq!(texts, ["a\n+", "b\n", "c\n"]);
    } else if file.starts_with("pending") {
        // What the record holds for the file that was not reached is not needed.
        assert!(
            texts == ["a\n", "b\n+", "c\n"] || texts == ["a\n", "b\n", "c\n"],
            "{texts:?}"
        );
        assert!(
            is_emptied
                || texts[1] == "b\n"
                || sandbox
                    .tree_of(".nixdevkit/state/kept")
                    .keys()
                    .any(|path| path.ends_with("record"))
        );
    } else {
        assert_eq!(texts, ["a\n", "b\n", "c\n"], "{file:?}");
    }
    let number = workspace.append(&["c"], "again").unwrap();
    assert_eq!(workspace.revert(None).unwrap().changes[0].number, number);
    assert_eq!(sandbox.text("c"), texts[2]);
}

#[test]
fn a_journal_of_a_newer_format_is_refused_and_left_whole() {
    let sandbox = interrupted();
    sandbox.save(".nixdevkit/state/format", "3\n");
    sandbox.save(".nixdevkit/state/trash/meaning/unknown", "x");
    let before = sandbox.tree_of("");
    let workspace = sandbox.enter();
    let errors = [
        workspace.append(&["a"], "+").unwrap_err(),
        workspace.create("new", "").unwrap_err(),
        workspace.rm("a").unwrap_err(),
        workspace.mv("a", "z").unwrap_err(),
        workspace.revert(None).unwrap_err(),
        workspace.history().map(drop).unwrap_err(),
        workspace.set_config("core", "readonly", "no").unwrap_err(),
    ];
    let message = "the journal in .nixdevkit/state has format 3, from a newer Devkit, and this \
                   one knows only 2; upgrade Devkit";
    assert_eq!(errors.map(|error| error.to_string()), [message; 7]);
    assert_eq!(
        (workspace.cat("a").unwrap(), sandbox.tree_of("")),
        ("a\n+".into(), before)
    );
}

#[test]
fn a_record_that_came_with_the_folder_cannot_write_protected_paths() {
    let mut sandbox = Sandbox::with(&[".git/index"]);
    sandbox.settings.allow_write = vec![".git".into()];
    sandbox.enter().append(&[".git/index"], "+").unwrap();
    fs::rename(
        sandbox.at(STATE).join("history/1"),
        sandbox.at(STATE).join("pending/1"),
    )
    .unwrap();
    sandbox.settings.allow_write.clear();
    assert_eq!(sandbox.enter().cat(".git/index").unwrap(), ".git/index\n+");
    assert!(sandbox.tree_of(".nixdevkit/state/pending").is_empty());
}

#[test]
fn a_read_only_program_leaves_recovery_to_one_that_may_write() {
    let mut sandbox = interrupted();
    let before = sandbox.tree_of("");
    sandbox.settings.read_only = true;
    sandbox.enter();
    assert_eq!(sandbox.tree_of(""), before);
    sandbox.settings.read_only = false;
    assert_eq!(sandbox.enter().cat("b").unwrap(), "b\n");
}

#[test]
fn nothing_is_built_on_the_change_of_a_writer_that_is_still_dying() {
    let sandbox = interrupted();
    let last_lock = fs::File::open(sandbox.at(STATE).join("pending/0000000000000002")).unwrap();
    last_lock.lock().unwrap();
    let workspace = sandbox.enter();
    std::thread::scope(|scope| {
        scope.spawn(|| workspace.append(&["b"], "next").unwrap());
        // The outcome does not depend on this pause. It only gives a wrong writer the time to be
        // wrong.
        std::thread::sleep(std::time::Duration::from_millis(100));
        last_lock.unlock().unwrap();
    });
    assert_eq!([sandbox.text("b"), sandbox.text("c")], ["b\nnext", "c\n"]);
}

#[test]
fn a_change_that_a_person_has_finished_stays_and_can_be_undone() {
    let sandbox = interrupted();
    sandbox.save("c", "c\n+");
    let workspace = sandbox.enter();
    assert_eq!(
        FILES.map(|path| sandbox.text(path)),
        ["a\n+", "b\n+", "c\n+"]
    );
    workspace.revert(None).unwrap();
    assert_eq!(FILES.map(|path| sandbox.text(path)), ["a\n+", "b\n", "c\n"]);
}

#[test]
fn a_change_that_a_person_has_finished_and_built_on_stays() {
    let sandbox = interrupted();
    sandbox.save(".nixdevkit/state/pending/0000000000000002/staged", "");
    sandbox.save("c", "c\n+ and more");
    sandbox.enter();
    assert_eq!(
        [sandbox.text("b"), sandbox.text("c")],
        ["b\n+", "c\n+ and more"]
    );
}
