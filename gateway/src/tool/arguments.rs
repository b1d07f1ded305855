//! Arguments as models send them: lenient about types, strict about names.

use devkit_proto::service::v1::Reason;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tonic::Status;

use super::signature::{Kind, Parameter, Signature};

/// The arguments of a call, as a client sent them.
pub(crate) type Arguments = Map<String, Value>;

/// How much of a name is compared and quoted.
const MAX_NAME_CHARS: usize = 64;
/// Deeper objects would not survive protobuf's limit on nesting.
const MAX_DEPTH: usize = 24;

/// Gives each argument its declared type, or says what is wrong.
pub(super) fn conform(
    given: Arguments,
    tool: &str,
    signature: &Signature,
) -> Result<Arguments, Status> {
    let names = || {
        signature
            .parameters
            .iter()
            .map(|parameter| &*parameter.name)
    };
    let takes = || match names().collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => format!("{tool} takes no arguments"),
        list => format!("{tool} takes {list}"),
    };
    let mut arguments = Arguments::new();
    let unused: Vec<_> = signature
        .parameters
        .iter()
        .filter(|parameter| !given.contains_key(&parameter.name))
        .collect();
    for (name, value) in given {
        let Some(parameter) = signature
            .parameters
            .iter()
            .find(|parameter| parameter.name == name)
        else {
            let name: String = name.chars().take(MAX_NAME_CHARS).collect();
            let hint = meant(&name, &unused)
                .map(|real| format!("the nearest is {real:?}; "))
                .unwrap_or_default();
            return Err(Reason::InvalidInput
                .status(format!("unknown argument {name:?}; {hint}{}", takes())));
        };
        // Some models must fill in every argument, and send an empty string for one that they do
        // not want.
        let is_blank = !parameter.required && parameter.kind == Kind::Text && value == "";
        if !value.is_null() && !is_blank {
            let invalid = |wanted| {
                Reason::InvalidInput.status(format!("the argument {name:?} must be {wanted}"))
            };
            let value = coerce(value, &parameter.kind).map_err(invalid)?;
            arguments.insert(name, value);
        }
    }
    match signature
        .parameters
        .iter()
        .find(|parameter| parameter.required && !arguments.contains_key(&parameter.name))
    {
        Some(missing) => {
            Err(Reason::InvalidInput.status(format!("{:?} is missing; {}", missing.name, takes())))
        }
        None => Ok(arguments),
    }
}

/// Whether a call asks for a dry run, even if something else about it is wrong.
pub(super) fn is_dry_run(given: &Arguments) -> bool {
    given
        .get("dry_run")
        .is_some_and(|value| coerce(value.clone(), &Kind::Boolean) == Ok(true.into()))
}

pub(super) fn into_tool<T: DeserializeOwned>(arguments: Arguments) -> Result<T, Status> {
    serde_json::from_value(arguments.into()).map_err(|error| Reason::InvalidInput.status(error))
}

/// What an unknown argument stands for: one that it closely resembles, or else one that is missing.
fn meant<'a>(unknown: &str, unused: &[&'a Parameter]) -> Option<&'a str> {
    let is_likely = |it: &&&Parameter| it.required || likeness(unknown, &it.name) > 0.9;
    let among = |parameters: &mut dyn Iterator<Item = &&'a Parameter>| {
        nearest(unknown, parameters.map(|parameter| &*parameter.name))
    };
    among(&mut unused.iter().filter(is_likely)).or_else(|| among(&mut unused.iter()))
}

