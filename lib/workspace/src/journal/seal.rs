//! A line of JSON behind its checksum, so that damage which leaves it valid JSON is still noticed.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gives `HASH JSON`, with no line end.
pub(super) fn seal(value: &impl Serialize) -> io::Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(format!("{} {json}", checksum(&json)))
}

/// Space after the JSON does not count.
pub(super) fn unseal<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let (hash, json) = std::str::from_utf8(line)
        .ok()?
        .trim_ascii_end()
        .split_once(' ')?;
    if hash == checksum(json) {
        serde_json::from_str(json).ok()
    } else {
        None
    }
}

fn checksum(json: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(json.as_bytes()))
}
