//! What is remembered of the symlinks with secret or protected names. `path/linked.rs` fills it in.

use std::sync::{Arc, Mutex, OnceLock};

use crate::disk::Metadata;
use crate::relative::RelPath;

/// The symlinks among the root's entries, kept for as long as that folder is unchanged.
#[derive(Debug, Default)]
pub(crate) struct RootLinks(pub(crate) Mutex<Option<(Metadata, Arc<[RelPath]>)>>);

/// Where those places lead, worked out at most once for a request.
#[derive(Debug, Default)]
pub(crate) struct LinkTargets {
    pub(crate) secret: OnceLock<Targets>,
    pub(crate) protected: OnceLock<Targets>,
}

#[derive(Debug, Default)]
pub(crate) struct Targets {
    pub(crate) ends: Vec<RelPath>,
    /// The further links on the way. Without them, an end would lose its status.
    pub(crate) links: Vec<RelPath>,
}
