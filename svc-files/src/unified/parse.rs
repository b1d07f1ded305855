//! From the text of a patch to what it asks of each file.

use std::path::{Path, PathBuf};

use super::hunk::{Hunk, Role, starts_with_names, starts_with_signature};
use super::names::{self, Label};

/// The last line of a diff that did not fit its reply.
pub(crate) const CUT_MARKER: &str = "\\ Diff cut short";

/// What git puts before the two names: by default, and with `diff.mnemonicPrefix`.
const GIT_PREFIXES: [&str; 8] = ["a", "b", "c", "i", "o", "w", "1", "2"];

/// How the lines start that may directly follow a hunk whose end is in doubt.
const BOUNDARIES: [&str; 6] = ["diff ", "index ", "Index: ", "Only in ", "*** ", "..."];

/// What a patch asks of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FilePatch<'a> {
    /// For a new file, the same as `new`.
    pub(crate) old: PathBuf,
    /// For a deleted file, the same as `old`.
    pub(crate) new: PathBuf,
    /// The names may still start with `a/` and `b/`.
    pub(crate) may_have_prefixes: bool,
    pub(crate) action: Action,
    pub(crate) executable: Option<bool>,
    pub(crate) hunks: Vec<Hunk<'a>>,
    /// Which commit of a series it belongs to.
    pub(crate) commit: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Action {
    #[default]
    Modify,
    Create,
    Delete,
    Rename,
    Copy,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SyntaxError {
    #[error(
        "this is no unified diff; one starts with the lines \"--- path\", \"+++ path\" and \
         \"@@\", as from diff -u"
    )]
    NoChanges,
    #[error("the lines of the patch end in CR alone; save it with LF or CRLF line ends")]
    LoneCr,
    #[error("line {number} of the patch {problem}")]
    Line { number: usize, problem: Problem },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error(
        "says that the diff was cut short, so it is incomplete; make it again in smaller parts"
    )]
    Cut,
    #[error("changes a binary file, which patch cannot do; leave that file out")]
    Binary,
    #[error("changes a symlink or a submodule, which patch cannot do; leave that entry out")]
    Link,
    #[error("starts the combined diff of a merge; compare with one parent instead")]
    Combined,
    #[error("starts a hunk for no file; put \"--- path\" and \"+++ path\" before it")]
    Unnamed,
    #[error("starts a hunk with no lines; each must start with a space, - or +")]
    EmptyHunk,
    #[error(
        "starts a hunk with \"\\ No newline\" before its end; that marker belongs after a file's \
         last line"
    )]
    StrayMarker,
    #[error(
        "is within a hunk, but does not start with a space, - or +; give every line one of them, \
         and put a blank line before any prose"
    )]
    Unsigned,
    #[error("names a file, but no hunk or other change follows; add one that starts with @@")]
    NoChange,
}

pub(crate) fn parse(patch: &str) -> Result<Vec<FilePatch<'_>>, SyntaxError> {
    let lines: Vec<_> = patch
        .strip_prefix('\u{feff}')
        .unwrap_or(patch)
        .split_terminator('\n')
        .collect();
    let mut parser = Parser {
        lines: &lines,
        at: 0,
        files: Vec::new(),
        commit: 0,
        hunk_end: None,
        fence: None,
        has_prose: false,
    };
    if matches!(lines[..], [only] if only.trim_end().contains('\r')) {
        return Err(SyntaxError::LoneCr);
    }
    if let Some(at) = lines.iter().position(|line| line.trim_end() == CUT_MARKER) {
        return Err(error(at, Problem::Cut));
    }
    if let Some(at) = lines.iter().position(|line| line.contains('\0')) {
        return Err(error(at, Problem::Binary));
    }
    while parser.at < lines.len() {
        parser.step()?;
    }
    if parser.files.is_empty() {
        Err(SyntaxError::NoChanges)
    } else {
        Ok(parser.files)
    }
}

fn error(index: usize, problem: Problem) -> SyntaxError {
    SyntaxError::Line {
        number: index + 1,
        problem,
    }
}

struct Parser<'l, 'a> {
    lines: &'l [&'a str],
    at: usize,
    files: Vec<FilePatch<'a>>,
    commit: usize,
    /// Where the last hunk ended, while nothing has shown that it was meant to.
    hunk_end: Option<usize>,
    /// The marks of the code fence that the patch is in.
    fence: Option<&'a str>,
    /// Something has come since the last hunk that may have named another file.
    has_prose: bool,
}

