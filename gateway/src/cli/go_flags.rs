//! nixdevkit is written in Go, where a long flag may have one dash and a switch may have a value.

use std::ffi::OsString;

const SWITCHES: [&str; 2] = ["http", "stdio"];
const WITH_VALUES: [&str; 2] = ["address", "ignore"];

/// A command line with nixdevkit's flags in the form that clap takes.
pub(super) fn translate(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words = words.into_iter().peekable();
    let mut translated = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.to_str().and_then(|word| word.strip_prefix('-'));
        let Some(flag) = flag.map(|flag| flag.strip_prefix('-').unwrap_or(flag)) else {
            translated.push(word);
            continue;
        };
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        match value {
            // What follows `--` is no flag.
            None if name.is_empty() => translated.extend([word].into_iter().chain(&mut words)),
            None | Some("true" | "1") if SWITCHES.contains(&name) => {
                translated.push(format!("--{name}").into())
            }
            Some("false" | "0") if SWITCHES.contains(&name) => {}
            Some(_) if WITH_VALUES.contains(&name) => translated.push(format!("--{flag}").into()),
            // The value may start with a dash, as the regex `-old$` does. With two it is the next
            // flag.
            None if WITH_VALUES.contains(&name) => {
                let value = words.next_if(|value| !value.as_encoded_bytes().starts_with(b"--"));
                let mut joined = OsString::from(format!("--{name}"));
                joined.extend(value.into_iter().flat_map(|value| ["=".into(), value]));
                translated.push(joined);
            }
            _ => translated.push(word),
        }
    }
    translated
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(line: &str) -> String {
        translate(line.split(' ').map(OsString::from))
            .join(" ".as_ref())
            .into_string()
            .unwrap()
    }

    #[test]
    fn one_dash_becomes_two() {
        assert_eq!(
            translated("devkit -http -address :80 -ignore=a root"),
            "devkit --http --address=:80 --ignore=a root"
        );
    }

    #[test]
    fn a_switch_may_have_a_value() {
        assert_eq!(
            translated("devkit -http=true --stdio=false"),
            "devkit --http"
        );
    }

    #[test]
    fn values_and_paths_are_left_alone() {
        assert_eq!(
            translated("devkit -h -ignore -http -- -stdio"),
            "devkit -h --ignore=-http -- -stdio"
        );
    }
}
