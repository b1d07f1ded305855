//! Fails or kills the writer at each of its points in turn. Whatever happens, a tree ends wholly old or wholly new.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::disk::fault::{self, Fault};
use crate::{Error, Mode, Plan, Root, Settings, Template, Workspace};

const SCENARIOS: [&str; 7] = ["one", "many", "in place", "rm", "rm permanent", "mv", "reshape"];

type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn fixture() -> TempDir {
    // Memory spares the tests thousands of real syncs.
    let root = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let at = |path: &str| root.path().join(path);
    fs::create_dir_all(at("d/empty")).unwrap();
    fs::create_dir_all(at("d/.git")).unwrap();
    for path in ["a", "b", "linked", "d/c", "d/.git/HEAD", "d/empty/../e"] {
        fs::write(at(path), format!("the old text of {path}\n")).unwrap();
    }
    fs::set_permissions(at("b"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(at("linked"), at("twin")).unwrap();
    std::os::unix::fs::symlink("c", at("d/link")).unwrap();
    root
}

fn enter(root: &Path) -> Workspace {
    Root::open(Some(root), &Settings::default()).unwrap().enter().unwrap()
}

fn tree(root: &Path) -> Tree {
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".nixdevkit");
    let describe = |entry: walkdir::DirEntry| {
        let content = fs::read(entry.path()).unwrap_or_default();
        (entry.path().strip_prefix(root).unwrap().to_owned(), (entry.metadata().unwrap().mode(), content))
    };
    entries.map(Result::unwrap).map(describe).collect()
}

fn rewrite(workspace: &Workspace, plan: &mut Plan<'_>, path: &str, text: &str) -> Result<(), Error> {
    let (origin, _) = workspace.read(&workspace.resolve(path)?, 1000)?;
    plan.rewrite(&origin, text.into(), None).map(drop)
}

fn perform(workspace: &Workspace, scenario: &str) -> Result<(), Error> {
    if scenario == "undo" {
        return workspace.undo(None).map(drop);
    }
    let planner = |plan: &mut Plan<'_>| match scenario {
        "one" => rewrite(workspace, plan, "a", "new\n"),
        "many" => {
            rewrite(workspace, plan, "a", "new\n")?;
            rewrite(workspace, plan, "linked", "A MUCH LONGER NEW TEXT THAN THERE WAS BEFORE\n")?;
            rewrite(workspace, plan, "b", "new\n")?;
            plan.create(&workspace.resolve("x/y/z")?, "made\n".into(), Template::default())
        }
        "in place" => rewrite(workspace, plan, "linked", "SHORT NOW\n"),
        "rm" | "rm permanent" => plan.remove(&workspace.resolve("d")?, scenario != "rm").map(drop),
        "mv" => plan.rename(&workspace.resolve("d/empty")?, &workspace.resolve("x/y")?),
        _ => {
            plan.delete(&workspace.read(&workspace.resolve("a")?, 1000)?.0)?;
            plan.create(&workspace.resolve("a/inner")?, "made\n".into(), Template::default())
        }
    };
    workspace.transact("test", Mode::Apply, planner).map(drop)
}

/// Each scenario, and the undo of each: what to do first, and what to disturb.
fn cases() -> impl Iterator<Item = (Option<&'static str>, &'static str)> {
    let undos = SCENARIOS.into_iter().filter(|it| *it != "rm permanent").map(|scenario| (Some(scenario), "undo"));
    SCENARIOS.into_iter().map(|scenario| (None, scenario)).chain(undos)
}

fn prepared(setup: Option<&str>) -> TempDir {
    let root = fixture();
    setup.into_iter().for_each(|scenario| perform(&enter(root.path()), scenario).unwrap());
    root
}

fn old_and_new(setup: Option<&str>, scenario: &str) -> (Tree, Tree) {
    let root = prepared(setup);
    let old = tree(root.path());
    perform(&enter(root.path()), scenario).unwrap();
    assert_ne!(old, tree(root.path()));
    (old, tree(root.path()))
}