impl<'a> Parser<'_, 'a> {
    fn step(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        let rest = &self.lines[self.at..];
        let line = self.line();
        if line.starts_with("diff --git ") || starts_with_names(rest) {
            let file = self.file()?;
            let is_idle =
                file.action == Action::Modify && file.executable.is_none() && file.hunks.is_empty();
            self.files.push(file);
            return if is_idle {
                Err(error(start, Problem::NoChange))
            } else {
                Ok(())
            };
        }
        if line.starts_with("@@") {
            let is_named = !self.has_prose;
            let hunk = self.hunk()?;
            self.files
                .last_mut()
                .filter(|_| is_named)
                .ok_or(error(start, Problem::Unnamed))?
                .hunks
                .push(hunk);
            return Ok(());
        }
        check_supported(line).map_err(|problem| error(start, problem))?;
        let starts_commit = ["From ", "commit "]
            .iter()
            .filter_map(|word| line.strip_prefix(word))
            .any(|rest| {
                rest.split(' ').next().is_some_and(|id| {
                    id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit())
                })
            });
        self.commit += usize::from(starts_commit);
        let is_fence = self.pass_fence();
        if starts_commit || starts_with_signature(rest) || is_fence {
            self.hunk_end = None;
        }
        self.has_prose |= !is_fence && !matches!(line.trim(), "" | "...");
        let last_hunk = self.files.last().and_then(|file| file.hunks.last());
        let is_boundary =
            line.is_empty() || BOUNDARIES.iter().any(|boundary| line.starts_with(boundary));
        if self.hunk_end == Some(start)
            && last_hunk.is_some_and(|hunk| !hunk.is_counted)
            && !is_boundary
        {
            return Err(error(start, Problem::Unsigned));
        }
        // To pass over such a line as prose would apply half a hunk.
        if let Some(end) = self.hunk_end.filter(|_| line.starts_with(['+', '-'])) {
            let blank = self.lines[end..]
                .iter()
                .take_while(|line| line.trim().is_empty())
                .count();
            return Err(error(end + blank, Problem::Unsigned));
        }
        self.at += 1;
        Ok(())
    }

    /// Whether the current line opens or closes a fence around the patch, and is no line of a hunk
    /// that lacks its sign.
    fn pass_fence(&mut self) -> bool {
        let line = self.line().trim_end();
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        let hunk_goes_on = self
            .lines
            .get(self.at + 1)
            .is_some_and(|next| next.starts_with([' ', '+', '-']));
        match self.fence {
            None if marks.len() >= 3 && self.hunk_end.is_none() => self.fence = Some(marks),
            Some(open) if line == marks && marks.starts_with(open) && !hunk_goes_on => {
                self.fence = None
            }
            _ => return false,
        }
        true
    }

    /// The current line as a header, in which a CR means nothing.
    fn line(&self) -> &'a str {
        self.lines
            .get(self.at)
            .map_or("", |line| line.trim_end_matches('\r'))
    }

    fn file(&mut self) -> Result<FilePatch<'a>, SyntaxError> {
        let start = self.at;
        let mut file = FilePatch {
            may_have_prefixes: true,
            commit: self.commit,
            ..FilePatch::default()
        };
        let mut moved = (None, None);
        let git_line = self.line().strip_prefix("diff --git ");
        if let Some(text) = git_line {
            (file.old, file.new) = names::pair(text).unwrap_or_default();
            self.at += 1;
            while git_header(self.line(), &mut file, &mut moved)
                .map_err(|problem| error(self.at, problem))?
            {
                self.at += 1;
            }
        }
        let [old_prefix, new_prefix] = [&file.old, &file.new].map(|path| git_prefix(path));
        let has_prefixes = old_prefix.is_some() && new_prefix.is_some() && old_prefix != new_prefix;

        let mut dated_zero = (false, false);
        // A git header may be a whole change, and then the names that follow start another file's.
        let is_whole = file.action != Action::Modify || file.executable.is_some();
        let known = [
            moved.0.as_ref().unwrap_or(&file.old),
            moved.1.as_ref().unwrap_or(&file.new),
        ];
        let is_known = |path: &PathBuf| {
            known
                .iter()
                .any(|known| known.file_name() == path.file_name())
        };
        let labels = starts_with_names(&self.lines[self.at..])
            .then(|| [0, 1].map(|offset| Label::parse(&self.lines[self.at + offset][4..])))
            .filter(|labels| {
                let is_unnamed = known[0].as_os_str().is_empty();
                !is_whole || is_unnamed || labels.iter().flat_map(|label| &label.path).all(is_known)
            });
        if let Some([old, new]) = labels {
            self.at += 2;
            dated_zero = (old.is_dated_zero, new.is_dated_zero);
            (file.old, file.new, file.action) = match (old.path, new.path) {
                (Some(old), Some(new)) => (old, new, file.action),
                (None, Some(new)) => (new.clone(), new, Action::Create),
                (Some(old), None) => (old.clone(), old, Action::Delete),
                (None, None) => return Err(error(start, Problem::Unnamed)),
            };
        }
        if let (Some(old), Some(new)) = moved {
            (file.old, file.new, file.may_have_prefixes) = (old, new, false);
        } else if has_prefixes {
            let strip = |path: &Path| {
                [old_prefix, new_prefix]
                    .iter()
                    .find_map(|prefix| Some(path.strip_prefix((*prefix)?).ok()?.into()))
            };
            (file.old, file.new) = (
                strip(&file.old).unwrap_or(file.old),
                strip(&file.new).unwrap_or(file.new),
            );
            file.may_have_prefixes = false;
        } else if git_line.is_some()
            && file.old == file.new
            && old_prefix == new_prefix
            && !file.old.as_os_str().is_empty()
        {
            // This is what git's --no-prefix gives.
            file.may_have_prefixes = false;
        }

        (self.hunk_end, self.has_prose) = (None, false);
        while let Some(next) = self.next_hunk() {
            self.at = next;
            file.hunks.push(self.hunk()?);
        }
        if file.action == Action::Modify && !file.hunks.is_empty() {
            if dated_zero.0
                && file
                    .hunks
                    .iter()
                    .all(|hunk| hunk.stated == Some(0) && hunk.old().next().is_none())
            {
                file.action = Action::Create;
            } else if dated_zero.1 && file.hunks.iter().all(|hunk| hunk.fresh().next().is_none()) {
                file.action = Action::Delete;
            }
        }
        if file.action == Action::Create {
            // A new file has no context, so an empty line is one that lacks its sign.
            let lines = file
                .hunks
                .iter_mut()
                .filter(|hunk| !hunk.is_counted)
                .flat_map(|hunk| &mut hunk.lines);
            lines
                .filter(|line| line.role == Role::Context && line.text.is_empty())
                .for_each(|line| line.role = Role::Added);
        }
        Ok(file)
    }

    /// Where a hunk starts, if only blank lines come before it.
    fn next_hunk(&self) -> Option<usize> {
        (self.at..self.lines.len())
            .find(|at| !self.lines[*at].trim().is_empty())
            .filter(|at| self.lines[*at].starts_with("@@"))
    }

    fn hunk(&mut self) -> Result<Hunk<'a>, SyntaxError> {
        let (hunk, len) = Hunk::parse(self.lines[self.at], &self.lines[self.at + 1..]);
        if hunk.lines.is_empty() {
            return Err(error(self.at, Problem::EmptyHunk));
        }
        if hunk.has_stray_marker() {
            return Err(error(self.at, Problem::StrayMarker));
        }
        self.at += 1 + len;
        (self.hunk_end, self.has_prose) = (Some(self.at), false);
        Ok(hunk)
    }
}

