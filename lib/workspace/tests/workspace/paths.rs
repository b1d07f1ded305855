//! Paths mean what was typed.

use devkit_workspace::Error;

use crate::sandbox::{Sandbox, Tools, assert_refused};

const COMPOSED: &str = "r\u{e9}sum\u{e9}";
const DECOMPOSED: &str = "re\u{301}sume\u{301}";

#[test]
fn a_missing_name_is_the_one_entry_in_its_other_unicode_form() {
    let stored = format!("{DECOMPOSED}/{COMPOSED}");
    let sandbox = Sandbox::with(&[&stored]);
    let typed = format!("{COMPOSED}/{DECOMPOSED}");
    assert_eq!(sandbox.enter().resolve(&typed).unwrap().to_string(), stored);
    assert_refused!(sandbox.enter().create(&typed, ""), Error::Exists(_));
    assert_refused!(
        sandbox.enter().cat(typed.to_uppercase()),
        Error::NotFound(_)
    );
}

#[test]
fn another_form_of_a_hidden_name_is_hidden() {
    let mut sandbox = Sandbox::with(&[DECOMPOSED]);
    sandbox.settings.ignore = Some(DECOMPOSED.into());
    assert_refused!(sandbox.enter().cat(COMPOSED), Error::Hidden(_));
}

#[test]
fn a_name_can_be_moved_to_its_other_form() {
    let sandbox = Sandbox::with(&[DECOMPOSED]);
    sandbox.enter().mv(DECOMPOSED, COMPOSED).unwrap();
    assert_eq!(sandbox.paths(), [COMPOSED]);
    sandbox.enter().revert(None).unwrap();
    assert_eq!(sandbox.paths(), [DECOMPOSED]);
}

#[test]
fn a_path_through_something_that_is_no_folder_is_missing() {
    let sandbox = Sandbox::with(&["src/f"]);
    for path in ["src/nope/..", "src/f/..", "nope/../src"] {
        assert_refused!(sandbox.enter().rm(path), Error::NotFound(_), path);
    }
    assert_eq!(sandbox.paths(), ["src", "src/f"]);
}

#[test]
fn a_path_of_the_host_is_not_made_inside_the_root() {
    let sandbox = Sandbox::with(&[]);
    for path in [
        "~/notes",
        "~",
        sandbox.root.with_file_name("other").to_str().unwrap(),
    ] {
        assert_refused!(sandbox.enter().create(path, ""), Error::HostPath(_), path);
    }
    assert_refused!(sandbox.enter().glob("~/**"), Error::HostPath(_));
    sandbox.enter().create("/new/folder/f", "").unwrap();
    sandbox.enter().create("./~/f", "").unwrap();
}

#[test]
fn an_alias_names_the_root() {
    let mut sandbox = Sandbox::with(&["src/f"]);
    sandbox.settings.root_aliases =
        vec!["/Users/me/project".into(), "~/project".into(), "src".into()];
    for path in ["/Users/me/project/src/f", "~/project/src/f", "src/f"] {
        assert_eq!(sandbox.enter().cat(path).unwrap(), "src/f\n");
    }
}
