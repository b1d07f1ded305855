use serde_json::json;

use crate::harness::Setup;

fn small_replies() -> Setup {
    let sections: String = (0..200)
        .map(|n| format!("## \"Part\" {n}\n\n### Detail {n}\n\nsome \"text\"\n\n"))
        .collect();
    let keys: String = (0..200).map(|n| format!("key{n}: some text\n")).collect();
    let setup = Setup::default()
        .env("DEVKIT_MAX_OUTPUT_KB", "2")
        .file("line.md", format!("{}text", "é".repeat(9000)));
    (0..40)
        .fold(setup, |setup, n| {
            setup.file(&format!("many/{n:02}.md"), "# A\n")
        })
        .file("f.md", format!("---\n{keys}---\n# Top\n\n{sections}"))
}

#[test]
fn every_reply_fits_and_says_that_it_was_cut() {
    small_replies().each(|devkit| {
        for (tool, arguments) in [
            ("md_get_outline", json!({"file": "f.md"})),
            ("md_get_outline", json!({"file": "f.md", "compact": true})),
            ("md_get_section", json!({"file": "f.md", "heading": "Top"})),
            ("md_get_lines", json!({"file": "line.md", "start_line": 1, "end_line": 1})),
            ("md_get_frontmatter", json!({"file": "f.md"})),
            (
                "md_search",
                json!({"file": "f.md", "query": "text", "max_results": 999, "context_lines": 4_000_000_000_u32}),
            ),
            ("md_search", json!({"file": "line.md", "query": "text"})),
            ("md_file_info", json!({"file": "f.md"})),
            ("md_list_files", json!({"directory": "/", "recursive": true})),
            ("md_replace_text", json!({"file": "f.md", "find": "text", "replace": "\"", "dry_run": true})),
            ("md_delete_section", json!({"file": "f.md", "heading": "Top"})),
        ] {
            let reply = devkit.call(tool, arguments);
            assert!(
                reply.text.len() <= 2048 && reply.metadata()["note"].is_string(),
                "{} {}",
                reply.text.len(),
                reply.text
            );
        }
    });
}

#[test]
fn following_the_notes_gives_the_whole() {
    small_replies().each(|devkit| {
        let mut reply = devkit
            .call("md_get_section", json!({"file": "f.md", "heading": "Top"}))
            .json();
        let mut text = String::new();
        loop {
            text += &format!("{}\n", reply["content"].as_str().unwrap());
            let Some((_, note)) = reply["metadata"]["note"]
                .as_str()
                .and_then(|text| text.split_once("start_line="))
            else {
                break;
            };
            let (start, end) = note
                .split(';')
                .next()
                .unwrap()
                .split_once(" end_line=")
                .unwrap();
            reply = devkit
                .call(
                    "md_get_lines",
                    json!({"file": "f.md", "start_line": start, "end_line": end}),
                )
                .json();
        }
        assert_eq!(
            text,
            devkit.root.read("f.md").rsplit_once("---\n").unwrap().1
        );

        let mut offset = Some("0".to_owned());
        let mut paths = Vec::new();
        while let Some(next) = offset {
            let metadata = devkit
                .call(
                    "md_list_files",
                    json!({"directory": "many", "offset": next}),
                )
                .metadata();
            assert_eq!(metadata["total_files"], 40);
            paths.extend(
                metadata["files"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|file| file["relative_path"].clone()),
            );
            offset = metadata["note"]
                .as_str()
                .map(|note| note.rsplit_once('=').unwrap().1.to_owned());
        }
        assert_eq!(
            paths,
            (0..40)
                .map(|n| format!("many/{n:02}.md"))
                .collect::<Vec<_>>()
        );
    });
}

#[test]
fn a_section_that_was_cut_is_replaced_only_by_its_version() {
    small_replies().each(|devkit| {
        let mut arguments = json!({"file": "f.md", "heading": "Top", "content": "x"});
        assert!(
            devkit
                .refuses("md_upsert_section", arguments.clone())
                .text
                .contains("if_match")
        );
        arguments["if_match"] = devkit
            .call("md_file_info", json!({"file": "f.md"}))
            .metadata()["version"]
            .take();
        devkit.call("md_upsert_section", arguments);
        assert!(devkit.root.read("f.md").ends_with("# Top\n\nx\n\n"));
    });
}
