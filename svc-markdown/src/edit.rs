//! What every write to one document does around its plan: the checks, the transaction and the report.

use std::sync::Arc;

use devkit_guards::{Manner, Write};
use devkit_markdown_core::Document;
use devkit_proto::markdown::v1 as pb;
use devkit_text::Splice;
use devkit_workspace::Mode;

use crate::budget::Budget;
use crate::diff;
use crate::error::Error;
use crate::library::{Call, Opened};

/// What a write is planned from.
pub(crate) struct Draft<'a> {
    call: Call<'a>,
    pub(crate) document: &'a Opened,
    /// What the plan leaves of it goes to the diffs.
    pub(crate) budget: Budget,
    /// The caller named the version that the document has, or used force.
    pub(crate) may_replace_unseen: bool,
}

impl Call<'_> {
    /// Applies the splices that `planner` gives. It runs again if the file changes meanwhile.
    pub(crate) fn edit<T>(
        self,
        tool: &'static str,
        target: Option<pb::Target>,
        planner: impl Fn(&mut Draft<'_>) -> Result<(T, Vec<Splice>), Error>,
    ) -> Result<(T, pb::Edit), Error> {
        let target = target.unwrap_or_default();
        let ((value, edit), change) = self.workspace.transact(tool, Mode::of(target.dry_run), |plan| {
            let document = self.open(&target.file)?;
            document.check_version(target.if_match.as_deref())?;
            let may_replace_unseen = target.if_match.is_some() || target.force;
            let mut draft =
                Draft { call: self, document: &document, budget: self.budget(&target.file), may_replace_unseen };
            let (value, splices) = planner(&mut draft)?;

            let new = self.revised(&document, &splices)?;
            let write = Write { old: &document, new: &new, splices: &splices, manner: Manner::ByContent };
            self.workspace.guard(document.path(), write, target.force)?;
            let stamp = plan.rewrite(&document.origin, new.text.as_bytes().to_vec(), None)?;
            // After a dry run the caller needs the version that is on disk, to apply what it has seen.
            let version = if target.dry_run { document.origin.stamp() } else { stamp }.version();
            let edit = diff::report(&document.text, &splices, draft.budget, target.dry_run);
            Ok::<_, Error>((
                value,
                pb::Edit { revision: Some(pb::Revision { version, ..document.revision() }), ..edit },
            ))
        })?;
        Ok((value, pb::Edit { change, ..edit }))
    }
}

impl Draft<'_> {
    /// The document as it would be after some splices.
    pub(crate) fn preview(&self, splices: &[Splice]) -> Result<Arc<Document>, Error> {
        self.call.revised(self.document, splices)
    }
}

impl Opened {
    pub(crate) fn check_version(&self, wanted: Option<&str>) -> Result<(), Error> {
        let actual = self.origin.stamp().version();
        match wanted {
            Some(given) if !given.trim().eq_ignore_ascii_case(&actual) => {
                Err(Error::Stale { given: given.to_owned(), actual })
            }
            _ => Ok(()),
        }
    }
}
