//! `devkit call`: one tool, for a person or a script.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use devkit_access::Identity;
use devkit_service::{Lifecycle, ProgramArgs, termination, without_empty_variable};
use devkit_text::{Charset, Encoding};

use super::client::Client;
use super::setup::{Given, Setup};
use crate::mcp::message;
use crate::own_writes::OwnWrites;
use crate::tool::{Arguments, Group, Reply};
use crate::tools;

/// Both the variant and the arguments name it, or that of the flattened flags would win.
pub(super) const ABOUT: &str = "Run one tool, and print its result";

const EXAMPLES: &str = "\
Examples:
  devkit call md_get_section file=README.md heading=Install
  devkit call md_upsert_section file=a.md heading=Notes content=@notes.txt dry_run=true
  git diff | devkit call patch patch=@- --root ../copy
  devkit call exec_command name=pack 'arguments=[\"linux\", \"1.10\"]'";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES, mut_args = without_empty_variable)]
#[group(id = "call")]
pub(super) struct Args {
    /// The tool. `devkit tools` lists them
    tool: String,

    /// Its arguments. KEY=@path reads the value from a file and KEY=@- from stdin; @@ stands for a
    /// leading @
    #[arg(value_name = "KEY=VALUE")]
    arguments: Vec<String>,

    /// The folder that the tool is confined to [default: the working directory]
    #[arg(long, conflicts_with = "url")]
    root: Option<PathBuf>,

    /// Call a running gateway, such as http://localhost:8080, with the token from DEVKIT_TOKEN or
    /// --token-file
    #[arg(long, value_name = "GATEWAY")]
    url: Option<String>,

    #[command(flatten)]
    setup: Setup,

    #[command(flatten)]
    pub(super) program: ProgramArgs,
}

impl Args {
    pub(super) async fn run(
        self,
        given: &Given,
        lifecycle: &Lifecycle,
    ) -> anyhow::Result<ExitCode> {
        let tool = tools::named(&self.tool).map_err(anyhow::Error::msg)?;
        let arguments = arguments(&self.arguments, self.setup.encoding())?;
        let reply = match (&self.url, given.first_flag()) {
            (Some(_), Some(flag)) => {
                bail!("{flag} would not be enforced with --url; give it to that gateway")
            }
            (Some(url), None) => {
                Client::new(url, &self.setup.trust()?)?
                    .call(tool.name, arguments, self.program.token()?)
                    .await?
            }
            (None, _) => {
                let root = self.root.as_deref().unwrap_or(Path::new("."));
                let gateway = self
                    .setup
                    .gateway(Some(root), &self.program, given, lifecycle)?;
                let termination = termination()?;
                let can_stop = !tool.effect.writes();
                let interrupted = async {
                    if can_stop {
                        termination.await
                    } else {
                        std::future::pending().await
                    }
                };
                gateway
                    .call(
                        tool,
                        arguments,
                        &Identity::default(),
                        &OwnWrites::default(),
                        interrupted,
                    )
                    .await
            }
        };
        show(reply, tool.group)
    }
}

/// An error goes to stderr, unless it is a JSON result that a script would parse.
#[allow(clippy::print_stderr, reason = "this is the program's output")]
fn show(reply: Reply, group: Group) -> anyhow::Result<ExitCode> {
    if reply.failed && group != Group::Markdown {
        eprintln!("{}", reply.result);
    } else {
        super::print(&reply.result)?;
    }
    reply.notes.iter().for_each(|note| eprintln!("{note}"));
    Ok(if reply.failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn arguments(words: &[String], legacy: Option<&'static Encoding>) -> anyhow::Result<Arguments> {
    ensure!(
        words.iter().filter(|word| word.ends_with("=@-")).count() < 2,
        "only one value can come from stdin"
    );
    let mut arguments = Arguments::new();
    for word in words {
        let (key, value) = word
            .split_once('=')
            .with_context(|| format!("{word:?} is not of the form KEY=VALUE"))?;
        let value = match value.strip_prefix('@') {
            None => value.to_owned(),
            Some(literal) if literal.starts_with('@') => literal.to_owned(),
            Some("-") => read(std::io::stdin(), legacy).context("stdin")?,
            Some(path) => {
                let unopened = || format!("{word} (write @@ for a value that starts with @)");
                read(std::fs::File::open(path).with_context(unopened)?, legacy)
                    .context(word.clone())?
            }
        };
        ensure!(
            arguments.insert(key.to_owned(), value.into()).is_none(),
            "{key} is given twice"
        );
    }
    Ok(arguments)
}

/// UTF-8 is passed on byte for byte, and other text is decoded with its line ends as they are.
fn read(source: impl Read, legacy: Option<&'static Encoding>) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    source
        .take(message::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= message::MAX_BYTES, "it is over 16 MiB");
    String::from_utf8(bytes).or_else(|error| {
        let charset = Charset::detect(error.as_bytes(), true, legacy);
        let encoding = charset.encoding().name();
        let (value, has_invalid_bytes) = charset.decode(error.as_bytes());
        ensure!(!value.contains('\0'), "it is not text");
        ensure!(
            !has_invalid_bytes,
            "it holds bytes that are not valid {encoding}"
        );
        ensure!(
            !charset.is_single_byte_guess(),
            "it is not UTF-8, and {encoding} is only a guess; convert it, or name its encoding \
             with --encoding"
        );
        Ok(value.into_owned())
    })
}
