use devkit_workspace::{Error, Scope, Workspace};

use crate::sandbox::{Sandbox, assert_refused};

fn walked(workspace: &Workspace, scope: Result<Scope, Error>, include_ignored: bool) -> String {
    workspace
        .walk(scope.unwrap(), include_ignored)
        .map(|path| path.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn globs_select_in_path_order() {
    let sandbox = Sandbox::with(&[
        ".dot",
        "a-b.md",
        "a.md",
        "a/b.md",
        "a/c/d.txt",
        "[id].md",
        "i.md",
        "{x}/y.md",
    ]);
    let workspace = sandbox.enter();
    let host = format!("{}/a/*.md", sandbox.root.display());
    for (glob, expected) in [
        (
            "**",
            ".dot [id].md a a/b.md a/c a/c/d.txt a-b.md a.md i.md {x} {x}/y.md",
        ),
        ("*.md", "[id].md a-b.md a.md i.md"),
        ("/**/b.md", "a/b.md"),
        ("./a/*", "a/b.md a/c"),
        ("?.md", "a.md i.md"),
        ("[ai].md", "a.md i.md"),
        ("[id].md", "[id].md"),
        ("{x}/*", "{x}/y.md"),
        ("a/**/*.{md,txt}", "a/b.md a/c/d.txt"),
        ("*/", "a {x}"),
        ("a", "a"),
        ("missing/*", ""),
        (&host, "a/b.md"),
    ] {
        assert_eq!(
            walked(&workspace, workspace.glob(glob), false),
            expected,
            "{glob}"
        );
    }
    assert_eq!(
        walked(&workspace, workspace.pathspec("a"), false),
        "a/b.md a/c a/c/d.txt"
    );
}

#[test]
fn ignored_paths_are_skipped_unless_asked_for_and_hidden_ones_always() {
    let files = [
        ".git/HEAD",
        ".nixdevkit/x",
        "d/a.log",
        "d/keep.log",
        "out/a.log",
        "out/b",
        "private/key",
    ];
    let mut sandbox = Sandbox::with(&files);
    sandbox.save(".gitignore", "\u{feff}*.log\r\n/out/\r\n");
    sandbox.save("d/.gitignore", "!keep.log");
    sandbox.save("../.gitignore", "*\n");
    sandbox.settings.ignore = Some("^private$".into());
    let workspace = sandbox.enter();
    for (glob, include_ignored, expected) in [
        ("**", false, ".gitignore d d/.gitignore d/keep.log"),
        (
            "*/*",
            true,
            ".git/HEAD d/.gitignore d/a.log d/keep.log out/a.log out/b",
        ),
        ("out/*", false, "out/a.log out/b"),
        (".git/*", false, ".git/HEAD"),
        ("d/a.log", false, "d/a.log"),
        ("private/*", true, ""),
        (".nixdevkit/**", true, ""),
    ] {
        assert_eq!(
            walked(&workspace, workspace.glob(glob), include_ignored),
            expected,
            "{glob}"
        );
    }
    let mut walk = workspace.walk(workspace.glob("**/a.log").unwrap(), false);
    assert_eq!((walk.next(), walk.skipped_ignored()), (None, true));
}

#[test]
fn links_are_followed_when_named_and_not_during_a_walk() {
    let sandbox = Sandbox::with(&["d/f", "../outside/secret"]);
    sandbox.link("d/circle", "..");
    sandbox.link("in", "d");
    sandbox.link("out", "../outside");
    let workspace = sandbox.enter();
    assert_eq!(
        walked(&workspace, workspace.glob("**"), true),
        "d d/circle d/f in out"
    );
    assert_eq!(walked(&workspace, workspace.glob("*/secret"), true), "");
    assert_eq!(walked(&workspace, workspace.glob("in/f*"), true), "d/f");
}

#[test]
fn bad_and_huge_globs_get_a_short_refusal() {
    let sandbox = Sandbox::with(&["a"]);
    let nested = "{".repeat(2000) + &"}".repeat(2000);
    let huge = [
        "*".repeat(8 << 20),
        "*/".repeat(1 << 20),
        "{a,b}".repeat(1 << 20),
        "a/".repeat(1 << 20) + "*",
        nested,
    ];
    for glob in ["[a", "{a", "[z-a]", "*/../a"]
        .into_iter()
        .chain(huge.iter().map(String::as_str))
    {
        let error = sandbox
            .enter()
            .glob(glob)
            .map(drop)
            .expect_err(&format!("{glob:.20}"));
        assert!(error.to_string().len() < 600, "{error:.600}");
        assert_refused!(
            Err::<(), _>(error),
            Error::BadGlob { .. } | Error::BadPath { .. }
        );
    }
}

#[test]
fn globs_that_would_make_a_naive_matcher_explode_still_work() {
    let name = "a".repeat(200);
    let sandbox = Sandbox::with(&[&name]);
    let workspace = sandbox.enter();
    assert_eq!(
        walked(&workspace, workspace.glob(&"{a,b}".repeat(200)), false),
        name
    );
    assert_eq!(
        walked(&workspace, workspace.glob(&("*a".repeat(100) + "b")), false),
        ""
    );
}

#[test]
fn a_tree_that_is_wider_and_deeper_than_any_read_ahead_comes_whole_and_in_order() {
    let sandbox = Sandbox::with(&[]);
    sandbox.save(".gitignore", "out\n");
    for top in 0..70 {
        sandbox.save(&format!("{top}/{}f", "d/".repeat(top % 12)), "");
        sandbox.save(&format!("{top}/e/out/f"), "");
        sandbox.save(&format!("{top}/own/.gitignore"), "!out\n");
        sandbox.save(&format!("{top}/own/x/out/f"), "");
    }
    (0..9000).for_each(|n| sandbox.save(&format!("1/e/{n}"), ""));
    let all = walkdir::WalkDir::new(&sandbox.root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let all = all.map(|entry| {
        entry
            .unwrap()
            .path()
            .strip_prefix(&sandbox.root)
            .unwrap()
            .display()
            .to_string()
    });
    let expected: Vec<_> = all.filter(|path| !path.contains("/e/out")).collect();
    let workspace = sandbox.enter();
    assert!(walked(&workspace, workspace.glob("**"), false) == expected.join(" "));
}
