//! A small tree, and the changes that are made to it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::write::plan::{Plan, Template};
use crate::{Error, Mode, Root, Selection, Settings, Workspace};

/// Set in a private mount namespace. With `apart`, each journal gets a file system of its own. With
/// `overlay`, each tree is a lower layer.
pub(super) const MOUNTS: &str = "FAULT_TEST_MOUNTS";

const SCENARIOS: [&str; 11] = [
    "one",
    "create",
    "many",
    "in place",
    "rm",
    "rm permanent",
    "mv",
    "respell",
    "reshape",
    "remake",
    "rotate",
];

pub(super) type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn fixture() -> TempDir {
    // Memory spares the tests thousands of real syncs.
    let root = tempfile::tempdir_in("/dev/shm")
        .or_else(|_| tempfile::tempdir())
        .unwrap();
    let at = |path: &str| root.path().join(path);
    fs::create_dir_all(at("d/empty")).unwrap();
    fs::create_dir_all(at("d/.git")).unwrap();
    for path in ["a", "b", "linked", "d/c", "d/.git/HEAD", "d/empty/../e"] {
        fs::write(at(path), format!("the old text of {path}\n")).unwrap();
    }
    fs::set_permissions(at("b"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(at("linked"), at("twin")).unwrap();
    std::os::unix::fs::symlink("c", at("d/link")).unwrap();
    let script = match std::env::var(MOUNTS).as_deref() {
        Ok("apart") => "mkdir .nixdevkit && mount -t tmpfs none .nixdevkit",
        Ok(_) => {
            r#"mkdir "$PWD-up" "$PWD-work" && mount -t overlay -o "userxattr,lowerdir=$PWD,upperdir=$PWD-up,workdir=$PWD-work" none "$PWD""#
        }
        Err(_) => return root,
    };
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(root.path())
            .status()
            .unwrap()
            .success()
    );
    root
}

pub(super) fn enter(root: &Path) -> Workspace {
    Root::open(Some(root), &Settings::default())
        .unwrap()
        .enter()
        .unwrap()
}

pub(super) fn tree(root: &Path) -> Tree {
    let entries = walkdir::WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".nixdevkit");
    let describe = |entry: walkdir::DirEntry| {
        let content = fs::read(entry.path()).unwrap_or_default();
        (
            entry.path().strip_prefix(root).unwrap().to_owned(),
            (entry.metadata().unwrap().mode(), content),
        )
    };
    entries.map(Result::unwrap).map(describe).collect()
}

fn rewrite(
    workspace: &Workspace,
    plan: &mut Plan<'_>,
    path: &str,
    text: &str,
) -> Result<(), Error> {
    let (origin, _) = workspace.read(&workspace.resolve(path)?, 1000)?;
    plan.rewrite(&origin, Vec::from(text).into(), origin.metadata.mode)
}

pub(super) fn perform(workspace: &Workspace, scenario: &str) -> Result<(), Error> {
    if scenario.contains('+') {
        return scenario
            .split('+')
            .try_for_each(|part| perform(workspace, part));
    }
    let reverts = [
        ("undo", Selection::Latest),
        ("since", Selection::Since(1)),
        ("redo", Selection::LatestUndo),
    ];
    if let Some((_, selection)) = reverts.into_iter().find(|(name, _)| *name == scenario) {
        return workspace.undo(selection, None, None).map(drop);
    }
    let planner = |plan: &mut Plan<'_>| match scenario {
        "one" => rewrite(workspace, plan, "a", "new\n"),
        "create" => plan.create(
            &workspace.resolve("d/made")?,
            b"made\n".to_vec().into(),
            Template::default(),
        ),
        // In these two, what is made cannot be told from what was there by its bytes.
        "remake" => {
            let (origin, bytes) = workspace.read(&workspace.resolve("a")?, 1000)?;
            plan.delete(&origin)?;
            plan.create(
                origin.path(),
                bytes.into(),
                Template {
                    like: None,
                    executable: Some(true),
                },
            )
        }
        "rotate" => {
            let (origin, bytes) = workspace.read(&workspace.resolve("a")?, 1000)?;
            plan.rename(origin.path(), &workspace.resolve("a.1")?)?;
            plan.create(origin.path(), bytes.into(), Template::default())?;
            rewrite(
                workspace,
                plan,
                "linked",
                "WRITTEN WITH THE WHOLE ROOT LOCKED\n",
            )
        }
        "many" => {
            rewrite(workspace, plan, "a", "new\n")?;
            rewrite(
                workspace,
                plan,
                "linked",
                "A MUCH LONGER NEW TEXT THAN THERE WAS BEFORE\n",
            )?;
            rewrite(workspace, plan, "b", "new\n")?;
            plan.create(
                &workspace.resolve("x/y/z")?,
                b"made\n".to_vec().into(),
                Template::default(),
            )
        }
        "in place" => rewrite(workspace, plan, "linked", "SHORT NOW\n"),
        "rm" | "rm permanent" => plan
            .remove(&workspace.resolve("d")?, scenario != "rm")
            .map(drop),
        "respell" => plan.rename(&workspace.resolve("a")?, &workspace.resolve("A")?),
        "mv" => plan.rename(&workspace.resolve("d/empty")?, &workspace.resolve("x/y")?),
        _ => {
            plan.delete(&workspace.read(&workspace.resolve("a")?, 1000)?.0)?;
            plan.create(
                &workspace.resolve("a/inner")?,
                b"made\n".to_vec().into(),
                Template::default(),
            )
        }
    };
    workspace
        .transact("test", Mode::Apply, |transaction| {
            planner(&mut transaction.plan)
        })
        .map(drop)
}

/// Each scenario, and the undo of each: what to do first, and what to disturb.
pub(super) fn cases() -> impl Iterator<Item = (Option<&'static str>, &'static str)> {
    let undos = SCENARIOS
        .into_iter()
        .filter(|name| *name != "rm permanent")
        .map(|scenario| (Some(scenario), "undo"));
    let all = SCENARIOS
        .into_iter()
        .map(|scenario| (None, scenario))
        .chain(undos)
        .chain([
            (Some("rotate+one+reshape+rm"), "since"),
            (Some("rotate+reshape+rm+since"), "redo"),
        ]);
    // Only these cross from the tree to the journal, or move a folder.
    let relocates = |scenario: &str| {
        scenario.starts_with(['r', 'm']) && !["rotate", "many", "respell"].contains(&scenario)
    };
    all.filter(move |(setup, scenario)| {
        std::env::var_os(MOUNTS).is_none() || relocates(setup.unwrap_or(scenario))
    })
}

pub(super) fn prepared(setup: Option<&str>) -> TempDir {
    let root = fixture();
    setup
        .into_iter()
        .for_each(|scenario| perform(&enter(root.path()), scenario).unwrap());
    root
}

pub(super) fn old_and_new(setup: Option<&str>, scenario: &str) -> (Tree, Tree) {
    let root = prepared(setup);
    let old = tree(root.path());
    perform(&enter(root.path()), scenario).unwrap();
    assert_ne!(old, tree(root.path()));
    (old, tree(root.path()))
}

pub(super) fn assert_settled(root: &Path) {
    for folder in ["pending", "kept", "trash"] {
        let left =
            fs::read_dir(root.join(".nixdevkit/state").join(folder)).map_or(0, Iterator::count);
        assert_eq!(left, 0, "{folder}");
    }
}
