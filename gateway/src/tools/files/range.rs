//! The `line_range` argument. A read forgives what an edit must not.

use devkit_proto::files::v1::LineRange;
use devkit_proto::service::v1::Reason;
use tonic::Status;

/// An end that is missing or not a number is open.
pub(super) fn lenient(text: &str) -> LineRange {
    let (start, end) = text.split_once(':').unwrap_or((text, ""));
    LineRange { start: number(start).unwrap_or(0), end: number(end) }
}

/// Only an end that is missing is open.
pub(super) fn strict(text: &str) -> Result<LineRange, Status> {
    let is_end = |end: &str| end.trim().is_empty() || number(end).is_some();
    match text.split_once(':') {
        Some((start, end)) if is_end(start) && is_end(end) => Ok(lenient(text)),
        _ => Err(Reason::InvalidLineRange.status(format!(
            "line_range \"{text:.40}\" is not of the form from:to, which counts from 0 and excludes to; line 5 is 4:5"
        ))),
    }
}

/// A number too large to hold is past the end of any file.
fn number(text: &str) -> Option<u64> {
    let digits = text.trim();
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_read_takes_as_open_an_edit_refuses() {
        for (text, start, end) in
            [("5", 5, None), ("-1:2", 0, Some(2)), ("1:x", 1, None), ("1:2:3", 1, None), ("1-3", 0, None)]
        {
            assert_eq!((lenient(text), strict(text).is_err()), (LineRange { start, end }, true), "{text}");
        }
        assert_eq!(strict(" 2 : 99999999999999999999 ").unwrap(), LineRange { start: 2, end: Some(u64::MAX) });
        assert_eq!(strict(":").unwrap(), LineRange::default());
    }
}
