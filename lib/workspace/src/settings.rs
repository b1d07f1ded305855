//! The three sources of settings: flags, the Markdown settings and `config.ini`.

mod config;
mod ini;
mod markdown;

use std::io;

use clap::Args;
use clap::builder::BoolishValueParser;
use devkit_text::{Encoding, Text, legacy_encoding};

pub use self::config::Config;
pub(crate) use self::markdown::FILE_NAME as MARKDOWN_SETTINGS_FILE;
pub use self::markdown::MarkdownSettings;
use crate::disk::Disk;
use crate::read::read_up_to;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Gemini CLI cuts a reply at 40,000 characters, and Codex after about 48,000 bytes.
const DEFAULT_OUTPUT_KB: u32 = 36;
const DEFAULT_UNDO_MB: u32 = 256;

/// The flags of a service that works on the root.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Workspace")]
#[group(id = "workspace")]
#[non_exhaustive]
pub struct Settings {
    /// Hide each path whose root-relative form matches, and all below it
    #[arg(long, env = "DEVKIT_IGNORE", value_name = "REGEX")]
    pub ignore: Option<String>,

    /// Refuse every change to workspace files, and all commands
    #[arg(long, env = "DEVKIT_READ_ONLY", value_parser = BoolishValueParser::new())]
    pub read_only: bool,

    /// Secret files (.env, keys, .git/config) that tools may show and change after all, separated by commas
    #[arg(long, env = "DEVKIT_ALLOW_SECRETS", value_name = "GLOBS")]
    pub allow_secrets: Vec<String>,

    /// More paths that may be read but not changed, separated by commas
    #[arg(long, env = "DEVKIT_PROTECT", value_name = "GLOBS")]
    pub protect: Vec<String>,

    /// Protected paths (.git, clients' settings) that may be changed after all, separated by commas
    #[arg(long, env = "DEVKIT_ALLOW_WRITE", value_name = "GLOBS")]
    pub allow_write: Vec<String>,

    /// The encoding of files that are not UTF-8 and have no BOM, such as windows-1252 [default: a guess for each]
    #[arg(long, env = "DEVKIT_ENCODING", value_name = "LABEL", value_parser = legacy_encoding)]
    pub encoding: Option<&'static Encoding>,

    /// The most text in one reply
    #[arg(long, env = "DEVKIT_MAX_OUTPUT_KB", value_name = "N", default_value_t = DEFAULT_OUTPUT_KB)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=8192))]
    pub max_output_kb: u32,

    /// The size of the undo history; 0 keeps none
    #[arg(long, env = "DEVKIT_UNDO_MB", value_name = "N", default_value_t = DEFAULT_UNDO_MB)]
    pub undo_mb: u32,
}

impl Settings {
    /// The most text in one reply, in bytes.
    pub fn max_output(&self) -> usize {
        self.max_output_kb as usize * 1024
    }

    pub(crate) fn history_bytes(&self) -> u64 {
        u64::from(self.undo_mb) << 20
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            ignore: None,
            read_only: false,
            allow_secrets: Vec::new(),
            protect: Vec::new(),
            allow_write: Vec::new(),
            encoding: None,
            max_output_kb: DEFAULT_OUTPUT_KB,
            undo_mb: DEFAULT_UNDO_MB,
        }
    }
}

/// The text of a settings file, if there is one.
fn read_file(disk: &Disk, path: &str, legacy: Option<&'static Encoding>) -> io::Result<Option<Text>> {
    let (file, metadata) = match disk.open_following_links(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened?,
    };
    let bytes = read_up_to(&file, metadata.len, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Text::decode_with(bytes, legacy).map(Some).ok_or_else(|| io::Error::other("it holds NUL bytes; save it as UTF-8"))
}

/// Reads a yes or a no, in any letter case.
fn parse_switch(value: &str) -> Option<bool> {
    match &*value.trim().to_lowercase() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" | "off" | "" => Some(false),
        _ => None,
    }
}
