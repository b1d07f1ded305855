//! The documents of a directory or a glob, and an account of those that were left out.

use std::ops::ControlFlow;

use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Kind, Scope, VisiblePath, in_order};

use crate::budget::{Budget, cost, start_within};
use crate::error::Error;
use crate::library::Call;

const MAX_SKIPPED: usize = 20;
const MAX_CAUSE_BYTES: usize = 200;
/// The field names and notes that go with a list of skipped files.
const SKIPPED_BYTES: usize = 80;

impl Call<'_> {
    /// What `file` stands for, unless that is one document.
    pub(crate) fn collection(self, file: &str) -> Result<Option<Scope>, Error> {
        let is_many = match self.workspace.resolve(file).map(|path| (path.kind(), path)) {
            // An empty argument is more likely a slip than a wish to change every file.
            Ok((Some(kind), _)) => kind == Kind::Directory && !file.is_empty(),
            // What is missing and not named like a document was meant to be a directory.
            Ok((None, path)) if !self.is_document(&path) => true,
            _ => file.contains(['*', '?', '[', '{']),
        };
        is_many.then(|| self.scope(file)).transpose()
    }

    /// The entries of a pathspec whose literal start exists.
    pub(crate) fn scope(self, pathspec: &str) -> Result<Scope, Error> {
        let scope = self.workspace.pathspec(pathspec)?;
        if scope.has_start() { Ok(scope) } else { Err(devkit_workspace::Error::NotFound(pathspec.to_owned()).into()) }
    }

    /// Does `work` on each document in parallel, and hands the outcomes to `take` in path order until it breaks.
    /// A document whose work fails is noted and passed over.
    pub(crate) fn each_document<T: Send>(
        self,
        scope: Scope,
        offset: usize,
        work: impl Fn(&VisiblePath) -> Result<T, Error> + Sync,
        mut take: impl FnMut(VisiblePath, T) -> ControlFlow<()>,
    ) -> Result<Visit, Error> {
        let (mut walk, mut visit) = (self.workspace.walk(scope, false), Visit::default());
        let documents = walk.by_ref().filter(|path| path.kind() == Some(Kind::File) && self.is_document(path));
        let flow = in_order(
            &mut documents.skip(offset),
            |path| (work(&path), path),
            |(outcome, path)| {
                match outcome {
                    Ok(value) => take(path, value)?,
                    Err(error) => visit.skip(&path, &error),
                }
                visit.done += 1;
                ControlFlow::Continue(())
            },
        );
        self.workspace.check_cancelled()?;
        walk.unreadable().iter().for_each(|folder| visit.skip(folder, &format!("{folder} cannot be listed")));
        visit.is_cut = flow.is_break();
        visit.coverage.no_documents = visit.done + offset == 0 && !visit.is_cut;
        visit.coverage.skipped_ignored = walk.skipped_ignored();
        Ok(visit)
    }
}

/// How a pass over many documents went.
#[derive(Default)]
pub(crate) struct Visit {
    /// How many documents were taken or skipped.
    pub(crate) done: usize,
    pub(crate) is_cut: bool,
    coverage: pb::Coverage,
}

impl Visit {
    pub(crate) fn new(skipped_ignored: bool) -> Self {
        Self { coverage: pb::Coverage { skipped_ignored, ..Default::default() }, ..Self::default() }
    }

    pub(crate) fn skip(&mut self, path: &impl ToString, cause: &impl ToString) {
        let coverage = &mut self.coverage;
        if coverage.skipped.is_empty() {
            coverage.first_cause = cause.to_string();
        }
        if coverage.skipped.len() < MAX_SKIPPED {
            coverage.skipped.push(path.to_string());
        } else {
            coverage.skipped_omitted += 1;
        }
    }

    /// The account, within the share of a budget that [`Visit::reserve`] gives.
    pub(crate) fn report(self, mut share: Budget) -> pb::Coverage {
        let mut coverage = self.coverage;
        let listed = coverage.skipped.iter().take_while(|path| share.take(cost(path) + 3)).count();
        coverage.skipped_omitted += coverage.skipped.drain(listed..).fold(0, |count, _| count + 1);
        let room = share.left().saturating_sub(SKIPPED_BYTES).min(MAX_CAUSE_BYTES);
        coverage.first_cause = start_within(&coverage.first_cause, room).to_owned();
        coverage
    }

    /// Sets aside room for the account, which is known only once the results have been collected.
    pub(crate) fn reserve(budget: &mut Budget) -> Budget {
        budget.split_off((budget.left() / 8).min(2000))
    }
}