/// Takes in one of the lines that follow `diff --git`, and says whether it was one.
fn git_header(
    line: &str,
    file: &mut FilePatch<'_>,
    moved: &mut (Option<PathBuf>, Option<PathBuf>),
) -> Result<bool, Problem> {
    check_supported(line)?;
    let is_executable = |mode: &str| match u32::from_str_radix(mode.trim(), 8) {
        Ok(0o120_000 | 0o160_000) => Err(Problem::Link),
        mode => Ok(mode.ok().map(|mode| mode & 0o100 != 0)),
    };
    match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["old", "mode", mode] | ["index", _, mode] => drop(is_executable(mode)?),
        ["new", "mode", mode] => file.executable = is_executable(mode)?,
        ["new", "file", mode] => {
            (file.action, file.executable) = (
                Action::Create,
                is_executable(mode.trim_start_matches("mode"))?,
            );
        }
        ["deleted", "file", mode] => {
            is_executable(mode.trim_start_matches("mode"))?;
            file.action = Action::Delete;
        }
        [verb @ ("rename" | "copy"), side @ ("from" | "to"), name] => {
            file.action = if verb == "copy" {
                Action::Copy
            } else {
                Action::Rename
            };
            *(if side == "from" {
                &mut moved.0
            } else {
                &mut moved.1
            }) = Some(names::single(name));
        }
        ["index", _] | ["similarity" | "dissimilarity", "index", _] => {}
        _ => return Ok(false),
    }
    Ok(true)
}

fn check_supported(line: &str) -> Result<(), Problem> {
    let differs = |start: &str| line.starts_with(start) && line.ends_with(" differ");
    if line == "GIT binary patch" || differs("Binary files ") {
        Err(Problem::Binary)
    } else if differs("Symbolic links ") {
        Err(Problem::Link)
    } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
        Err(Problem::Combined)
    } else {
        Ok(())
    }
}

fn git_prefix(path: &Path) -> Option<&'static str> {
    GIT_PREFIXES.into_iter().find(|prefix| {
        path.strip_prefix(prefix)
            .is_ok_and(|rest| !rest.as_os_str().is_empty())
    })
}
