//! `devkit config`: settings that no tool can reach.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use devkit_workspace::{Root, Settings};

const USAGE: &str =
    "devkit config [ROOT] get NAMESPACE.KEY\n       devkit config [ROOT] set NAMESPACE.KEY VALUE";
const EXAMPLES: &str = "\
Examples:
  devkit config set core.readonly true
  devkit config ~/project set commands.list test
  devkit config ~/project set commands.test_cmdline 'cargo test'";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
#[group(id = "config")]
pub(super) struct Args {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<ExitCode> {
        let (root, name, value) = match self.words.iter().map(String::as_str).collect::<Vec<_>>()[..]
        {
            ["get" | "set", "--help" | "-h"] | [_, "get" | "set", "--help" | "-h"] => {
                return super::print(&format!("Usage: {USAGE}\n\n{EXAMPLES}\n"));
            }
            ["get", name] => (".", name, None),
            [root, "get", name] => (root, name, None),
            ["set", name, value] => (".", name, Some(value)),
            [root, "set", name, value] => (root, name, Some(value)),
            _ => bail!(
                "these arguments fit neither form, and a value with spaces needs quotes\nUsage: \
                 {USAGE}"
            ),
        };
        let (section, key) = name
            .split_once('.')
            .with_context(|| format!("{name:?} is not NAMESPACE.KEY, such as core.readonly"))?;
        // Looking must not start a recovery, which is for a program that has the server's flags.
        let settings = Settings {
            read_only: value.is_none(),
            ..Settings::default()
        };
        let workspace = Root::open(Some(Path::new(root)), &settings)?.enter()?;
        // Its message holds its cause already, which anyhow would print again.
        let plain = |error: devkit_workspace::Error| anyhow!("{error}");
        match (value, workspace.config().get(section, key)) {
            (Some(value), _) => workspace
                .set_config(section, key, value)
                .map(|()| ExitCode::SUCCESS)
                .map_err(plain),
            (None, Some(value)) => super::print(&format!("{value}\n")),
            (None, None) => {
                workspace.config().check_readable().map_err(plain)?;
                bail!("{name} is not set")
            }
        }
    }
}
