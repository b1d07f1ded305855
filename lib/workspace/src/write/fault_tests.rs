//! Fails or kills the writer at each of its points in turn. Whatever happens, a tree ends wholly
//! old or wholly new.

mod scenario;

use std::cell::Cell;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;

use tempfile::TempDir;

use self::scenario::{
    APART, Tree, assert_settled, cases, enter, old_and_new, perform, prepared, tree,
};
use crate::disk::fault::{self, Fault};
use crate::journal::is_temporary;
use crate::{Error, Guarded, Mode, Transaction};

/// Runs a scenario in a process that kills itself at a point. Says whether it got that far.
fn killed(root: &Path, scenario: &str, point: usize) -> bool {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "write::fault_tests::victim", "--ignored"])
        .stdout(Stdio::null());
    let status = command
        .env("VICTIM", format!("{point},{scenario},{}", root.display()))
        .status()
        .unwrap();
    assert!(
        status.success() || status.signal() == Some(9),
        "{scenario} at {point}: {status}"
    );
    !status.success()
}

#[test]
#[ignore = "the other tests run it, as the process to kill"]
fn victim() {
    let Ok(orders) = std::env::var("VICTIM") else {
        return;
    };
    let [point, scenario, root] = orders.splitn(3, ',').collect::<Vec<_>>()[..] else {
        panic!("{orders}")
    };
    fault::arm(point.parse().unwrap(), Fault::Kill);
    let workspace = enter(Path::new(root));
    if scenario != "recover" {
        perform(&workspace, scenario).unwrap();
    }
}

#[test]
#[allow(clippy::print_stdout, reason = "shows how many points there are")]
fn a_failure_at_any_point_changes_nothing() {
    let mut points = 0;
    for (setup, scenario) in cases() {
        let (old, new) = old_and_new(setup, scenario);
        for point in 0.. {
            let root = prepared(setup);
            let workspace = enter(root.path());
            fault::arm(point, Fault::Fail);
            let outcome = perform(&workspace, scenario);
            if !fault::disarm() {
                assert!(point > 3);
                break;
            }
            points += 1;
            let context = format!("{setup:?} {scenario} at {point}: {outcome:?}");
            match outcome {
                Ok(()) => assert_eq!(tree(enter(root.path()).host_path()), new, "{context}"),
                // An undo that fails after its first visible step says so, and the next call
                // finishes it.
                Err(Error::Unrecovered(_)) if scenario == "undo" => {}
                Err(_) => assert_eq!(tree(root.path()), old, "{context}"),
            }
            enter(root.path());
            assert!([&old, &new].contains(&&tree(root.path())), "{context}");
            assert_settled(root.path());
        }
    }
    println!("{points} points failed");
}

#[test]
#[allow(clippy::print_stdout, reason = "shows how many points there are")]
fn death_at_any_point_leaves_the_old_tree_or_the_new() {
    let mut points = 0;
    for (setup, scenario) in cases() {
        let (old, new) = old_and_new(setup, scenario);
        for point in 0.. {
            let root = prepared(setup);
            if !killed(root.path(), scenario, point) {
                break;
            }
            points += 1;
            let workspace = enter(root.path());
            let found = tree(root.path());
            assert!(
                found == old || found == new,
                "{setup:?} {scenario} at {point}: {found:?}"
            );
            assert_settled(root.path());
            if found == old {
                perform(&workspace, scenario).unwrap();
                assert_eq!(tree(root.path()), new);
            }
        }
    }
    println!("{points} points killed");
}

/// The first point of death at which every step has been taken, and a root whose writer died there.
fn interrupted(scenario: &str, new: &Tree) -> (usize, TempDir) {
    let attempts = (0..).map(|point| (point, prepared(None)));
    let mut dead = attempts.take_while(|(point, root)| killed(root.path(), scenario, *point));
    let visible = |root: &TempDir| -> Tree {
        tree(root.path())
            .into_iter()
            .filter(|(path, _)| !path.iter().any(is_temporary))
            .collect()
    };
    dead.find(|(_, root)| visible(root) == *new).unwrap()
}

#[test]
#[allow(clippy::print_stdout, reason = "shows how many points there are")]
fn recovery_survives_its_own_failure_and_death_at_any_point() {
    let mut points = 0;
    for (setup, scenario) in cases() {
        let (old, new) = old_and_new(setup, scenario);
        // Recovery takes a write back, and carries an undo through. An undo is pending after its
        // first point.
        let (death, wanted) = if setup.is_some() {
            (1, &new)
        } else {
            (interrupted(scenario, &new).0, &old)
        };
        for (point, dies) in (0..).flat_map(|point| [(point, false), (point, true)]) {
            let root = prepared(setup);
            assert!(killed(root.path(), scenario, death));
            let struck = if dies {
                killed(root.path(), "recover", point)
            } else {
                fault::arm(point, Fault::Fail);
                enter(root.path());
                fault::disarm()
            };
            enter(root.path());
            assert_eq!(
                &tree(root.path()),
                wanted,
                "{setup:?} {scenario} at {point}"
            );
            assert_settled(root.path());
            if !struck {
                assert!(point > 1);
                break;
            }
            points += 1;
        }
    }
    println!("{points} points of recovery failed or killed");
}

