//! `devkit tools`: the declarations, for people and for programs.

use std::process::ExitCode;

use crate::tool::{Declared, Effect, Group, Parameter};
use crate::{mcp, tools};

const PREFACE: &str = "\
# Tool reference

`devkit tools --format markdown` prints this page. An argument in **bold** is required.";

#[derive(clap::Args)]
#[group(id = "tools")]
pub(super) struct Args {
    /// Explain this tool's arguments, instead of listing all tools
    tool: Option<String>,

    /// The form of the output
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// As an MCP client gets them
    Json,
    /// The reference page
    Markdown,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<ExitCode> {
        let chosen = self
            .tool
            .as_deref()
            .map(tools::named)
            .transpose()
            .map_err(anyhow::Error::msg)?;
        let tools = chosen.map_or(tools::all(), std::slice::from_ref);
        super::print(&match (self.format, chosen) {
            (Format::Text, Some(tool)) => {
                summary(tool)
                    + "\n"
                    + &tool
                        .signature()
                        .parameters
                        .iter()
                        .map(line)
                        .collect::<String>()
            }
            (Format::Text, None) => {
                let summaries: Vec<_> = tools.iter().map(summary).collect();
                summaries.join("\n")
                    + "\n`devkit tools NAME` explains a tool's arguments, and `devkit call` runs \
                       it."
            }
            (Format::Json, _) => {
                serde_json::to_string_pretty(&tools.iter().map(mcp::describe).collect::<Vec<_>>())?
            }
            (Format::Markdown, _) => page(tools),
        })
    }
}

fn summary(tool: &Declared) -> String {
    let parameters = tool.signature().parameters.iter().map(|parameter| {
        match (parameter.required, &parameter.default) {
            (true, _) => format!(" {}", parameter.name),
            (false, Some(default)) => format!(" [{}={default}]", parameter.name),
            (false, None) => format!(" [{}]", parameter.name),
        }
    });
    format!(
        "{}{}\n    {}\n",
        tool.name,
        parameters.collect::<String>(),
        tool.signature().description
    )
}

fn line(parameter: &Parameter) -> String {
    format!(
        "{} ({})\n    {}\n",
        parameter.name,
        parameter.type_name(),
        parameter.doc
    )
}

fn page(tools: &[Declared]) -> String {
    let mut blocks = vec![PREFACE.to_owned()];
    for group in Group::ALL
        .into_iter()
        .filter(|&group| tools.iter().any(|tool| tool.group == group))
    {
        blocks.push(format!("## The `{}` group", group.name()));
        for tool in tools.iter().filter(|tool| tool.group == group) {
            let effect = match tool.effect {
                Effect::Reads => "Reads",
                Effect::Adds | Effect::Changes | Effect::Reverts => "Writes",
                Effect::Runs => "Runs a program",
                Effect::Fetches => "Uses the network",
            };
            blocks.push(format!(
                "### `{}`\n\n*{effect}.* {}",
                tool.name,
                tool.signature().description
            ));
            let rows: String = tool.signature().parameters.iter().map(row).collect();
            blocks.extend(
                (!rows.is_empty())
                    .then(|| format!("| Argument | Type | Meaning |\n| --- | --- | --- |{rows}")),
            );
        }
    }
    blocks.join("\n\n")
}

fn row(parameter: &Parameter) -> String {
    let stress = if parameter.required { "**" } else { "" };
    let default = parameter
        .default
        .as_ref()
        .map(|value| format!(", `{value}` by default"))
        .unwrap_or_default();
    let name = &parameter.name;
    let kind = parameter.type_name();
    let doc = parameter.doc.replace('|', "\\|");
    format!("\n| {stress}`{name}`{stress} | {kind}{default} | {doc} |")
}
