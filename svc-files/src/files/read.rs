//! Reading lines, in memory that does not depend on the size of the file or of its lines.

use std::fmt::Write;
use std::io::{self, BufRead, Read};

use devkit_proto::files::v1::{LineRange, ReadRequest, ReadResponse};
use devkit_workspace::{TextStream, VisiblePath, Workspace};
use devkit_workspace_service::Call;

use crate::error::Error;

pub(super) fn read(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: ReadRequest,
) -> Result<ReadResponse, Error> {
    let path = workspace.resolve(&request.path)?;
    let mut lines = Lines {
        workspace,
        path: &path,
        reader: workspace.stream_text(&path)?,
    };
    let LineRange { start, end } = request.lines.unwrap_or_default();
    let mut response = ReadResponse::default();

    let skipped = lines.skip(start)?;
    if start > 0 && lines.is_at_end()? {
        return Ok(ReadResponse {
            total_lines: Some(skipped),
            ..response
        });
    }
    let limit = budget.left();
    let end = end.unwrap_or(u64::MAX);
    let text = &mut response.text;
    let mut line = Vec::new();
    let mut next = start;
    while next < end && lines.next(&mut line, limit)? {
        let before = text.len();
        if request.numbered {
            let _ = write!(text, "{}:", next + 1);
        }
        text.push_str(line.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
        let is_terminated = line.ends_with(b"\n");
        if text.len() - usize::from(is_terminated) <= limit {
            next += 1;
        } else if before > 0 {
            text.truncate(before);
            response.next_start = Some(next);
            break;
        } else {
            text.truncate(text.floor_char_boundary(limit));
            lines.skip(u64::from(!is_terminated))?;
            response.line_cut = true;
            response.next_start = (next + 1 < end && !lines.is_at_end()?).then_some(next + 1);
            break;
        }
    }
    if (next >= end || response.next_start.is_some() || text.len() > limit) && text.ends_with('\n')
    {
        text.pop();
    }
    response.guessed_encoding = lines.reader.charset().guessed().map(str::to_owned);
    response.lossy = lines.reader.is_lossy(text);
    Ok(response)
}

struct Lines<'a> {
    workspace: &'a Workspace,
    path: &'a VisiblePath,
    reader: TextStream,
}

impl Lines<'_> {
    /// Reads a line with its terminator, or enough of it to show that it is longer than `limit`.
    fn next(&mut self, line: &mut Vec<u8>, limit: usize) -> Result<bool, Error> {
        line.clear();
        let mut bounded = (&mut self.reader).take((limit + char::MAX_LEN_UTF8) as u64);
        Ok(bounded
            .read_until(b'\n', line)
            .map_err(|error| failure(self.path, error))?
            > 0)
    }

    /// Passes over lines, and says how many of them there were.
    fn skip(&mut self, count: u64) -> Result<u64, Error> {
        let mut skipped = 0;
        let mut within_line = false;
        while skipped < count {
            self.workspace.check_cancelled()?;
            let chunk = self
                .reader
                .fill_buf()
                .map_err(|error| failure(self.path, error))?;
            let Some(&last) = chunk.last() else {
                return Ok(skipped + u64::from(within_line));
            };
            let ends = (memchr::memchr_iter(b'\n', chunk).count() as u64).min(count - skipped);
            skipped += ends;
            let stop = (skipped == count)
                .then(|| memchr::memchr_iter(b'\n', chunk).nth(ends as usize - 1))
                .flatten();
            let len = stop.map_or(chunk.len(), |end| end + 1);
            within_line = last != b'\n';
            self.reader.consume(len);
        }
        Ok(skipped)
    }

    fn is_at_end(&mut self) -> Result<bool, Error> {
        Ok(self
            .reader
            .fill_buf()
            .map_err(|error| failure(self.path, error))?
            .is_empty())
    }
}

/// The meaning of an error from a [`TextStream`].
pub(super) fn failure(path: &VisiblePath, source: io::Error) -> Error {
    let path = path.to_string();
    Error::Workspace(match source.kind() {
        io::ErrorKind::InvalidData => devkit_workspace::Error::Binary(path),
        _ => devkit_workspace::Error::Unreadable { path, source },
    })
}
