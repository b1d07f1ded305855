//! Which steps of a change depend on each other.
//!
//! Whether a step was taken can be told from the tree, but only if no other step has the same
//! place. So the steps are taken in stages, in each of which all places differ, and the journal
//! notes which stage has been reached.

use std::collections::HashSet;
use std::ops::Range;

use crate::journal::Step;

/// The indices of the steps of each stage.
pub(super) fn stages(steps: &[Step]) -> Vec<Range<usize>> {
    let mut stages = Vec::new();
    let mut start = 0;
    let mut touched = HashSet::new();
    let mut above_touched = HashSet::new();
    // Rewrites come first, and none has another's place.
    if steps.iter().all(|step| matches!(step, Step::Replace(_))) {
        return std::iter::once(0..steps.len()).collect();
    }
    for (index, step) in steps.iter().enumerate() {
        let is_dependent = step.paths().any(|path| {
            above_touched.contains(path) || path.lineage().any(|place| touched.contains(&place))
        });
        if is_dependent {
            stages.push(start..index);
            start = index;
            touched.clear();
            above_touched.clear();
        }
        // A folder is removed again only if it is empty, so what is made in it need not wait.
        if !matches!(step, Step::MakeFolder { .. }) {
            touched.extend(step.paths().cloned());
            above_touched.extend(step.paths().flat_map(|path| path.parent().lineage()));
        }
    }
    stages.push(start..steps.len());
    stages
}
