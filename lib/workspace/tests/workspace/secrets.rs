//! Secret files, and the settings from which clients start programs.

use std::ops::ControlFlow;

use devkit_workspace::{Difference, Error, Selection};

use crate::sandbox::{Sandbox, Tools, assert_refused};

#[test]
fn a_secret_file_is_neither_read_nor_changed_nor_moved_nor_removed() {
    let secrets = [
        ".env",
        "a/.ENV.local",
        "a/.env.example.bak",
        ".netrc",
        ".pypirc",
        ".git-credentials",
        "a/b.pem",
        "b.Key",
        "c.p12",
        "id_rsa",
        "id_ed25519.bak",
        "id_deploy",
        ".env~",
        "bare.git/config",
        ".ssh/config",
        "a/.aws/sso/cache.json",
    ];
    let sandbox = Sandbox::with(&secrets);
    let workspace = sandbox.enter();
    for path in secrets {
        assert_refused!(workspace.cat(path), Error::Secret(_), path);
        for outcome in [
            workspace.append(&[path], "+"),
            workspace.mv(path, "plain"),
            workspace.rm(path),
        ] {
            assert_refused!(outcome, Error::Secret(_), path);
        }
    }
}

#[test]
fn every_config_of_a_repository_is_secret() {
    let configs = [
        ".git/config",
        "a/.git/config",
        ".git/modules/b/config",
        ".git/worktrees/c/config.worktree",
    ];
    let sandbox = Sandbox::with(&configs);
    configs
        .into_iter()
        .for_each(|path| assert_refused!(sandbox.enter().cat(path), Error::Secret(_), path));
}

#[test]
fn names_that_only_resemble_a_secrets_are_free() {
    let free = [
        ".env.example",
        ".env.production.sample",
        "a/.env/bin/activate",
        ".envoy",
        "id_rsa.pub",
        "id_rsa_parser.py",
        "monkey",
        "config",
        ".git/refs/heads/config",
    ];
    let sandbox = Sandbox::with(&free);
    free.into_iter()
        .for_each(|path| assert_eq!(sandbox.enter().cat(path).unwrap().trim(), path));
}

#[test]
fn a_link_is_no_way_round_in_either_direction() {
    let sandbox = Sandbox::with(&["a/.env", "production", "b/", "other", "keys/deploy"]);
    sandbox.link("alias", "a/.env");
    sandbox.link(".env", "production");
    sandbox.link("b/.env", "../other");
    sandbox.link(".ssh", "keys");
    for path in ["alias", ".env", "production", "b/.env", ".ssh/deploy"] {
        assert_refused!(sandbox.enter().cat(path), Error::Secret(_), path);
    }
}

#[test]
fn a_folder_does_not_take_its_secrets_with_it() {
    let sandbox = Sandbox::with(&["d/.env", "d/e/f"]);
    assert_refused!(sandbox.enter().mv("d", "new"), Error::Secret(_));
    sandbox.enter().rm("d").unwrap();
    assert_eq!(sandbox.paths(), ["d", "d/.env"]);
    assert_refused!(sandbox.enter().rm("d"), Error::Secret(_));
}

#[test]
fn allow_secrets_lifts_only_what_it_names() {
    let mut sandbox = Sandbox::with(&[".env", "api/.env", "certs/a/b.pem"]);
    sandbox.settings.allow_secrets = vec!["api/*, certs".into()];
    sandbox
        .enter()
        .append(&["api/.env", "certs/a/b.pem"], "+")
        .unwrap();
    assert_refused!(sandbox.enter().cat(".env"), Error::Secret(_));
}

