//! The `line_range` argument. A read forgives what an edit must not.

use devkit_proto::files::v1::LineRange;
use devkit_proto::service::v1::Reason;
use tonic::Status;

/// An end that is missing or not a number is open. Without a colon it is not clear what is meant.
pub(super) fn lenient(text: &str) -> Result<LineRange, Status> {
    match text.split_once(':') {
        Some((start, end)) => Ok(LineRange {
            start: number(start).unwrap_or(0),
            end: number(end),
        }),
        None if text.trim().is_empty() => Ok(LineRange::default()),
        None => Err(malformed(text)),
    }
}

/// Only an end that is missing is open.
pub(super) fn strict(text: &str) -> Result<LineRange, Status> {
    let is_end = |end: &str| end.trim().is_empty() || number(end).is_some();
    match text.split_once(':') {
        Some((start, end)) if is_end(start) && is_end(end) => lenient(text),
        _ => Err(malformed(text)),
    }
}

/// Shows the right form for the lines that the text seems to mean, counting from 1.
fn malformed(text: &str) -> Status {
    let numbers: Vec<_> = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(number)
        .take(3)
        .collect();
    let example = match numbers[..] {
        [line] if line > 0 => format!("line {line} is {}:{line}", line - 1),
        [first, last] if (1..=last).contains(&first) => {
            format!("lines {first} to {last} are {}:{last}", first - 1)
        }
        _ => "line 5 is 4:5".to_owned(),
    };
    Reason::InvalidLineRange.status(format!(
        "line_range \"{text:.40}\" is not of the form from:to, which counts from 0 and excludes \
         to; {example}"
    ))
}

/// A number too large to hold is past the end of any file.
fn number(text: &str) -> Option<u64> {
    let digits = text.trim();
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.parse().unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_read_takes_as_open_an_edit_refuses() {
        for (text, start, end) in [("-1:2", 0, Some(2)), ("1:x", 1, None), ("1:2:3", 1, None)] {
            assert_eq!(
                (lenient(text).unwrap(), strict(text).is_err()),
                (LineRange { start, end }, true),
                "{text}"
            );
        }
        assert_eq!(
            strict(" 2 : 99999999999999999999 ").unwrap(),
            LineRange {
                start: 2,
                end: Some(u64::MAX)
            }
        );
        assert_eq!(strict(":").unwrap(), LineRange::default());
    }

    #[test]
    fn a_range_without_a_colon_is_shown_in_the_right_form() {
        for (text, example) in [
            ("12-40", "lines 12 to 40 are 11:40"),
            ("12", "line 12 is 11:12"),
            ("all", "is 4:5"),
        ] {
            assert!(
                lenient(text).unwrap_err().message().ends_with(example),
                "{text}"
            );
        }
    }
}
