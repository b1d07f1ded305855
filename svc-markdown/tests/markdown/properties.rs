//! Over generated documents in each line ending and encoding, a write changes no byte outside its
//! target.

use devkit_proto::markdown::v1 as pb;
use proptest::prelude::{Strategy, any, prop, proptest};
use proptest::sample::Index;

use crate::harness::{Library, seeded, target};

const BLOCKS: [&str; 12] = [
    "# Title",
    "## Part",
    "### Détail ###",
    "Under *lined*\n-----",
    "Le café est très chaud, déjà prêt à côté.  ",
    "- one\n- two\n\n  more",
    "| k |\n|---|\n| é |",
    "```\n# no heading\n\n```",
    "> ## quoted",
    "<div>\n# no heading\n</div>",
    "[name]: /target",
    "\tcode",
];

/// How a document is saved.
#[derive(Clone, Debug)]
struct Form {
    /// Taken in turn, line by line.
    endings: &'static [&'static str],
    encoding: &'static str,
    final_newline: bool,
}

#[derive(Clone, Debug)]
struct Saved {
    form: Form,
    /// Each with its ending.
    lines: Vec<String>,
}

impl Saved {
    fn encode(&self, text: &str) -> Vec<u8> {
        match self.form.encoding {
            "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            "latin-1" => text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
            _ => text.into(),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        self.start(self.lines.len(), true)
    }

    /// The bytes of the first lines. The last one's ending may have to go if it becomes the end of
    /// the file.
    fn start(&self, count: usize, whole: bool) -> Vec<u8> {
        let bom = if matches!(self.form.encoding, "utf-8" | "latin-1") {
            ""
        } else {
            "\u{feff}"
        };
        let text = self.lines[..count].concat();
        self.encode(
            &(bom.to_owned()
                + if whole {
                    &text
                } else {
                    text.trim_end_matches(['\r', '\n'])
                }),
        )
    }

    /// Checks that the lines before `first` and after `last`, which count from 1, are as they were.
    fn assert_kept(&self, library: &Library, first: u32, last: u32) {
        let now = std::fs::read(library.path("f.md")).unwrap();
        let start = self.start(first as usize - 1, self.form.final_newline);
        let end = self.encode(&self.lines[last as usize..].concat());
        assert!(
            now.starts_with(&start) && now[start.len()..].ends_with(&end),
            "{}",
            now.escape_ascii()
        );
    }
}

fn documents() -> impl Strategy<Value = Saved> {
    let endings = prop::sample::select(vec![
        &["\n"][..],
        &["\r\n"],
        &["\r"],
        &["\n", "\r\n", "\r\n"],
    ]);
    let encodings = prop::sample::select(vec![
        "utf-8",
        "utf-8 with BOM",
        "utf-16le",
        "utf-16be",
        "latin-1",
    ]);
    let blocks = prop::collection::vec((prop::sample::select(BLOCKS.to_vec()), 2..4_usize), 0..10);
    (endings, encodings, any::<(bool, bool)>(), blocks).prop_map(
        |(endings, encoding, (final_newline, has_front), blocks)| {
            let front = if has_front {
                "---\ntitle: x # why\nn: 1\n---\n"
            } else {
                ""
            };
            let body: String = blocks
                .iter()
                .map(|(block, breaks)| format!("{}{block}", "\n".repeat(*breaks)))
                .collect();
            let text = format!("{front}# First{body}");
            let mut lines: Vec<_> = text
                .split('\n')
                .zip(endings.iter().cycle())
                .map(|(line, end)| format!("{line}{end}"))
                .collect();
            if !final_newline {
                let last = lines.last_mut().unwrap();
                last.truncate(last.trim_end_matches(['\r', '\n']).len());
            }
            Saved {
                form: Form {
                    endings,
                    encoding,
                    final_newline,
                },
                lines,
            }
        },
    )
}

/// Saves a document, and picks one of its headings.
fn open(saved: &Saved, choice: Index) -> (Library, pb::Heading, String) {
    let library = Library::new();
    library.write("f.md", saved.bytes());
    let request = pb::GetOutlineRequest {
        file: "f.md".into(),
        ..Default::default()
    };
    let outline = library
        .rpc(async |client| client.get_outline(request).await)
        .unwrap();
    assert_eq!(
        outline.total_lines as usize,
        saved.lines.len(),
        "{:?}",
        saved.form.endings
    );
    let heading = choice.get(&outline.headings).clone();
    let address = format!("#{}", heading.anchor);
    (library, heading, address)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn replacing_a_section_with_itself_changes_nothing(saved in documents(), choice: Index, without_children: bool, without_heading: bool) {
        let (library, _, heading) = open(&saved, choice);
        let request = pb::GetSectionRequest { file: "f.md".into(), heading: heading.clone(), without_children, without_heading };
        let content = library.rpc(async |client| client.get_section(request).await).unwrap().excerpt.unwrap().content;
        let request = pb::UpsertSectionRequest { target: target("f.md"), heading, content, without_children, ..Default::default() };
        let edit = library.rpc(async |client| client.upsert_section(request).await).unwrap().edit.unwrap();
        assert_eq!((edit.change, edit.diffs), (None, Vec::new()));
        assert_eq!(std::fs::read(library.path("f.md")).unwrap(), saved.bytes());
    }

    #[test]
    fn a_write_changes_no_byte_outside_its_target(saved in documents(), choice: Index, tool in 0..7) {
        let (library, section, heading) = open(&saved, choice);
        let forced = Some(pb::Target { file: "f.md".into(), force: true, ..Default::default() });
        let target = forced;
        let content = "new\n\ntext".to_owned();
        let line = section.line;
        let end = section.end_line;
        let (edit, first, last) = library.rpc(async |client| Ok(tonic::Response::new(match tool {
            0 => {
                let request = pb::UpsertSectionRequest { target, heading, content, ..Default::default() };
                (client.upsert_section(request).await?.into_inner().edit, line + 1, end)
            }
            1 => {
                let request = pb::UpsertSectionRequest { target, heading: "New".into(), content, insert_after: Some(heading), ..Default::default() };
                (client.upsert_section(request).await?.into_inner().edit, line + 1, end)
            }
            2 => {
                let request = pb::AppendToSectionRequest { target, heading, content, without_children: false };
                (client.append_to_section(request).await?.into_inner().edit, line + 1, end)
            }
            3 => {
                let request = pb::DeleteSectionRequest { target, heading, without_children: false };
                (client.delete_section(request).await?.into_inner().edit, line, end)
            }
            4 => {
                let request = pb::InsertAtLineRequest { target, line: line.into(), content };
                (client.insert_at_line(request).await?.into_inner().edit, line, line - 1)
            }
            5 => {
                let pattern = Some(pb::Pattern { text: "[a-z]$|^#".into(), is_regex: true, case_sensitive: Some(true) });
                let request = pb::ReplaceTextRequest { target, pattern, replacement: "$&\n".into(), section: Some(heading), first_only: false };
                (client.replace_text(request).await?.into_inner().edit, line, end)
            }
            _ => {
                let updates = serde_json::Map::from_iter([("n".to_owned(), 2.into())]);
                let request = pb::SetFrontMatterRequest { target, updates: Some(updates.into()), ..Default::default() };
                let (first, last) = if saved.lines[0].starts_with("---") { (3, 3) } else { (1, 0) };
                (client.set_front_matter(request).await?.into_inner().edit, first, last)
            }
        }))).unwrap();
        assert!(edit.unwrap().change.is_some() || tool == 5);
        saved.assert_kept(&library, first, last);
    }
}
