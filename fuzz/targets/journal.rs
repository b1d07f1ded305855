//! Each line of the input adds to a journal such as a cloned repository could bring. Checksums and
//! stamps are filled in, since no fuzzer could guess them.
//!
//! ```text
//! pending STEP PATH [OTHER]    a step of an abandoned change; STEP may also be JSON
//! history STEP PATH [OTHER]    a step of a change that can be undone
//! undone STEP PATH [OTHER]     a step of an undo that can be redone
//! ledger OLDEST LATEST UNKEPT BYTES
//! note PATH                    a note in the trash
//! ```

#![no_main]

use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use devkit_workspace::{Error, Guarded, Mode, Root, Selection, Settings, Stamp, Workspace};
use serde_json::{Value, json};

const STATE: &str = "root/.nixdevkit/state";
const TEMPORARY: &str = ".devkit-0000000000000001-0.tmp";
const FILES: [&str; 7] = [
    "out/a",
    "root/a",
    "root/d/a",
    "root/.git/a",
    "root/repo/.git/a",
    "root/repo/a",
    "root/d/markdown.config.json",
];
/// What every file holds, and what a record says that it held.
const NOW: &str = "now\n";
const THEN: &str = "then\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    FILES.iter().for_each(|file| save(&top.join(file), NOW));
    save(&top.join("out").join(TEMPORARY), NOW);
    symlink("../out", top.join("root/link")).unwrap();
    symlink(".git", top.join("root/git")).unwrap();
    plant(top, &String::from_utf8_lossy(input));

    let before = out_of_reach(top);
    let workspace = Root::open(Some(&top.join("root")), &Settings::default())
        .unwrap()
        .enter()
        .unwrap();
    assert_eq!(out_of_reach(top), before, "recovery");
    assert!(workspace.history().unwrap().count() <= 2);
    let preview = workspace.undo(
        Selection::Change(1),
        None,
        Some(&mut |_| ControlFlow::Continue(())),
    );
    let undone = workspace.undo(Selection::Change(1), None, None);
    assert!(preview.is_ok() || undone.is_err(), "{preview:?}");
    assert_eq!(out_of_reach(top), before, "undo");
    let _ = workspace.undo(Selection::LatestUndo, None, None);
    assert_eq!(out_of_reach(top), before, "redo");
    check_usable(&workspace, top);
});

/// A write works and can be undone, unless it is refused because of the journal.
fn check_usable(workspace: &Workspace, top: &Path) {
    let written = workspace.transact("fuzz", Mode::Apply, |transaction| {
        transaction.create(
            &workspace.resolve("fresh file")?,
            Guarded::forced(NOW.into()),
        )
    });
    match written {
        Ok(_) => assert_eq!(
            workspace
                .undo(Selection::Latest, None, None)
                .unwrap()
                .changes[0]
                .tool,
            "fuzz"
        ),
        Err(Error::Unrecovered(_) | Error::Journal(_)) => {}
        Err(error) => panic!("{error}"),
    }
    assert!(!top.join("root/fresh file").exists());
}

fn plant(top: &Path, script: &str) {
    let state = top.join(STATE);
    save(&state.join("format"), "2\n");
    let lines = |kind: &'static str| {
        script
            .lines()
            .filter_map(move |line| line.strip_prefix(kind))
            .take(6)
    };
    for (kind, slot, id) in [
        ("pending ", "pending/0000000000000001", 1),
        ("history ", "history/1", 2),
        ("undone ", "undone/1-0", 4),
    ] {
        let (steps, slot): (Vec<_>, _) = (lines(kind).map(step).collect(), state.join(slot));
        if steps.is_empty() {
            continue;
        }
        let keep = if kind == "undone " {
            json!({"undo": []})
        } else {
            json!("history")
        };
        let record = json!({"id": id, "tool": "planted", "time": 0, "size": 1, "keep": keep, "steps": steps});
        save(
            &slot.join("record"),
            &format!("{}\n{}", seal(&record), THEN.repeat(steps.len())),
        );
        // What the first three steps removed: a file, a folder with a protected entry, and a link
        // that leads out.
        save(&slot.join("0"), THEN);
        save(&slot.join("1/.git/a"), THEN);
        symlink(top.join("out"), slot.join("2")).unwrap();
    }
    for numbers in lines("ledger ") {
        let fields = ["oldest", "latest", "unkept", "bytes"]
            .into_iter()
            .zip(numbers.split(' '));
        let ledger = fields
            .map(|(name, number)| (name, number.parse::<u64>().unwrap_or(0)))
            .collect();
        save(&state.join("ledger"), &format!("{:<159}\n", seal(&ledger)));
    }
    for path in lines("note ") {
        save(&state.join("trash/0000000000000003-0"), &seal(&path.into()));
    }
}

fn step(line: &str) -> Value {
    let mut words = line.split(' ');
    let [step, path, other] = [(); 3].map(|()| words.next().unwrap_or_default());
    let [old, new] = [THEN, NOW].map(|text| Stamp::of(text.as_bytes()));
    let digest = Stamp::of(
        &[
            &[0][..],
            &(NOW.len() as u64).to_le_bytes(),
            new.version().as_bytes(),
        ]
        .concat(),
    );
    serde_json::from_str(line).unwrap_or_else(|_| {
        json!({
            "step": step, "path": path, "from": other, "staged_in": other, "old": old, "new": new, "digest": digest,
            "old_mode": other.parse::<u32>().unwrap_or(0o644), "new_mode": 0o644,
        })
    })
}

fn seal(value: &Value) -> String {
    format!(
        "{:016x} {value}",
        xxhash_rust::xxh3::xxh3_64(value.to_string().as_bytes())
    )
}

fn save(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The mode and the bytes of all that is outside the root or protected.
fn out_of_reach(top: &Path) -> Vec<(PathBuf, u32, Option<Vec<u8>>)> {
    let is_protected = |path: &Path| {
        path.iter().any(|name| {
            name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("markdown.config.json")
        })
    };
    let walk = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
    let entries = walk
        .filter_entry(|entry| entry.path() != top.join(STATE))
        .flatten();
    entries
        .filter(|entry| !entry.path().starts_with(top.join("root")) || is_protected(entry.path()))
        .map(|entry| {
            (
                entry.path().to_owned(),
                entry.metadata().unwrap().mode(),
                fs::read(entry.path()).ok(),
            )
        })
        .collect()
}
