use serde_json::json;

use super::{GUIDE, LOG, documents, version};

#[test]
fn an_outline_is_full_or_compact() {
    documents().each(|devkit| {
        let reply = devkit.call("md_get_outline", json!({"file": "/guide.md", "section": "Setup", "max_depth": "2"}));
        let headings = json!([{"level": 2, "text": "Setup", "anchor": "setup", "line": 5, "end_line": 12}]);
        let metadata = json!({"total_lines": 15, "heading_count": 1, "headings": headings, "version": version(GUIDE)});
        assert_eq!(reply.json(), json!({"file": "/guide.md", "operation": "get_outline", "metadata": metadata}));

        let reply = devkit.call("md_get_outline", json!({"file": "log.md", "compact": true}));
        let lines = "1-13 # Log\n3-8 ## 2.0 - May\n5-8 ### Fixed #fixed\n9-13 ## 1.0 - Jan\n11-13 ### Fixed #fixed-1";
        assert_eq!(reply.json()["content"], lines);
        assert_eq!(reply.metadata(), json!({"total_lines": 13, "heading_count": 5, "version": version(LOG)}));
    });
}

#[test]
fn a_section_or_some_lines_are_read() {
    documents().each(|devkit| {
        let arguments = json!({"file": "guide.md", "heading": "guide > setup", "include_children": false});
        let wanted = json!({
            "file": "guide.md", "operation": "get_section", "start_line": 5, "end_line": 8,
            "content": "## Setup\n\nsteps\n",
            "metadata": {"heading_level": 2, "heading_text": "Setup", "child_sections": ["Linux"], "version": version(GUIDE)},
        });
        assert_eq!(devkit.call("md_get_section", arguments).json(), wanted);
        let arguments = json!({"file": "log.md", "heading": "1.0 > Fixed", "include_heading": false});
        assert_eq!(devkit.call("md_get_section", arguments).json()["content"], "\n- a");

        let reply = devkit.call("md_get_lines", json!({"file": "guide.md", "start_line": 3, "end_line": 5}));
        assert_eq!(reply.json()["content"], "intro\n\n## Setup");
        assert_eq!(reply.metadata(), json!({"total_lines": 15, "lines_returned": 3, "version": version(GUIDE)}));
    });
}

#[test]
fn a_search_counts_every_line_and_names_the_sections() {
    documents().file("f.md", "hit hit\n# A\nHIT\n## B\nhit\n").each(|devkit| {
        let arguments = json!({"file": "f.md", "query": "h(?=it)", "is_regex": true, "context_lines": 1, "max_results": 2});
        let metadata = devkit.call("md_search", arguments).metadata();
        let results = json!([
            {"line": 1, "content": "hit hit", "context_before": [], "context_after": ["# A"], "section_heading": "(no section)"},
            {"line": 3, "content": "HIT", "context_before": ["# A"], "context_after": ["## B"], "section_heading": "A", "anchor": "a"},
        ]);
        assert_eq!((&metadata["total_matches"], &metadata["results"]), (&json!(3), &results));
        let arguments = json!({"file": "f.md", "query": "hit", "section": "A", "case_sensitive": true});
        assert_eq!(devkit.call("md_search", arguments).metadata()["total_matches"], 1);
    });
}

#[test]
fn front_matter_is_read_whole_or_by_key() {
    let yaml = "---\nd: 2024-01-02\nt: [a]\n...\n";
    let toml = "+++\nn = 1\n+++\n";
    documents().file("y.md", yaml).file("t.md", toml).each(|devkit| {
        let reply = devkit.call("md_get_frontmatter", json!({"file": "y.md"}));
        assert_eq!(reply.json()["content"], "d: 2024-01-02\nt: [a]");
        assert_eq!(
            reply.metadata(),
            json!({"format": "yaml", "parsed": {"d": "2024-01-02", "t": ["a"]}, "version": version(yaml)})
        );
        let metadata = json!({"format": "toml", "parsed": {"n": 1}, "version": version(toml)});
        assert_eq!(
            devkit.call("md_get_frontmatter", json!({"file": "t.md", "keys": ["n", "other"]})).json(),
            json!({"file": "t.md", "operation": "get_frontmatter", "start_line": 1, "end_line": 3, "metadata": metadata})
        );
        assert_eq!(devkit.call("md_get_frontmatter", json!({"file": "log.md"})).metadata()["format"], "none");
    });
}

#[test]
fn documents_are_measured_and_listed_without_a_trace() {
    let source = "---\nk: é\n---\n# A\n### B\n";
    documents().file("d/a.md", source).file("d/s/b.MDX", b"\0").file("d/c.txt", "").each(|devkit| {
        std::fs::File::open(devkit.root.join("d/a.md")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let mut info = json!({
            "total_lines": 5, "word_count": 8, "char_count": 23, "section_count": 2, "max_heading_depth": 3,
            "has_frontmatter": true, "frontmatter_keys": ["k"], "last_modified": "1970-01-01T00:00:00.000Z",
            "size_bytes": 24, "top_level_sections": ["A"],
        });
        let files = json!([{"path": "/d/a.md", "relative_path": "d/a.md", "info": info}]);
        let listed = devkit.call("md_list_files", json!({"directory": "d"})).metadata();
        assert_eq!(listed, json!({"directory": "d", "total_files": 1, "files": files}));
        info["version"] = version(source).into();
        assert_eq!(devkit.call("md_file_info", json!({"file": "d/a.md"})).metadata(), info);

        let listed =
            devkit.call("md_list_files", json!({"directory": "/", "recursive": true, "pattern": "b.*"})).metadata();
        assert_eq!(listed["files"][0]["relative_path"], "d/s/b.MDX");
        assert!(listed["files"][0]["error"].as_str().unwrap().contains("binary"));
        assert!(!devkit.root.join(".nixdevkit").exists());
    });
}

#[test]
fn an_outside_edit_of_equal_size_and_time_is_seen() {
    documents().each(|devkit| {
        let file = std::fs::File::open(devkit.root.join("guide.md")).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        devkit.call(
            "md_get_section",
            json!({"file": "guide.md", "heading": "Use"}),
        );
        devkit.root.write("guide.md", GUIDE.replace("Use", "Try"));
        file.set_modified(modified).unwrap();
        devkit.call(
            "md_get_section",
            json!({"file": "guide.md", "heading": "Try"}),
        );
    });
}

#[test]
fn a_guessed_encoding_is_named() {
    documents()
        .file("old.md", b"# Gr\xFC\xDFe aus M\xFCnchen\n")
        .each(|devkit| {
            let metadata = devkit
                .call(
                    "md_get_section",
                    json!({"file": "old.md", "heading": "Grüße aus München"}),
                )
                .metadata();
            assert_eq!(metadata["encoding"], "windows-1252");
        });
}
