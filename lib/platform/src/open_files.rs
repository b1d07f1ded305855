//! How many files this process may have open.

use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The soft limits to try: what Linux usually allows, and then macOS's `OPEN_MAX`.
const WANTED: [u64; 2] = [65_536, 10_240];

static INHERITED: OnceLock<u64> = OnceLock::new();

/// The soft limit.
pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Sets the soft limit.
pub fn set_open_file_limit(limit: u64) -> std::io::Result<()> {
    Ok(setrlimit(
        Resource::Nofile,
        Rlimit {
            current: Some(limit),
            ..getrlimit(Resource::Nofile)
        },
    )?)
}

/// Raises the soft limit, as far as the hard one allows.
pub fn raise_open_file_limit() {
    let inherited = open_file_limit();
    let hard = getrlimit(Resource::Nofile).maximum.unwrap_or(u64::MAX);
    let mut limits = WANTED.into_iter().map(|wanted| wanted.min(hard));
    if limits.any(|limit| limit > inherited && set_open_file_limit(limit).is_ok()) {
        INHERITED.get_or_init(|| inherited);
    }
}

/// The soft limit that this process was started with, if it has been raised. A child must get that
/// one, since a program that uses `select` fails on higher descriptors.
pub fn inherited_open_file_limit() -> Option<u64> {
    INHERITED.get().copied()
}
