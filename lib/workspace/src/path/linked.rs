//! Files that are secret or protected because a symlink with such a name leads to them.
//!
//! Finding every such link would take a walk, so only the root's own entries and the places where
//! git and clients look are tried.

use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use super::visible::VisiblePath;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::link_targets::Targets;
use crate::policy::{is_git, is_template};
use crate::relative::RelPath;
use crate::workspace::Workspace;

const GIT_CONFIG: &str = ".git/config";
const PROTECTED_PLACES: [&str; 9] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    GIT_CONFIG,
    ".git/hooks",
    ".nixdevkit/config.ini",
    ".vscode/mcp.json",
];

impl Workspace {
    /// Whether a file with this path is secret, by its name or by a link's.
    pub(crate) fn is_secret(&self, path: &RelPath) -> bool {
        let policy = &self.root.policy;
        let is_linked = || {
            self.secret_targets()
                .ends
                .iter()
                .any(|end| path.below(end).is_some())
        };
        policy.is_secret(path) || (is_linked() && !is_template(path) && !policy.allows_secret(path))
    }

    /// Whether a path is protected, by its name or by a link's.
    pub(crate) fn protects(&self, path: &RelPath) -> bool {
        let policy = &self.root.policy;
        let targets = self.link_targets.protected.get_or_init(|| {
            let in_root = self
                .root_links()
                .iter()
                .filter(|link| policy.protects(link))
                .cloned()
                .collect::<Vec<_>>();
            let places = PROTECTED_PLACES
                .into_iter()
                .map(|place| RelPath::root().join(place));
            self.targets_of(
                places
                    .filter(|place| !policy.allows_write(place))
                    .chain(in_root),
            )
        });
        let is_linked = targets.ends.iter().any(|end| path.below(end).is_some())
            || targets.links.contains(path)
            || self.secret_targets().links.contains(path);
        policy.protects(path) || (is_linked && !policy.allows_write(path))
    }

    fn secret_targets(&self) -> &Targets {
        self.link_targets.secret.get_or_init(|| {
            let policy = &self.root.policy;
            let in_root = self.root_links();
            // Every read comes here, and few repositories have a link on the way to their settings.
            let is_git_linked = in_root.iter().any(|link| is_git(link.name()));
            let git_config = Some(RelPath::root().join(GIT_CONFIG)).filter(|place| {
                (is_git_linked || self.disk.is_symlink(place)) && policy.is_secret(place)
            });
            // A link named `.env` may lead to a Python environment, which is a folder and no
            // secret.
            let is_secret = |place: &RelPath| match self.resolve(place.as_path()) {
                Ok(folder) if folder.kind == Some(Kind::Directory) => folder.has_secret_alias,
                _ => true,
            };
            let in_root = in_root
                .iter()
                .filter(|link| policy.is_secret(link) && is_secret(link))
                .cloned();
            self.targets_of(in_root.chain(git_config))
        })
    }

    fn root_links(&self) -> Arc<[RelPath]> {
        let root = RelPath::root();
        let Ok(Some(now)) = self.disk.stat(&root) else {
            return Arc::default();
        };
        let known = || {
            self.root
                .links
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some((_, links)) = known()
            .as_ref()
            .filter(|(then, _)| then.is_same_state(&now))
        {
            return Arc::clone(links);
        }
        let is_settled = now.is_settled(SystemTime::now());
        let Ok(entries) = self.noting_failure(self.disk.list(&root).reading(&root)) else {
            return Arc::default();
        };
        let links: Arc<[_]> = entries
            .into_iter()
            .filter(|(_, kind)| *kind == Kind::Symlink)
            .map(|(name, _)| root.join(name))
            .collect();
        *known() = is_settled.then(|| (now, Arc::clone(&links)));
        links
    }

    /// Fails for a file whose content no tool may see.
    pub(crate) fn check_not_secret(&self, file: &VisiblePath) -> Result<(), Error> {
        let is_secret = self.is_secret(&file.path)
            || (file.has_secret_alias && !self.root.policy.allows_secret(&file.path));
        if is_secret {
            Err(Error::Secret(file.to_string()))
        } else {
            Ok(())
        }
    }

    /// Whether writes to a path are refused.
    pub fn is_protected(&self, path: &VisiblePath) -> bool {
        path.protected || self.protects(&path.path)
    }

    /// Whether the caller's grant lets it change a path. A transaction checks that by itself, so
    /// this is for what is to be left out rather than refused.
    pub fn is_granted(&self, path: &VisiblePath) -> bool {
        let grant = self.write_grant.as_ref();
        grant.is_none_or(|grant| grant.covers(&path.path))
    }

    /// Fails for a path that no tool may write.
    pub(crate) fn check_unprotected(&self, path: &VisiblePath) -> Result<(), Error> {
        if self.is_protected(path) {
            Err(Error::Protected(path.to_string()))
        } else {
            Ok(())
        }
    }

    fn targets_of(&self, places: impl Iterator<Item = RelPath>) -> Targets {
        let mut targets = Targets::default();
        for place in places {
            if let Some((end, links)) = self.trace_links(place.as_path())
                && !links.is_empty()
                && !end.is_root()
            {
                targets.ends.push(end);
                targets
                    .links
                    .extend(links.into_iter().filter(|link| *link != place));
            }
        }
        targets
    }
}
