//! Tools, flags and protos are only ever added to. `surface.txt` has a line for each fact that a caller may rely on.

use std::collections::BTreeSet;

use prost::Message;
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};
use regex::Regex;

use crate::harness::{Setup, command};

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/surface.txt");

fn tools() -> Vec<String> {
    let mut facts = Vec::new();
    for tool in Setup::default().embedded().tools() {
        let (name, schema) = (format!("tool {}", tool["name"].as_str().unwrap()), &tool["inputSchema"]);
        for (argument, it) in schema["properties"].as_object().unwrap() {
            facts.push(format!("{name} takes {argument}: {}", it["type"].as_str().unwrap()));
            facts.extend(
                it["enum"].as_array().into_iter().flatten().map(|choice| format!("{name} accepts {argument}={choice}")),
            );
            if !schema["required"].as_array().is_some_and(|names| names.contains(&argument.as_str().into())) {
                facts.push(format!("{name} may omit {argument}: {}", it["default"]));
            }
        }
        facts.push(name);
    }
    facts
}

fn flags() -> Vec<String> {
    let [flag, detail] =
        [r"(?m)^ {2,6}(?:-\w, )?(--[\w-]+)", r"\[(env: \w+|default: [^\]]+)"].map(|it| Regex::new(it).unwrap());
    let subcommands = ["call", "tools", "config", "health", "completions"].map(|name| format!("devkit {name}"));
    let mut facts = Vec::new();
    for program in
        ["devkit", "devkit-markdown", "devkit-files", "devkit-web"].map(str::to_owned).iter().chain(&subcommands)
    {
        let mut words = program.split(' ');
        let output = command(words.next().unwrap()).args(words).arg("--help").output().unwrap();
        let help = String::from_utf8(output.stdout).unwrap();
        for (name, text) in flag.captures_iter(&help).zip(flag.split(&help).skip(1)) {
            let text =
                text.split_whitespace().collect::<Vec<_>>().join(" ").replace(env!("CARGO_PKG_VERSION"), "VERSION");
            facts.push(format!("flag {program} {}", &name[1]));
            facts.extend(detail.captures_iter(&text).map(|it| format!("flag {program} {} {}", &name[1], &it[1])));
        }
    }
    facts
}

fn protos() -> Vec<String> {
    fn types(scope: &str, messages: &[DescriptorProto], enums: &[EnumDescriptorProto], facts: &mut Vec<String>) {
        for (name, value) in enums.iter().flat_map(|it| it.value.iter().map(move |value| (it.name(), value))) {
            facts.push(format!("proto {scope}.{name}.{} = {}", value.name(), value.number()));
        }
        for message in messages {
            let scope = format!("{scope}.{}", message.name());
            for field in &message.field {
                let oneof = field.oneof_index.map_or("", |index| message.oneof_decl[index as usize].name());
                let kind = format!("{:?} {:?} {} {oneof}", field.label(), field.r#type(), field.type_name());
                facts.push(format!(
                    "proto {scope}.{} = {}: {}",
                    field.name(),
                    field.number(),
                    kind.replace("  ", " ").trim_end()
                ));
            }
            types(&scope, &message.nested_type, &message.enum_type, facts);
        }
    }
    let mut facts = Vec::new();
    for file in FileDescriptorSet::decode(devkit_proto::DESCRIPTORS)
        .unwrap()
        .file
        .iter()
        .filter(|it| it.package().starts_with("devkit"))
    {
        types(file.package(), &file.message_type, &file.enum_type, &mut facts);
        for (service, rpc) in file.service.iter().flat_map(|it| it.method.iter().map(move |rpc| (it.name(), rpc))) {
            facts.push(format!(
                "proto {}.{service}/{}({}) {}",
                file.package(),
                rpc.name(),
                rpc.input_type(),
                rpc.output_type()
            ));
        }
    }
    facts
}

/// The facts that are gone, and the required arguments that known tools have gained.
fn breaks<'a>(known: &'a BTreeSet<String>, now: &'a BTreeSet<String>) -> Vec<&'a String> {
    let is_new_duty = |fact: &&String| {
        let (tool, argument) =
            fact.split_once(" takes ").map_or(("", ""), |(tool, rest)| (tool, rest.split(':').next().unwrap()));
        known.contains(tool) && !now.iter().any(|it| it.starts_with(&format!("{tool} may omit {argument}:")))
    };
    known.difference(now).chain(now.difference(known).filter(is_new_duty)).collect()
}

#[test]
fn the_surface_has_only_grown() {
    let known: BTreeSet<_> = std::fs::read_to_string(SNAPSHOT).unwrap().lines().map(str::to_owned).collect();
    let now: BTreeSet<_> = [tools(), flags(), protos()].concat().into_iter().collect();
    assert!(breaks(&known, &now).is_empty(), "this would break callers: {:#?}", breaks(&known, &now));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(SNAPSHOT, now.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    } else {
        let added: Vec<_> = now.difference(&known).collect();
        assert!(added.is_empty(), "record the additions, such as {:?}, with UPDATE_SNAPSHOTS=1", added[0]);
    }
}

#[test]
fn a_removal_or_a_new_required_argument_is_a_break() {
    let facts = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect::<BTreeSet<_>>();
    let known = facts(&["tool a", "flag x"]);
    let now = facts(&[
        "tool a",
        "tool a takes p: string",
        "tool a takes q: string",
        "tool a may omit q: null",
        "tool b takes r: string",
    ]);
    assert_eq!(breaks(&known, &now), ["flag x", "tool a takes p: string"]);
}
