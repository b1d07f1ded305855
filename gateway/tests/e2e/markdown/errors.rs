use serde_json::json;

use super::documents;

#[test]
fn each_error_has_its_code_and_a_way_out() {
    let setup = documents()
        .file("a.txt", "")
        .file("bin.md", b"\0")
        .file("bad.md", "---\na: b: c\n---\n# H\n");
    let setup = setup
        .file("big.md", "x".repeat(2049))
        .file(".git/x.md", "")
        .env("MARKDOWN_MAX_FILE_SIZE_KB", "2");
    setup.each(|devkit| {
        let upsert = |heading: &str, content: &str| json!({"file": "log.md", "heading": heading, "content": content});
        for (tool, arguments, code, advice) in [
            ("md_get_outline", json!({"file": "no.md"}), "FILE_NOT_FOUND", "list its folder"),
            ("md_get_outline", json!({"file": "a.txt"}), "INVALID_INPUT", ".md or .mdx"),
            ("md_get_outline", json!({"file": "big.md"}), "INVALID_INPUT", "MARKDOWN_MAX_FILE_SIZE_KB"),
            ("md_get_outline", json!({"file": "bin.md"}), "PARSE_ERROR", "binary"),
            ("md_get_outline", json!({"file": "log.md", "max_depth": 0}), "INVALID_INPUT", "from 1 to 6"),
            (
                "md_get_lines",
                json!({"file": "log.md", "start_line": 0, "end_line": 1}),
                "INVALID_LINE_RANGE",
                "1 to 13",
            ),
            ("md_get_lines", json!({"file": "log.md", "start_line": 3, "end_line": 2}), "INVALID_LINE_RANGE", "after"),
            (
                "md_insert_at_line",
                json!({"file": "log.md", "line": 15, "content": ""}),
                "INVALID_LINE_RANGE",
                "1 to 14",
            ),
            ("md_search", json!({"file": "log.md", "query": "(", "is_regex": true}), "INVALID_INPUT", "regex"),
            ("md_get_frontmatter", json!({"file": "bad.md"}), "PARSE_ERROR", "line 2"),
            ("md_upsert_section", upsert("2.0", "x"), "SECTION_NOT_FOUND", "heading_level"),
            ("md_upsert_section", upsert("#none", "x"), "SECTION_NOT_FOUND", "nearest"),
            ("md_upsert_section", upsert("#fixed", "```"), "INVALID_INPUT", "unclosed code fence"),
            ("md_upsert_section", upsert("#fixed", &"x".repeat(2048)), "INVALID_INPUT", "would have"),
            ("md_insert_at_line", json!({"file": ".git/x.md", "line": 1, "content": ""}), "READ_ONLY", "--allow-write"),
            (
                "md_delete_section",
                json!({"file": "log.md", "heading": "Log", "dryRun": true}),
                "INVALID_INPUT",
                "dry_run",
            ),
        ] {
            let envelope = devkit.refuses(tool, arguments).json();
            assert!(
                envelope["error_code"] == code && envelope["error"].as_str().unwrap().contains(advice),
                "{envelope}"
            );
        }
        devkit.call("md_upsert_section", json!({"file": "bad.md", "heading": "H", "content": "works"}));
    });
}

#[test]
fn an_ambiguous_heading_lists_its_matches() {
    documents().each(|devkit| {
        let wanted = json!({
            "file": "log.md",
            "operation": "delete_section",
            "metadata": {"alternatives": [
                {"text": "Fixed", "anchor": "fixed", "line": 5},
                {"text": "Fixed", "anchor": "fixed-1", "line": 11},
            ]},
            "error": r##""Fixed" matches 2 headings; use "#fixed" (line 5) or "#fixed-1" (line 11)"##,
            "error_code": "AMBIGUOUS_HEADING",
        });
        assert_eq!(devkit.refuses("md_delete_section", json!({"file": "log.md", "heading": "Fixed"})).json(), wanted);
    });
}
