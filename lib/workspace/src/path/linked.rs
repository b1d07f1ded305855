//! Files that are secret or protected because a symlink with such a name leads to them.
//!
//! Finding every such link would take a walk, so only the places in the root where tools look for them are tried.

use std::sync::OnceLock;

use super::relative::RelPath;
use super::{VisiblePath, names};
use crate::error::Error;
use crate::root::Workspace;

const SECRET_PLACES: [&str; 2] = [".env", ".env.local"];
const PROTECTED_PLACES: [&str; 11] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".git/config",
    ".git/hooks",
    ".mcp.json",
    ".nixdevkit/config.ini",
    ".vscode/mcp.json",
    "markdown.config.json",
];

/// Where those places lead, worked out at most once for a request.
#[derive(Debug, Default)]
pub(crate) struct LinkTargets {
    secret: OnceLock<Vec<RelPath>>,
    protected: OnceLock<Vec<RelPath>>,
}

impl Workspace {
    /// Whether a file with this path is secret, by its name or by a link's.
    pub(crate) fn is_secret(&self, path: &RelPath) -> bool {
        let policy = &self.root.policy;
        let targets = self.link_targets.secret.get_or_init(|| {
            let places = SECRET_PLACES.into_iter().filter(|place| policy.is_secret(&RelPath::root().join(place)));
            self.targets_of(places).filter(|target| !names::is_template(target)).collect()
        });
        policy.is_secret(path) || (targets.contains(path) && !policy.allows_secret(path))
    }

    /// Whether a path is protected, by its name or by a link's.
    pub(crate) fn protects(&self, path: &RelPath) -> bool {
        let policy = &self.root.policy;
        let targets = self.link_targets.protected.get_or_init(|| {
            let places =
                PROTECTED_PLACES.into_iter().filter(|place| !policy.allows_write(&RelPath::root().join(place)));
            self.targets_of(places).collect()
        });
        let is_linked = || targets.iter().any(|target| path.below(target).is_some());
        policy.protects(path) || (is_linked() && !policy.allows_write(path))
    }

    /// Fails for a file whose content no tool may see.
    pub(crate) fn check_not_secret(&self, file: &VisiblePath) -> Result<(), Error> {
        let is_secret =
            self.is_secret(&file.path) || (file.has_secret_alias && !self.root.policy.allows_secret(&file.path));
        if is_secret { Err(Error::Secret(file.to_string())) } else { Ok(()) }
    }

    /// Whether writes to a path are refused.
    pub fn is_protected(&self, path: &VisiblePath) -> bool {
        path.protected || self.protects(&path.path)
    }

    /// Fails for a path that no tool may write.
    pub(crate) fn check_unprotected(&self, path: &VisiblePath) -> Result<(), Error> {
        if self.is_protected(path) { Err(Error::Protected(path.to_string())) } else { Ok(()) }
    }

    fn targets_of<'a>(&self, places: impl Iterator<Item = &'a str>) -> impl Iterator<Item = RelPath> {
        places.filter_map(|place| {
            let target = self.resolve_own(place).ok()?.path;
            (target.as_bytes() != place.as_bytes() && !target.is_root()).then_some(target)
        })
    }
}
