use devkit_outline::{AddressError, Candidate};
use devkit_proto::service::v1::{Alternative, Reason};
use devkit_workspace::{MAX_FILE_BYTES, VisiblePath};
use tonic::Status;

/// Why a request was refused. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Workspace(#[from] devkit_workspace::Error),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error(transparent)]
    Document(#[from] devkit_markdown_core::Error),
    #[error("{0}")]
    Argument(&'static str),

    #[error("{path} is not a document, since its name does not end in {allowed}; use the file tools on it")]
    Extension { path: String, allowed: String },
    #[error("{path} {verb} {size} bytes, over {}", size_limit(*.limit_kb))]
    TooLarge { path: String, verb: &'static str, size: u64, limit_kb: u64 },
    #[error("{asked} is not within 1 to {last}; the file has {total} lines")]
    LineRange { asked: String, last: usize, total: usize },
    #[error("start_line {0} is after end_line {1}")]
    Reversed(i64, i64),
    #[error("the file has changed: if_match is {given:?}, but its version is {actual:?}; read it again")]
    Stale { given: String, actual: String },

    #[error("the regex is not valid: {0}")]
    BadRegex(String),
    #[error(
        "the regex takes too many steps, over 1,000,000 for one match; simplify its lookaround, backreferences or \
         nested repeats"
    )]
    TooManySteps,
    #[error("matching took over 10 s for one document; simplify the regex, or keep to one section")]
    SlowMatching,
    #[error(
        "letter case decides what is replaced, since these match if it is ignored: {0}; pass case_sensitive=true to \
         keep to the case of find, or case_sensitive=false to replace all of them"
    )]
    CaseUndecided(String),
    #[error(
        "replace holds {0}, which would be written as it stands; a group is $1, ${{name}} or $<name>, and the whole \
         match is $&. If it is meant as it stands, pass force=true"
    )]
    ForeignReference(String),

    #[error(
        "no heading is {title:?}, but {:?} (line {}) begins so; use that heading, or pass heading_level to insert a \
         new section",
        .near[0].text, .near[0].line
    )]
    NearMiss { title: String, near: Vec<Candidate> },
    #[error(
        "the section is too long for one reply, so you may have seen only its start; change a part of it, or \
         to replace all of it pass force=true, or metadata.version from a read as if_match"
    )]
    UnseenSection,
    #[error(
        "heading names the section at line {line}, under {parent:?}, and insert_after is elsewhere; to add a namesake, \
         give heading as \"Parent > New\", and to replace that section, leave insert_after out"
    )]
    Elsewhere { parent: String, line: u32 },
    #[error(
        "this would break {what} at line {line}; check for an unclosed code fence or HTML block, or a lost line break"
    )]
    Collateral { what: String, line: usize },
    #[error(
        "content defines {label}, which line {line} already defines differently for the rest of the document; use \
         another label, or change that definition with md_replace_text"
    )]
    Redefined { label: String, line: usize },

    #[error(
        "the link to {target:?} at {file}:{line} could not be kept pointing at its section; give that heading a \
         unique {{#id}}, or change the link first"
    )]
    Unrepairable { file: String, line: usize, target: String },
    #[error("to_file defines [{label}] as something else; give it another label at line {line} first")]
    LabelTaken { label: String, line: usize },
    #[error(
        "the plain text {label} at {place} would become a link, since the other document defines that label; first \
         write it as \\{label} or as code"
    )]
    Captured { label: String, place: String },
    #[error(
        "{file} defines {label} twice, at lines {} and {}, and after the move the second would count; remove one first",
        .lines[0], .lines[1]
    )]
    DefinedTwice { label: String, file: String, lines: [usize; 2] },
    #[error("{0} does not exist; to move a section to a new file, create that first, even empty")]
    NoDestination(String),
    #[error("no document there has a section {0:?}; leave section out, or see md_get_outline")]
    SectionNowhere(String),
    #[error("{file}: {cause}")]
    InFile { file: String, cause: Box<Self> },
}

impl Error {
    /// Names the document, among several, that this is about.
    pub(crate) fn within(self, file: &VisiblePath) -> Self {
        Self::InFile { file: file.to_string(), cause: Box::new(self) }
    }
}

fn size_limit(kb: u64) -> String {
    if kb * 1024 < MAX_FILE_BYTES {
        format!("MARKDOWN_MAX_FILE_SIZE_KB ({kb}); raise that, or use the file tools")
    } else {
        format!("{} MiB, the most that MARKDOWN_MAX_FILE_SIZE_KB can allow; use read or grep on it", kb / 1024)
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let error = if let Error::InFile { cause, .. } = error { *cause } else { error };
        let (reason, candidates) = match error {
            Error::Workspace(error) => return error.into(),
            Error::Address(error) | Error::Document(devkit_markdown_core::Error::Address(error)) => match error {
                AddressError::NotFound { nearest, .. } => (Reason::SectionNotFound, nearest),
                AddressError::Ambiguous { matches, .. } => (Reason::AmbiguousHeading, matches),
                _ => (Reason::InvalidInput, Vec::new()),
            },
            Error::NearMiss { near, .. } => (Reason::SectionNotFound, near),
            Error::LineRange { .. } | Error::Reversed(..) => (Reason::InvalidLineRange, Vec::new()),
            Error::NoDestination(_) => (Reason::FileNotFound, Vec::new()),
            Error::SectionNowhere(_) => (Reason::SectionNotFound, Vec::new()),
            Error::Stale { .. } => (Reason::Conflict, Vec::new()),
            Error::Document(devkit_markdown_core::Error::BrokenFrontMatter { .. }) => (Reason::ParseError, Vec::new()),
            _ => (Reason::InvalidInput, Vec::new()),
        };
        let alternatives =
            candidates.into_iter().map(|Candidate { text, anchor, line, .. }| Alternative { text, anchor, line });
        reason.status_with(message, alternatives)
    }
}
