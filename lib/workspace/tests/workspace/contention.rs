use std::process::{Command, Stdio};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

use devkit_workspace::{Guarded, Root, Settings, Workspace};

use crate::sandbox::{Sandbox, Tools, this_test};

const FILES: [&str; 3] = ["a", "d/b", "linked"];
const WRITERS: usize = 8;
const ROUNDS: usize = 40;

/// One, two or all three files, in an order that differs between writers.
fn targets(writer: usize, round: usize) -> Vec<&'static str> {
    FILES
        .into_iter()
        .cycle()
        .skip(writer + round / 3)
        .take(1 + round % 3)
        .collect()
}

fn write(workspace: &Workspace, writer: usize, round: usize) {
    let targets = targets(writer, round);
    let targets: Vec<_> = targets
        .into_iter()
        .map(|target| {
            if target == "linked" && writer < 4 {
                "twin"
            } else {
                target
            }
        })
        .collect();
    workspace
        .append(&targets, &format!("{writer} {round}\n"))
        .unwrap();
    // These take the whole root, and race to make one folder.
    if round.is_multiple_of(8) {
        let [made, moved] = ["made", "moved"].map(|name| format!("own/{writer}/{name}"));
        workspace.create(&made, "x").unwrap();
        workspace.mv(&made, &moved).unwrap();
        workspace
            .revert(Some(workspace.rm(&moved).unwrap()))
            .unwrap();
        workspace.rm(&format!("own/{writer}")).unwrap();
    }
}

fn contested() -> Sandbox {
    let sandbox = Sandbox::with(&FILES);
    std::fs::hard_link(sandbox.at("linked"), sandbox.at("twin")).unwrap();
    sandbox
}

fn assert_nothing_lost(sandbox: &Sandbox) {
    for file in FILES {
        let text = sandbox.text(file);
        let mut found: Vec<_> = text.lines().skip(1).collect();
        // The sort is stable, so each writer's lines must already be in their order.
        found.sort_by_key(|line| &line[..1]);
        let writes = (0..WRITERS).flat_map(|writer| (0..ROUNDS).map(move |round| (writer, round)));
        let writes = writes.filter(|&(writer, round)| targets(writer, round).contains(&file));
        assert_eq!(
            found,
            writes
                .map(|(writer, round)| format!("{writer} {round}"))
                .collect::<Vec<_>>()
        );
    }
    assert_eq!(sandbox.paths(), ["a", "d", "d/b", "linked", "own", "twin"]);

    // The history is in the order in which the changes took effect.
    let workspace = sandbox.enter();
    assert_eq!(
        workspace.numbers().len(),
        WRITERS * (ROUNDS + 3 * ROUNDS / 8)
    );
    while workspace.revert(None).is_ok() {}
    assert_eq!(
        (workspace.numbers(), FILES.map(|file| sandbox.text(file))),
        (vec![], FILES.map(|file| format!("{file}\n")))
    );
}

#[test]
fn eight_processes_on_the_same_files_lose_nothing() {
    if let (Ok(writer), Some(root)) = (std::env::var("WRITER"), std::env::var_os("WRITER_ROOT")) {
        let root = Root::open(Some(root.as_ref()), &Settings::default()).unwrap();
        // The end of the input starts all of them at once.
        std::io::read_to_string(std::io::stdin()).unwrap();
        return (0..ROUNDS)
            .for_each(|round| write(&root.enter().unwrap(), writer.parse().unwrap(), round));
    }
    let sandbox = contested();
    let start = |writer: usize| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        this_test(&mut command)
            .env("WRITER", writer.to_string())
            .env("WRITER_ROOT", &sandbox.root);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut writers: Vec<_> = (0..WRITERS).map(start).collect();
    writers
        .iter_mut()
        .for_each(|writer| drop(writer.stdin.take()));
    let outcomes: Vec<_> = writers
        .iter_mut()
        .map(|writer| writer.wait().unwrap().success())
        .collect();
    assert_eq!(outcomes, [true; WRITERS]);
    assert_nothing_lost(&sandbox);
}

#[test]
fn eight_threads_lose_nothing_while_commands_start() {
    let sandbox = contested();
    let root = &sandbox.open().unwrap();
    std::thread::scope(|scope| {
        let start = |writer| {
            scope.spawn(move || {
                (0..ROUNDS).for_each(|round| write(&root.enter().unwrap(), writer, round))
            })
        };
        let writers: Vec<_> = (0..WRITERS).map(start).collect();
        while !writers.iter().all(|writer| writer.is_finished()) {
            Command::new("true").status().unwrap();
        }
    });
    assert_nothing_lost(&sandbox);
}

#[test]
fn hundreds_of_writers_of_one_file_all_get_their_turn() {
    const CROWD: usize = 300;
    devkit_platform::raise_open_file_limit();
    let sandbox = Sandbox::with(&["a"]);
    let start = &Barrier::new(CROWD);
    std::thread::scope(|scope| {
        for writer in 0..CROWD {
            let workspace = sandbox.enter();
            scope.spawn(move || {
                start.wait();
                workspace.append(&["a"], &format!("{writer}\n")).unwrap();
            });
        }
    });
    let text = sandbox.text("a");
    let mut found: Vec<usize> = text.lines().skip(1).flat_map(str::parse).collect();
    found.sort_unstable();
    assert_eq!(found, Vec::from_iter(0..CROWD));
}

#[test]
fn no_reader_sees_a_file_half_written_in_place() {
    let sandbox = contested();
    let versions = [vec![b'x'; 1 << 20], vec![b'y'; 1 << 19]];
    sandbox.save("linked", &versions[1]);
    let root = sandbox.open().unwrap();
    let done = AtomicBool::new(false);
    let read = |workspace: &Workspace, path| workspace.read(&workspace.resolve(path)?, u64::MAX);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert!(versions.contains(&read(&root.enter().unwrap(), "twin").unwrap().1));
            }
        });
        let outcome = versions.iter().cycle().take(40).try_for_each(|version| {
            let workspace = root.enter()?;
            workspace
                .change(|transaction| {
                    transaction
                        .rewrite(
                            &read(&workspace, "linked")?.0,
                            Guarded::forced(version.clone()),
                        )
                        .map(drop)
                })
                .map(drop)
        });
        done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

#[test]
fn a_lock_on_one_file_holds_up_neither_other_files_nor_its_readers() {
    let sandbox = contested();
    let held = std::fs::File::open(sandbox.at("a")).unwrap();
    held.lock().unwrap();
    let workspace = sandbox.enter();
    assert_eq!(
        (
            workspace.append(&["d/b"], "+").unwrap(),
            workspace.cat("a").unwrap()
        ),
        (1, "a\n".into())
    );
}

#[test]
fn a_folder_that_another_writer_makes_first_belongs_to_that_change() {
    let sandbox = Sandbox::with(&["a"]);
    let slow = sandbox.enter();
    let fast = sandbox.enter();
    let mut is_first_plan = true;
    slow.change(|transaction| {
        let path = slow.resolve_entry("own/slow")?;
        transaction.create(&path, Guarded::forced(b"x".to_vec()))?;
        if std::mem::take(&mut is_first_plan) {
            fast.create("own/fast", "x")?;
            fast.rm("own/fast")?;
        }
        Ok(())
    })
    .unwrap();
    for _ in 0..3 {
        fast.revert(None).unwrap();
    }
    assert_eq!(sandbox.paths(), ["a"]);
}
