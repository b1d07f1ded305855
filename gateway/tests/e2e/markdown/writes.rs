use serde_json::{Value, json};

use super::{GUIDE, documents, version};
use crate::harness::Setup;

/// Each write on the guide: its tool, its arguments, the text that it replaces with what, its diff
/// and its metadata.
fn writes() -> [(&'static str, Value, [&'static str; 2], Value, Value); 7] {
    let diff = |start: u32, end: u32, before: &str, after: &str| json!({"start_line": start, "end_line": end, "before": before, "after": after});
    [
        (
            "md_upsert_section",
            json!({"heading": "Setup", "content": "new"}),
            ["steps\n\n### Linux\n\napt", "new"],
            diff(7, 11, "steps\n\n### Linux\n\napt", "new"),
            json!({"action": "replaced", "heading": "Setup", "heading_level": 2, "child_sections_removed": ["Linux"]}),
        ),
        (
            "md_upsert_section",
            json!({"heading": "Mac", "content": "brew", "insert_after": "Linux"}),
            ["## Use", "### Mac\n\nbrew\n\n## Use"],
            diff(13, 16, "", "### Mac\n\nbrew\n"),
            json!({"action": "inserted", "heading": "Mac", "heading_level": 3, "child_sections_removed": []}),
        ),
        (
            "md_append_to_section",
            json!({"heading": "Use", "content": "\nagain\n"}),
            ["run it\n", "run it\n\nagain\n"],
            diff(16, 17, "", "\nagain"),
            json!({"heading": "Use", "appended_lines": 1}),
        ),
        (
            "md_insert_at_line",
            json!({"line": 3, "content": "x\n"}),
            ["intro", "x\nintro"],
            diff(3, 3, "", "x"),
            json!({}),
        ),
        (
            "md_replace_text",
            json!({"find": "APT", "replace": "$1", "case_sensitive": false, "scope_section": "Setup"}),
            ["apt", "$1"],
            diff(11, 11, "apt", "$1"),
            json!({"replacements_made": 1, "lines_affected": [11]}),
        ),
        (
            "md_set_frontmatter",
            json!({"updates": r#"{"k": 1}"#, "remove_keys": ["absent"]}),
            ["# Guide", "---\nk: 1\n---\n# Guide"],
            diff(1, 3, "", "---\nk: 1\n---"),
            json!({"keys_updated": [], "keys_added": ["k"], "keys_removed": []}),
        ),
        (
            "md_delete_section",
            json!({"heading": "Setup"}),
            ["## Setup\n\nsteps\n\n### Linux\n\napt\n\n", ""],
            diff(5, 12, "## Setup\n\nsteps\n\n### Linux\n\napt\n", ""),
            json!({"heading": "Setup", "lines_deleted": 8, "child_sections_deleted": ["Linux"]}),
        ),
    ]
}

#[test]
fn each_write_is_previewed_applied_and_undone() {
    documents().each(|devkit| {
        for (number, (tool, mut arguments, [old, new], diff, mut metadata)) in (1..).zip(writes()) {
            let envelope = |metadata: &Value| json!({"file": "guide.md", "operation": &tool[3..], "diff": diff, "metadata": metadata});
            (arguments["file"], arguments["dry_run"]) = ("guide.md".into(), true.into());
            metadata["version"] = version(GUIDE).into();
            assert_eq!(devkit.call(tool, arguments.clone()).json(), envelope(&metadata));
            assert_eq!(devkit.root.read("guide.md"), GUIDE);

            let result = GUIDE.replace(old, new);
            (arguments["dry_run"], arguments["if_match"]) = (Value::Null, version(GUIDE).into());
            (metadata["version"], metadata["change"]) = (version(&result).into(), number.into());
            assert_eq!(devkit.call(tool, arguments.clone()).json(), envelope(&metadata));
            assert_eq!(devkit.root.read("guide.md"), result);
            assert_eq!(devkit.refuses(tool, arguments).json()["error_code"], "CONFLICT");
            devkit.call("undo", json!({"change": number}));
        }
    });
}

#[test]
fn a_write_that_changes_nothing_has_no_diff_and_touches_nothing() {
    documents().each(|devkit| {
        let metadata =
            json!({"replacements_made": 0, "lines_affected": [], "version": version(GUIDE)});
        assert_eq!(
            devkit
                .call(
                    "md_replace_text",
                    json!({"file": "guide.md", "find": "absent", "replace": "x"})
                )
                .json(),
            json!({"file": "guide.md", "operation": "replace_text", "metadata": metadata})
        );
        assert!(!devkit.root.join(".nixdevkit").exists());
    });
}

#[test]
fn many_or_long_changes_are_summed_up() {
    documents().file("f.md", "old\nsame\n".repeat(14)).each(|devkit| {
        let long = "x".repeat(3000);
        let mut arguments =
            json!({"file": "f.md", "find": "old", "replace": long, "replace_all": false, "dry_run": true});
        assert_eq!(devkit.call("md_replace_text", arguments.clone()).json()["diff"]["after"], long);

        (arguments["replace_all"], arguments["dry_run"]) = (true.into(), false.into());
        let reply = devkit.call("md_replace_text", arguments);
        let metadata = reply.metadata();
        assert_eq!(reply.json()["diff"]["after"], format!("{0}\n…\n{0}", &long[..996]));
        assert_eq!(metadata["more_diffs"].as_array().unwrap().len(), 10);
        assert_eq!(
            (&metadata["diff_truncated"], &metadata["note"]),
            (&json!(true), &json!("3 more changes are not listed"))
        );
    });
}

#[test]
fn front_matter_across_files_lists_the_protected_ones_as_skipped() {
    Setup::default()
        .file(".git/notes/a.md", "# A\n")
        .each(|devkit| {
            let metadata = devkit
                .call(
                    "md_set_frontmatter",
                    json!({"file": ".git/notes", "updates": {"k": 1}}),
                )
                .metadata();
            assert_eq!(
                (&metadata["files"], &metadata["skipped"]),
                (&json!([]), &json!([".git/notes/a.md"]))
            );
            assert!(
                metadata["note"].as_str().unwrap().contains("--allow-write"),
                "{metadata}"
            );
            assert_eq!(devkit.root.read(".git/notes/a.md"), "# A\n");
        });
}