#[test]
#[cfg(target_os = "linux")]
#[allow(
    clippy::print_stdout,
    reason = "says that it skipped, or how many points there are"
)]
fn the_same_holds_with_the_journal_on_another_file_system() {
    let private = || {
        let mut command = Command::new("unshare");
        command.args([
            "-Urm",
            "sh",
            "-c",
            r#"mount -t tmpfs none /dev/shm && exec "$@""#,
            "sh",
        ]);
        command
    };
    if !private()
        .arg("true")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        return println!("skipped: this user may not mount");
    }
    let mut command = private();
    command
        .arg(std::env::current_exe().unwrap())
        .args(["at_any_point", "--nocapture"])
        .env(APART, "1");
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(
        report.contains("ok. 3 passed"),
        "{report}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    report
        .lines()
        .filter(|line| line.contains(" points "))
        .for_each(|line| println!("apart: {line}"));
}

#[test]
fn an_edit_before_recovery_stays_and_the_other_version_is_kept() {
    let (_, root) = interrupted("many", &old_and_new(None, "many").1);
    fs::write(root.path().join("a"), "typed since\n").unwrap();
    enter(root.path());
    assert_eq!(
        fs::read_to_string(root.path().join("a")).unwrap(),
        "typed since\n"
    );
    assert_eq!(
        fs::read_to_string(root.path().join("b")).unwrap(),
        "the old text of b\n"
    );
    let kept = tree(&root.path().join(".nixdevkit/state/kept"));
    assert!(
        kept.values()
            .any(|(_, content)| content == b"the old text of a\n")
    );
}

#[test]
fn recovery_leaves_the_same_change_alone_if_somebody_else_made_it() {
    for (scenario, path, text) in [("one", "a", "new\n"), ("create", "d/made", "made\n")] {
        let root = prepared(None);
        assert!(killed(
            root.path(),
            scenario,
            interrupted(scenario, &old_and_new(None, scenario).1).0 - 1
        ));
        fs::write(root.path().join(path), text).unwrap();
        enter(root.path());
        assert_eq!(fs::read_to_string(root.path().join(path)).unwrap(), text);
        assert_settled(root.path());
    }
}

/// Has an editor save `a` at each point of a `call` in turn. Gives what the call said and what `a`
/// then held.
fn saves_during<T>(call: impl Fn(&Path) -> T) -> Vec<(T, String)> {
    let outcomes = (0..).map_while(|point| {
        let root = prepared(Some("one"));
        let saved = Rc::new(Cell::new(false));
        let file = root.path().join("a");
        let flag = Rc::clone(&saved);
        enter(root.path());
        fault::arm(
            point,
            Fault::Interfere(Box::new(move || flag.set(fs::write(file, "typed").is_ok()))),
        );
        let outcome = call(root.path());
        fault::disarm();
        saved
            .get()
            .then(|| (outcome, fs::read_to_string(root.path().join("a")).unwrap()))
    });
    outcomes.collect()
}

/// No system call renames over a file only if it is unchanged, so a save in that very instant is
/// lost.
#[test]
fn an_editors_save_is_built_upon_up_to_the_instant_of_the_rename() {
    let mut texts = saves_during(|root| {
        let workspace = enter(root);
        let append = |transaction: &mut Transaction<'_>| {
            let (origin, bytes) = workspace.read(&workspace.resolve("a")?, 1000)?;
            transaction.rewrite(&origin, Guarded::forced([&bytes[..], b"+"].concat()))
        };
        workspace.transact("test", Mode::Apply, append).unwrap();
    });
    assert_eq!(
        texts.iter().filter(|((), text)| text == "new\n+").count(),
        1
    );
    texts.dedup();
    assert_eq!(
        texts.iter().map(|((), text)| text).collect::<Vec<_>>(),
        ["typed+", "new\n+", "typed"]
    );
}

#[test]
fn an_editors_save_stops_an_undo_up_to_the_instant_of_the_rename() {
    let outcomes = saves_during(|root| matches!(enter(root).undo(None), Err(Error::Changed(_))));
    let mut outcomes: Vec<_> = outcomes
        .iter()
        .map(|(refused, text)| (*refused, text.as_str()))
        .collect();
    assert_eq!(
        outcomes.iter().filter(|(_, text)| *text != "typed").count(),
        1
    );
    outcomes.dedup();
    assert_eq!(
        outcomes,
        [
            (true, "typed"),
            (false, "the old text of a\n"),
            (false, "typed")
        ]
    );
}
