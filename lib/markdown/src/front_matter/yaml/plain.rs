//! What a scalar without quotes means, by YAML 1.2's core schema.

use serde_json::Value;

/// A number that JSON cannot hold exactly stays text, and so does one with a leading zero, which
/// 1.1 reads as octal.
pub(super) fn value(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = unsigned.strip_prefix(prefix) {
            let magnitude = i64::from_str_radix(digits, radix)
                .ok()
                .filter(|_| !digits.starts_with(['+', '-']))?;
            return Some(
                if text.starts_with('-') {
                    -magnitude
                } else {
                    magnitude
                }
                .into(),
            );
        }
    }
    if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        let has_leading_zero = unsigned.len() > 1 && unsigned.starts_with('0');
        return text
            .parse::<i64>()
            .ok()
            .filter(|_| !has_leading_zero)
            .map(Value::from);
    }
    text.parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())
        .map(Value::from)
}
