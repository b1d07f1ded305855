use std::fs;

use devkit_proto::files::v1::{
    CreateRequest, EditRequest, LineRange, ListChangesRequest, MoveRequest, PatchRequest,
    RemoveRequest, SubstituteRequest, UndoRequest,
};
use proptest::collection::vec;
use proptest::prelude::{prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;

use crate::fixture::{Fixture, RUNTIME, cases, ok};

const PATHS: &[&str] = &[
    "a", "run", "d", "d/b", "d/e", "d/e/c", "empty", "link", "link/b", "alias", "n", "n/m", "a/x",
];
const TOOLS: u8 = 9;

fn varied_root() -> Fixture {
    let root = Fixture::new(&[
        ("a", "x\r\ny\r\n"),
        ("run", "x\n"),
        ("d/b", "x"),
        ("d/e/c", "x\n"),
    ]);
    root.chmod("run", 0o750);
    fs::create_dir(root.path("empty")).unwrap();
    root.chmod("d/e", 0o700);
    std::os::unix::fs::symlink("d", root.path("link")).unwrap();
    std::os::unix::fs::symlink("run", root.path("alias")).unwrap();
    root
}

/// Tries a write, and says whether it made a change.
async fn write(
    root: &Fixture,
    tool: u8,
    path: String,
    other: String,
) -> Result<bool, tonic::Status> {
    let mut files = root.files();
    let content = "x\n".to_owned();
    let change = match tool {
        0 => {
            files
                .create(CreateRequest {
                    path,
                    content,
                    force: false,
                })
                .await?
                .into_inner()
                .change
        }
        1 => {
            let lines = Some(LineRange {
                start: 0,
                end: Some(0),
            });
            files
                .edit(EditRequest {
                    path,
                    content,
                    lines,
                    ..Default::default()
                })
                .await?
                .into_inner()
                .change
        }
        2 => {
            let request = SubstituteRequest {
                pattern: "x".into(),
                replacement: other,
                pathspec: path,
                ..Default::default()
            };
            files.substitute(request).await?.into_inner().change
        }
        3 => {
            files
                .remove(RemoveRequest {
                    path,
                    ..Default::default()
                })
                .await?
                .into_inner()
                .change
        }
        4 => {
            files
                .r#move(MoveRequest {
                    source: path,
                    destination: other,
                })
                .await?
                .into_inner()
                .change
        }
        _ => {
            let patch = match tool {
                5 => format!(
                    "diff --git a/{path} b/{other}\nrename from {path}\nrename to {other}\n"
                ),
                6 => format!("diff --git a/{path} b/{path}\nold mode 100644\nnew mode 100755\n"),
                7 => format!(
                    "--- {path}\n+++ /dev/null\n@@\n-x\n--- /dev/null\n+++ {other}\n@@\n+x\n"
                ),
                _ => format!(
                    "diff --git a/{path} b/{other}\nrename from {path}\nrename to \
                     {other}\n@@\n-x\n+z\n"
                ),
            };
            files
                .patch(PatchRequest {
                    patch,
                    dry_run: false,
                    force: false,
                })
                .await?
                .into_inner()
                .change
        }
    };
    Ok(change.is_some())
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn each_undo_restores_the_tree_from_before_its_write(writes in vec((0..TOOLS, select(PATHS), select(PATHS)), 1..20)) {
        let root = varied_root();
        let mut earlier = Vec::new();
        for (tool, path, other) in writes {
            let before = root.tree();
            if RUNTIME.block_on(write(&root, tool, path.into(), other.into())).unwrap_or(false) {
                earlier.push(before);
            } else {
                prop_assert_eq!(root.tree(), before);
            }
        }
        while let Some(before) = earlier.pop() {
            ok(root.files().undo(UndoRequest::default()));
            prop_assert_eq!(root.tree(), before);
        }
        prop_assert!(RUNTIME.block_on(root.files().undo(UndoRequest::default())).is_err());
    }
}

#[test]
fn the_history_lists_changes_and_previews_their_reversal() {
    let root = varied_root();
    for (tool, path, other) in [(0, "n", ""), (4, "a", "moved"), (3, "d/b", "")] {
        assert!(
            RUNTIME
                .block_on(write(&root, tool, path.into(), other.into()))
                .unwrap()
        );
    }
    let changes = ok(root.files().list_changes(ListChangesRequest::default())).changes;
    let summary: Vec<_> = changes
        .iter()
        .map(|change| {
            (
                change.number,
                &*change.tool,
                change.changed.clone().unwrap().paths.len(),
            )
        })
        .collect();
    assert_eq!(summary, [(3, "rm", 1), (2, "mv", 2), (1, "create", 1)]);

    let before = root.tree();
    let preview = |change| {
        ok(root.files().undo(UndoRequest {
            change: Some(change),
            dry_run: true,
        }))
        .preview
        .unwrap()
        .text
    };
    assert_eq!(
        preview(1),
        "diff --git a/n b/n\ndeleted file mode 100644\n--- a/n\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    );
    assert_eq!(
        preview(2),
        "diff --git a/moved b/a\nrename from moved\nrename to a\n"
    );
    assert_eq!(root.tree(), before);
}

#[test]
fn a_preview_shows_modes() {
    for (tool, path, wanted) in [
        (
            6,
            "a",
            "diff --git a/a b/a\nold mode 100755\nnew mode 100644\n",
        ),
        (
            3,
            "run",
            "diff --git a/run b/run\nnew file mode 100755\n--- /dev/null\n+++ b/run\n@@ -0,0 +1 \
             @@\n+x\n",
        ),
        (1, "run", "--- run\n+++ run\n@@ -1,2 +1 @@\n x\n-x\n"),
    ] {
        let root = varied_root();
        assert!(
            RUNTIME
                .block_on(write(&root, tool, path.into(), String::new()))
                .unwrap()
        );
        assert_eq!(
            ok(root.files().undo(UndoRequest {
                change: None,
                dry_run: true
            }))
            .preview
            .unwrap()
            .text,
            wanted
        );
    }
}