fn assert_settled(root: &Path) {
    for folder in ["pending", "kept"] {
        let left = fs::read_dir(root.join(".nixdevkit/state").join(folder)).map_or(0, Iterator::count);
        assert_eq!(left, 0, "{folder}");
    }
}

/// Runs a scenario in a process that kills itself at a point. Says whether it got that far.
fn killed(root: &Path, scenario: &str, point: usize) -> bool {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "write::fault_tests::victim", "--ignored"]).stdout(Stdio::null());
    let status = command.env("VICTIM", format!("{point},{scenario},{}", root.display())).status().unwrap();
    assert!(status.success() || status.signal() == Some(9), "{scenario} at {point}: {status}");
    !status.success()
}

#[test]
#[ignore = "the other tests run it, as the process to kill"]
fn victim() {
    let Ok(orders) = std::env::var("VICTIM") else { return };
    let [point, scenario, root] = orders.splitn(3, ',').collect::<Vec<_>>()[..] else { panic!("{orders}") };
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
                Ok(()) => assert_eq!(tree(root.path()), new, "{context}"),
                // An undo that fails after its first visible step says so, and the next call finishes it.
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
            assert!(found == old || found == new, "{setup:?} {scenario} at {point}: {found:?}");
            assert_settled(root.path());
            if found == old {
                perform(&workspace, scenario).unwrap();
                assert_eq!(tree(root.path()), new);
            }
        }
    }
    println!("{points} points killed");
}

/// A root whose writer died with every step taken, just before it would have committed.
fn interrupted(scenario: &str, new: &Tree) -> (usize, TempDir) {
    let attempts = (0..).map(|point| (point, fixture()));
    let mut dead = attempts.take_while(|(point, root)| killed(root.path(), scenario, *point));
    dead.find(|(_, root)| tree(root.path()) == *new).unwrap()
}

#[test]
#[allow(clippy::print_stdout, reason = "shows how many points there are")]
fn recovery_survives_its_own_failure_and_death_at_any_point() {
    let mut points = 0;
    for scenario in SCENARIOS {
        let (old, new) = old_and_new(None, scenario);
        let (last_step, _) = interrupted(scenario, &new);
        for (point, dies) in (0..).flat_map(|point| [(point, false), (point, true)]) {
            let root = fixture();
            killed(root.path(), scenario, last_step);
            let struck = if dies {
                killed(root.path(), "recover", point)
            } else {
                fault::arm(point, Fault::Fail);
                enter(root.path());
                fault::disarm()
            };
            enter(root.path());
            assert_eq!(tree(root.path()), old, "{scenario} at {point}");
            assert_settled(root.path());
            if !struck {
                break;
            }
            points += 1;
        }
    }
    println!("{points} points of recovery failed or killed");
}

#[test]
fn an_edit_before_recovery_stays_and_the_other_version_is_kept() {
    let (_, root) = interrupted("many", &old_and_new(None, "many").1);
    fs::write(root.path().join("a"), "typed since\n").unwrap();
    enter(root.path());
    assert_eq!(fs::read_to_string(root.path().join("a")).unwrap(), "typed since\n");
    assert_eq!(fs::read_to_string(root.path().join("b")).unwrap(), "the old text of b\n");
    let kept = tree(&root.path().join(".nixdevkit/state/kept"));
    assert!(kept.values().any(|(_, content)| content == b"the old text of a\n"));
}

#[test]
fn a_save_by_an_editor_while_the_write_is_prepared_is_built_upon() {
    let root = prepared(Some("mv"));
    let (workspace, file) = (enter(root.path()), root.path().join("a"));
    let append = |plan: &mut Plan<'_>| {
        let (origin, bytes) = workspace.read(&workspace.resolve("a")?, 1000)?;
        plan.rewrite(&origin, [&bytes[..], b"+"].concat(), None)
    };
    // These are the points up to the last sync before the rename.
    for point in 0..10 {
        let saved = file.clone();
        fault::arm(point, Fault::Interfere(Box::new(move || fs::write(saved, "x".repeat(point)).unwrap())));
        workspace.transact("test", Mode::Apply, append).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "x".repeat(point) + "+");
    }
}
