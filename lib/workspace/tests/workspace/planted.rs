//! Journals that Devkit never wrote, but whose checksums are right.

use devkit_workspace::{Error, Stamp};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, Tools, assert_refused};

pub(crate) fn seal(value: &Value) -> String {
    format!(
        "{:016x} {value}",
        xxhash_rust::xxh3::xxh3_64(value.to_string().as_bytes())
    )
}

fn plant(sandbox: &Sandbox, slot: &str, step: &Value) {
    let record = json!({"id": 1, "tool": "planted", "time": 0, "size": 1, "steps": [step]});
    sandbox.save(
        &format!(".nixdevkit/state/{slot}/record"),
        seal(&record) + "\n",
    );
}

#[test]
fn a_planted_move_takes_along_nothing_that_tools_cannot_move() {
    for path in [
        "repo",
        "vault/key",
        "keys",
        ".nixdevkit",
        ".nixdevkit/state/pending",
    ] {
        let mut sandbox = Sandbox::with(&["repo/.git/config", "vault/key", "keys/vault"]);
        sandbox.settings.ignore = Some("^(keys/)?vault$".into());
        plant(
            &sandbox,
            "pending/1",
            &json!({"step": "move", "from": "new", "path": path, "digest": Stamp::of(b"")}),
        );
        let before = sandbox.tree();
        let workspace = sandbox.enter();
        assert_eq!(sandbox.tree(), before, "{path}");
        assert_eq!(workspace.create("a", "").unwrap(), 1);
    }
}

#[test]
fn a_planted_removal_brings_back_nothing_protected() {
    for slot in ["pending/1", "history/1"] {
        let sandbox = Sandbox::with(&[]);
        plant(&sandbox, slot, &json!({"step": "remove", "path": "new"}));
        sandbox.save(
            &format!(".nixdevkit/state/{slot}/0/.git/hooks/pre-commit"),
            "",
        );
        assert_refused!(
            sandbox.enter().revert(Some(1)),
            Error::Protected(_) | Error::Refused(_)
        );
        assert_eq!(sandbox.paths(), [""; 0]);
    }
}

#[test]
fn a_ledger_with_wild_numbers_holds_up_neither_a_write_nor_its_undo() {
    for (latest, unkept) in [(4_000_000_000_u64, 0), (1, u64::MAX)] {
        let sandbox = Sandbox::with(&["a"]);
        sandbox.enter().append(&["a"], "+").unwrap();
        let ledger = json!({"oldest": 0, "latest": latest, "unkept": unkept, "bytes": u64::MAX});
        sandbox.save(
            ".nixdevkit/state/ledger",
            format!("{:<159}\n", seal(&ledger)),
        );
        let workspace = sandbox.enter();
        assert_eq!(workspace.append(&["a"], "+").unwrap(), latest + 1);
        assert_eq!(
            workspace.revert(None).unwrap().changes[0].number,
            latest + 1
        );
    }
}

#[test]
fn a_planted_undo_takes_no_secret_into_the_journal() {
    let sandbox = Sandbox::with(&[".env", ".nixdevkit/state/history/1/"]);
    let restore =
        json!({"step": "restore", "from": ".nixdevkit/state/history/1/0", "path": ".env"});
    let steps = [
        restore,
        json!({"step": "create", "path": "x", "staged_in": "", "new": Stamp::of(b"")}),
    ];
    let record = json!({"id": 1, "tool": "undo", "time": 0, "size": 1, "keep": {"undo": []}, "steps": steps});
    for slot in ["pending/1", "undone/0-0"] {
        sandbox.save(
            &format!(".nixdevkit/state/{slot}/record"),
            seal(&record) + "\n",
        );
    }
    let workspace = sandbox.enter();
    sandbox.save("x", "");
    assert_refused!(workspace.redo(), Error::Changed(_));
    assert_eq!(sandbox.text(".env"), ".env\n");
}

#[test]
fn a_planted_removal_restores_nothing_from_outside_the_journal() {
    let sandbox = Sandbox::with(&[".env"]);
    plant(
        &sandbox,
        "history/1",
        &json!({"step": "remove", "path": "notes", "into": ".env"}),
    );
    assert_refused!(sandbox.enter().revert(Some(1)), Error::Journal(_));
    assert_eq!(sandbox.paths(), [".env"]);
}

#[test]
fn a_planted_move_takes_nothing_to_a_name_that_is_deleted() {
    let sandbox = Sandbox::with(&["src/a"]);
    let create = json!({"step": "create", "path": "new", "staged_in": "", "new": Stamp::of(b"")});
    let rename = json!({"step": "move", "from": ".devkit-0000000000000001-0.tmp", "path": "src"});
    let record =
        json!({"id": 1, "tool": "planted", "time": 0, "size": 1, "steps": [create, rename]});
    sandbox.save(".nixdevkit/state/pending/1/record", seal(&record) + "\n");
    sandbox.enter();
    assert_eq!(sandbox.paths(), ["src", "src/a"]);
}