/// The one of `names` that is most like `given`.
pub(crate) fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names
        .map(|name| (likeness(given, name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Up to 1 for the spelling, and 1 more if one name has all the words of the other.
fn likeness(given: &str, name: &str) -> f64 {
    let [given, name] = [given, name].map(|text| {
        text.chars()
            .take(MAX_NAME_CHARS)
            .collect::<String>()
            .to_lowercase()
    });
    let has_all = |whole: &str, part: &str| part.split('_').all(|word| whole.contains(word));
    let spelling = strsim::jaro_winkler(&given.replace('_', ""), &name.replace('_', ""));
    f64::from(has_all(&given, &name) || has_all(&name, &given)) + spelling
}

/// Fails with what was wanted.
fn coerce(value: Value, kind: &Kind) -> Result<Value, String> {
    match (kind, value) {
        (Kind::Text, text @ Value::String(_)) => Ok(text),
        (Kind::Text, Value::Number(number)) if !number.is_f64() => Ok(number.to_string().into()),
        (Kind::Text, Value::Number(_)) => {
            Err("a string; quote it, since 1.10 would arrive as 1.1".to_owned())
        }
        (Kind::Text, _) => Err("a string".to_owned()),
        (Kind::Choice(choices), value) => {
            let is_meant = |choice: &&String| {
                value
                    .as_str()
                    .is_some_and(|text| text.trim().eq_ignore_ascii_case(choice))
            };
            choices
                .iter()
                .find(is_meant)
                .map(|choice| choice.clone().into())
                .ok_or(format!("one of {}", choices.join(", ")))
        }
        (Kind::Integer(range), value) => match whole_number(&unquoted(value)) {
            Some(number) if range.contains(&number) => Ok(number.into()),
            Some(_) => Err(format!("from {} to {}", range.start(), range.end())),
            None => Err("a whole number".to_owned()),
        },
        (Kind::Number, value) => Some(unquoted(value))
            .filter(Value::is_number)
            .ok_or_else(|| "a number".to_owned()),
        (Kind::Boolean, Value::String(text)) => coerce(parsed(&text.to_lowercase()), kind),
        (Kind::Boolean, value) => value
            .as_bool()
            .map(Value::from)
            .ok_or_else(|| "true or false".to_owned()),
        (Kind::Texts, value) => match unquoted(value) {
            Value::Array(items) => items
                .into_iter()
                .map(|item| coerce(item, &Kind::Text).ok())
                .collect(),
            _ => None,
        }
        .ok_or_else(|| r#"an array of strings, such as ["a", "b"]"#.to_owned()),
        (Kind::Object, value) => match unquoted(value) {
            value if depth(&value) > MAX_DEPTH => {
                Err(format!("nested {MAX_DEPTH} levels deep at most"))
            }
            value if has_huge_number(&value) => Err("free of numbers beyond 64 signed bits, \
                                                     which would be rounded; quote them"
                .to_owned()),
            object @ Value::Object(_) => Ok(object),
            _ => Err(r#"an object, such as {"key": "value"}"#.to_owned()),
        },
    }
}

/// The value that a string holds as JSON text, or any other value itself.
fn unquoted(value: Value) -> Value {
    value.as_str().map(parsed).unwrap_or(value)
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text)
        .ok()
        .filter(|value: &Value| !value.is_string())
        .unwrap_or_default()
}

fn whole_number(value: &Value) -> Option<i64> {
    value.as_i64().or(value
        .as_f64()
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as i64))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A whole number that is too large arrives as a float, and cannot be told from one.
fn has_huge_number(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_huge_number),
        Value::Object(entries) => entries.values().any(has_huge_number),
        _ => {
            !value.is_i64()
                && value
                    .as_f64()
                    .is_some_and(|number| number.abs() >= i64::MAX as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(schemars::JsonSchema)]
    #[allow(dead_code)]
    struct Example {
        name: String,
        count: Option<u32>,
        dry_run: Option<bool>,
        keys: Option<Vec<String>>,
        updates: Option<Arguments>,
    }

    fn check(given: Value) -> Result<Value, String> {
        let outcome = conform(
            serde_json::from_value(given).unwrap(),
            "example",
            &Signature::of::<Example>(),
        );
        outcome
            .map(Value::from)
            .map_err(|status| status.message().to_owned())
    }

    #[test]
    fn values_sent_as_text_get_their_types() {
        let given = json!({"name": 7, "count": " 2", "dry_run": "True", "keys": "[\"a\", 1]", "updates": "{\"k\": 1}"});
        let wanted = json!({"name": "7", "count": 2, "dry_run": true, "keys": ["a", "1"], "updates": {"k": 1}});
        assert_eq!(check(given), Ok(wanted));
        assert_eq!(
            check(json!({"name": "x", "count": 3.0, "keys": null})),
            Ok(json!({"name": "x", "count": 3}))
        );
    }

    #[test]
    fn a_wrong_argument_is_named_with_what_would_do() {
        let takes = "example takes name, count, dry_run, keys, updates";
        for (given, message) in [
            (
                json!({"dryRun": true}),
                format!(r#"unknown argument "dryRun"; the nearest is "dry_run"; {takes}"#),
            ),
            (
                json!({"title": "x"}),
                format!(r#"unknown argument "title"; the nearest is "name"; {takes}"#),
            ),
            (
                json!({"name": null}),
                format!(r#""name" is missing; {takes}"#),
            ),
            (
                json!({"count": -1}),
                r#"the argument "count" must be from 0 to 4294967295"#.into(),
            ),
            (
                json!({"count": 1.5}),
                r#"the argument "count" must be a whole number"#.into(),
            ),
            (
                json!({"dry_run": "yes"}),
                r#"the argument "dry_run" must be true or false"#.into(),
            ),
            (
                json!({"keys": "a"}),
                r#"the argument "keys" must be an array of strings, such as ["a", "b"]"#.into(),
            ),
            (
                json!({"name": 1.10}),
                r#"the argument "name" must be a string; quote it, since 1.10 would arrive as 1.1"#
                    .into(),
            ),
        ] {
            assert_eq!(check(given), Err(message));
        }
    }
}
