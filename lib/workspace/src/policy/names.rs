//! The names that make a file secret or protected, at any depth and in any letter case.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::relative::RelPath;
use crate::settings::MARKDOWN_SETTINGS_FILE;

/// Each stands for all below it.
const PROTECTED: [&str; 3] = [".git", ".mcp.json", MARKDOWN_SETTINGS_FILE];
/// The other files from which clients start programs: the folder, and how the file's name starts
/// and ends.
const CLIENT_SETTINGS: [(&str, &str, &str); 5] = [
    (".claude", "settings", ".json"),
    (".codex", "config.toml", ""),
    (".cursor", "mcp.json", ""),
    (".gemini", "settings.json", ""),
    (".vscode", "mcp.json", ""),
];

const SECRET_FOLDERS: [&str; 2] = [".ssh", ".aws"];
const SECRET_FILES: [&str; 4] = [".env", ".netrc", ".pypirc", ".git-credentials"];
const SECRET_ENDINGS: [&str; 3] = [".pem", ".key", ".p12"];
/// A `.env.*` with one of these endings is made to be shared.
const TEMPLATE_ENDINGS: [&str; 4] = [".example", ".sample", ".template", ".dist"];
const KEY_COPY_ENDINGS: [&str; 5] = ["bak", "backup", "old", "orig", "ppk"];

pub(super) fn is_protected(path: &RelPath) -> bool {
    let mut folder = &b""[..];
    names(path).any(|name| {
        let is_setting = |&(client, start, end): &(&str, &str, &str)| {
            is_named(folder, client) && {
                let name = folded(name);
                if end.is_empty() {
                    name == start
                } else {
                    name.starts_with(start) && name.ends_with(end)
                }
            }
        };
        let found = PROTECTED.iter().any(|known| is_named(name, known))
            || CLIENT_SETTINGS.iter().any(is_setting);
        folder = name;
        found
    })
}

/// Whether a file with this path is secret. A folder never is: `.env` is a common name for Python's
/// environments.
pub(super) fn is_secret(path: &RelPath) -> bool {
    let name = folded(path.name().as_bytes());
    // An editor's backup holds the same.
    let name = name.trim_end_matches('~');
    SECRET_FILES.contains(&name)
        || SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.starts_with(".env.") && !is_template(path))
        || is_ssh_key(name)
        || (matches!(name, "config" | "config.worktree") && is_git_config(path))
        || names(path).any(|name| SECRET_FOLDERS.iter().any(|known| is_named(name, known)))
}

pub(crate) fn is_template(path: &RelPath) -> bool {
    let name = folded(path.name().as_bytes());
    TEMPLATE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `id_deploy` and `id_rsa.bak` are, but neither `id_rsa.pub` nor `id_generator.py`.
fn is_ssh_key(name: &str) -> bool {
    name.starts_with("id_")
        && name
            .rsplit_once('.')
            .is_none_or(|(_, ending)| KEY_COPY_ENDINGS.contains(&ending))
}

/// A repository's own, bare or not, or that of one of its submodules or worktrees.
fn is_git_config(path: &RelPath) -> bool {
    let below_git: Vec<_> = names(path)
        .skip_while(|name| !folded(name).ends_with(".git"))
        .skip(1)
        .collect();
    match below_git[..] {
        [] => false,
        [_] => true,
        [folder, ..] => is_named(folder, "modules") || is_named(folder, "worktrees"),
    }
}

pub(crate) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// Whether a client looks for its settings in a folder of this name.
pub(crate) fn is_client_folder(name: &OsStr) -> bool {
    CLIENT_SETTINGS
        .iter()
        .any(|(folder, ..)| is_named(name.as_bytes(), folder))
}

pub(super) fn is_named(name: &[u8], lower_case: &str) -> bool {
    name.eq_ignore_ascii_case(lower_case.as_bytes())
        || (name.len() > lower_case.len() && !name.is_ascii() && folded(name) == lower_case)
}

/// A file system that ignores case also takes the Kelvin sign for `k`, and the long `ſ` for `s`.
fn folded(name: &[u8]) -> Cow<'_, str> {
    let name = String::from_utf8_lossy(name);
    if name
        .bytes()
        .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    {
        return name;
    }
    name.replace('\u{212A}', "k")
        .replace('ſ', "s")
        .to_ascii_lowercase()
        .into()
}

fn names(path: &RelPath) -> impl Iterator<Item = &[u8]> {
    path.as_bytes().split(|&byte| byte == b'/')
}
