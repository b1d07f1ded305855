//! Searching files in parallel, for a reply in path order.

mod excerpt;
mod lines;

use std::ops::ControlFlow;

use devkit_proto::files::v1::{Excerpt, FileMatches, GrepRequest, GrepResponse};
use devkit_service::Budget;
use devkit_workspace::{Kind, VisiblePath, Workspace, in_order};
use devkit_workspace_service::Call;

use super::omissions::Omissions;
use super::pattern::{self, Matcher};
use crate::error::Error;

const MAX_CONTEXT: u32 = 10_000;
/// A file that is searched ahead of its turn holds no more lines than this. It is searched again if
/// more are wanted.
const LINES_AHEAD: usize = 512;

pub(super) fn grep(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: GrepRequest,
) -> Result<GrepResponse, Error> {
    if request.context > MAX_CONTEXT {
        return Err(Error::Argument(
            "context may be 10000 at most; use read for more of a file",
        ));
    }
    let search = Search {
        workspace,
        matcher: Matcher::new(
            &pattern::translate(&request.pattern, request.literal)?,
            request.ignore_case,
        )?,
        context: if request.files_only {
            0
        } else {
            request.context as usize
        },
        files_only: request.files_only,
    };
    let scope = workspace.pathspec(&request.pathspec)?;
    let has_start = scope.has_start();
    let is_named = scope.itself().is_some();
    let mut walk = workspace.walk(scope, request.include_ignored);
    let start = Cursor {
        skip: request.offset,
        budget,
        taken: 0,
        is_full: false,
    };
    let mut cursor = start;
    let mut files = Vec::new();
    let mut omissions = Omissions::default();

    if let Some(path) = is_named.then(|| walk.next()).flatten() {
        files.extend(search.file(&path, &mut cursor, usize::MAX)?);
    }
    let flow = in_order(
        &mut walk.by_ref().filter(|path| path.kind() == Some(Kind::File)),
        |path| {
            let mut ahead = Cursor { skip: 0, ..start };
            (
                search.walked_file(&path, &mut ahead, LINES_AHEAD),
                ahead.is_full,
                path,
            )
        },
        |(found, is_partial, path)| {
            let taken = found.and_then(|found| match found {
                Some(_) if is_partial => search.walked_file(&path, &mut cursor, usize::MAX),
                found => Ok(found.and_then(|found| cursor.take(found))),
            });
            match taken
                .map(|file| files.extend(file))
                .or_else(|error| omissions.pass_over(error))
            {
                Ok(()) if !cursor.is_full => ControlFlow::Continue(()),
                outcome => ControlFlow::Break(outcome),
            }
        },
    );
    flow.break_value().transpose()?;
    workspace.check_cancelled()?;
    let next_offset = cursor.is_full.then(|| request.offset + cursor.taken as u64);
    Ok(GrepResponse {
        files,
        next_offset,
        omissions: Some(omissions.report(&walk, has_start)),
    })
}

struct Search<'a> {
    workspace: &'a Workspace,
    matcher: Matcher,
    context: usize,
    files_only: bool,
}

impl Search<'_> {
    /// Like [`Search::file`], but a binary file that does not match is no error.
    fn walked_file(
        &self,
        path: &VisiblePath,
        cursor: &mut Cursor,
        max_lines: usize,
    ) -> Result<Option<FileMatches>, Error> {
        self.file(path, cursor, max_lines).or_else(|error| {
            self.matcher
                .unless_unmatched_binary(self.workspace, path, error)
                .map(|()| None)
        })
    }

    /// Searches one file for as many lines as the cursor takes, up to `max_lines`. An error leaves
    /// the cursor as it is.
    fn file(
        &self,
        path: &VisiblePath,
        cursor: &mut Cursor,
        max_lines: usize,
    ) -> Result<Option<FileMatches>, Error> {
        let mut reader = self.workspace.stream_text(path)?;
        // Most files have no match, and their lines need not be counted.
        if reader
            .whole()
            .is_some_and(|text| !self.matcher.may_match(text))
        {
            return self
                .matcher
                .check_guess(self.workspace, path, reader.charset())
                .map(|()| None);
        }
        let mut moved = *cursor;
        let mut name = None;
        let mut lines = Vec::new();
        lines::search(
            self.workspace,
            path,
            &mut reader,
            &self.matcher,
            self.context,
            |line: Excerpt| {
                let name_len = name.get_or_insert_with(|| path.to_string()).len();
                moved.is_full |= lines.len() == max_lines;
                if !self.files_only && moved.admit(name_len + excerpt::payload(&line)) {
                    lines.push(line);
                }
                if self.files_only || moved.is_full {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        )?;
        if name.is_none() {
            self.matcher
                .check_guess(self.workspace, path, reader.charset())?;
        }
        *cursor = moved;
        let guessed_encoding = reader.charset().guessed().map(str::to_owned);
        let file = name.map(|path| FileMatches {
            path,
            lines,
            guessed_encoding,
        });
        Ok(file.filter(|file| {
            if self.files_only {
                cursor.admit(file.path.len())
            } else {
                !file.lines.is_empty()
            }
        }))
    }
}

/// How far a reply has come.
#[derive(Clone, Copy)]
struct Cursor {
    skip: u64,
    budget: Budget,
    taken: usize,
    is_full: bool,
}

impl Cursor {
    /// Whether the next line, of `len` bytes, belongs to the reply.
    fn admit(&mut self, len: usize) -> bool {
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        self.is_full = self.is_full || !self.budget.admit(len);
        self.taken += usize::from(!self.is_full);
        !self.is_full
    }

    /// The part of a file's results that belongs to the reply.
    fn take(&mut self, mut file: FileMatches) -> Option<FileMatches> {
        if file.lines.is_empty() {
            return self.admit(file.path.len()).then_some(file);
        }
        file.lines
            .retain(|line| self.admit(file.path.len() + excerpt::payload(line)));
        (!file.lines.is_empty()).then_some(file)
    }
}
