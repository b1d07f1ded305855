//! The input is a file, a NUL, and a text that serves both as a patch and as the file's next
//! version.

#![no_main]

#[allow(dead_code, reason = "what only the service reads")]
#[path = "../../svc-files/src/unified"]
mod patch {
    mod apply;
    mod hunk;
    mod locate;
    mod names;
    mod parse;

    use self::hunk::Role;
    use self::locate::{BOM, loose};

    /// Whatever applies changes the lines that it names, and no others.
    pub(crate) fn check_any(source: &str, patch: &str) {
        let lines: Vec<_> = source.split_inclusive('\n').collect();
        for file in parse::parse(patch).unwrap_or_default() {
            let Ok(placed) = locate::locate(&lines, &file.hunks) else {
                continue;
            };
            assert_eq!(placed.len(), file.hunks.len());
            let mut wanted = Vec::new();
            let mut done = 0;
            for hunk in &placed {
                let side = |without| {
                    hunk.lines
                        .iter()
                        .filter(move |line| line.role != without)
                        .map(|line| line.text)
                };
                assert!(
                    side(Role::Added)
                        .map(loose)
                        .eq(lines[hunk.range.clone()].iter().map(|actual| loose(actual)))
                );
                wanted.extend(
                    lines[done..hunk.range.start]
                        .iter()
                        .map(|line| line.trim_end_matches('\n')),
                );
                wanted.extend(side(Role::Removed));
                done = hunk.range.end;
            }
            wanted.extend(lines[done..].iter().map(|line| line.trim_end_matches('\n')));
            let visible = |text: &str| {
                text.replace(['\r', BOM], "")
                    .trim_end_matches('\n')
                    .to_owned()
            };
            assert_eq!(
                visible(&apply::apply(source, &file.hunks).unwrap().text),
                visible(&wanted.join("\n"))
            );
        }
    }

    /// A true diff gives the new version, byte for byte.
    pub(crate) fn check_true(old: &str, new: &str, context: usize) {
        let [old_lines, new_lines] =
            [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let operations =
            similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new_lines);
        let mut diff = String::from("--- f\n+++ f\n");
        for group in similar::group_diff_ops(operations, context) {
            diff += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group));
            for change in group
                .iter()
                .flat_map(|op| op.iter_changes(&old_lines, &new_lines))
            {
                let marker = if change.value().ends_with('\n') {
                    ""
                } else {
                    "\n\\ No newline at end of file\n"
                };
                diff += &format!("{}{}{marker}", change.tag(), change.value());
            }
        }
        let files = parse::parse(&diff).unwrap_or_else(|error| panic!("{error}: {diff:?}"));
        assert_eq!(files.len(), 1, "{diff:?}");
        assert_eq!(
            apply::apply(old, &files[0].hunks)
                .map(|applied| applied.text)
                .as_deref(),
            Ok(new),
            "{diff:?}"
        );
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (file, other) = input.split_once('\0').unwrap_or(("", &input));
    patch::check_any(file, other);
    if file != other && !other.contains('\0') {
        patch::check_true(file, other, 1 + input.len() % 3);
    }
});
