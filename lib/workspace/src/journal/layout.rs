//! The names in the journal's folder. `docs/journal.md` says what each holds.

use crate::relative::RelPath;

pub(crate) const OWN_FOLDER: &str = ".nixdevkit";
pub(crate) const STATE: &str = ".nixdevkit/state";
pub(super) const FORMAT: u32 = 1;

pub(super) const LEDGER: &str = "ledger";
pub(super) const PENDING: &str = "pending";
pub(super) const HISTORY: &str = "history";
pub(super) const KEPT: &str = "kept";
pub(super) const TRASH: &str = "trash";

pub(super) fn state(name: &str) -> RelPath {
    RelPath::root().join(STATE).join(name)
}