#[test]
fn the_history_shows_no_secret_and_reverts_no_change_to_one() {
    let mut sandbox = Sandbox::with(&["edited.key", "removed.key"]);
    sandbox.settings.allow_secrets = vec!["**".into()];
    let edit = sandbox.enter().append(&["edited.key"], "+").unwrap();
    let removal = sandbox.enter().rm("removed.key").unwrap();
    sandbox.settings.allow_secrets.clear();
    let workspace = sandbox.enter();
    let creation = workspace.create("new.key", "x").unwrap();

    let mut shown = Vec::new();
    let mut preview = |number| {
        let mut show = |difference| {
            shown.push(format!("{difference:?}"));
            ControlFlow::Continue(())
        };
        workspace.undo(Selection::Change(number), None, Some(&mut show))
    };
    assert_refused!(preview(edit), Error::Secret(_));
    preview(removal).unwrap();
    preview(creation).unwrap();
    let mut since = Vec::new();
    let mut show = |difference| {
        since.push(difference);
        ControlFlow::Continue(())
    };
    workspace.changes_since(edit, None, &mut show).unwrap();
    assert!(matches!(
        since[..],
        [
            Difference::Opaque { .. },
            Difference::Opaque { .. },
            Difference::Opaque { .. }
        ]
    ));
    let wanted = [
        r#"Opaque { now: None, then: Some("removed.key") }"#,
        r#"Opaque { now: Some("new.key"), then: None }"#,
    ];
    assert_eq!(shown, wanted);
}

#[test]
fn a_clients_settings_cannot_be_made_or_changed() {
    let mut sandbox = Sandbox::with(&["staged/settings.json", "shared.json", "deps.lock"]);
    sandbox.settings.protect = vec!["*.lock".into()];
    sandbox.link(".mcp.json", "shared.json");
    sandbox.link("link", "staged");
    let workspace = sandbox.enter();
    for path in [
        ".claude/settings.local.json",
        "a/.Codex/config.toml",
        ".cursor/mcp.json",
        ".gemini/settings.json",
        ".vscode/mcp.json",
    ] {
        assert_refused!(workspace.create(path, "{}"), Error::Protected(_), path);
    }
    for path in [".mcp.json", "shared.json", "deps.lock"] {
        assert_refused!(workspace.append(&[path], "+"), Error::Protected(_), path);
    }
    for path in ["staged", "link"] {
        assert_refused!(workspace.mv(path, ".claude"), Error::Protected(_), path);
    }
    workspace
        .create(".claude/commands/settings.json", "")
        .unwrap();
    workspace.create(".vscode/settings.json", "").unwrap();
}

#[test]
fn what_the_roots_own_links_lead_to_is_secret_under_its_own_name() {
    let sandbox = Sandbox::with(&[
        "dot/netrc",
        "dot/ssh/deploy",
        "dot/git",
        "venv/activate",
        ".git/",
    ]);
    for (link, target) in [
        (".netrc", "dot/netrc"),
        (".ssh", "dot/ssh"),
        (".git/config", "../dot/git"),
        (".env", "venv"),
    ] {
        sandbox.link(link, target);
    }
    for path in ["dot/netrc", "dot/ssh/deploy", "dot/git"] {
        assert_refused!(sandbox.enter().cat(path), Error::Secret(_), path);
    }
    sandbox.enter().cat("venv/activate").unwrap();
}

#[test]
fn a_link_on_the_way_to_a_secret_stays() {
    let sandbox = Sandbox::with(&["releases/1/vars"]);
    sandbox.link("current", "releases/1");
    sandbox.link(".env", "current/vars");
    assert_refused!(sandbox.enter().rm("current"), Error::Protected(_));
    assert_refused!(sandbox.enter().mv("current", "old"), Error::Protected(_));
}

#[test]
fn git_settings_are_secret_wherever_a_link_puts_them() {
    for (folder, link, target, settings) in [
        ("repository/", ".git", "repository", "repository/config"),
        (".git/", ".git/config", "../settings", "settings"),
    ] {
        let sandbox = Sandbox::with(&[folder, settings]);
        assert!(sandbox.enter().cat(settings).is_ok());
        sandbox.link(link, target);
        assert_refused!(sandbox.enter().cat(settings), Error::Secret(_));
    }
}
