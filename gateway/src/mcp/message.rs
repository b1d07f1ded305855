//! Bytes into JSON-RPC messages, with an answer for those that are none.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rmcp::ErrorData;
use rmcp::model::{CallToolRequest, ClientJsonRpcMessage, JsonRpcRequest, RequestId};
use serde::Serialize;

/// 16 MiB of arguments, and the message around them.
pub(crate) const MAX_BYTES: usize = (16 << 20) + (64 << 10);

/// How much of each end of a broken message is searched for its ID.
pub(super) const END_BYTES: usize = 512;

/// The error response to something that is no message.
#[derive(Debug, Serialize)]
pub(crate) struct Rejection {
    jsonrpc: &'static str,
    id: Option<RequestId>,
    error: ErrorData,
}

pub(crate) fn parse(bytes: &[u8]) -> Result<ClientJsonRpcMessage, Box<Rejection>> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    // rmcp finds a message's type by trying each in turn, and nearly all are calls.
    if let Ok(call) = serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(bytes) {
        return Ok(ClientJsonRpcMessage::request(call.request.into(), call.id));
    }
    serde_json::from_slice(without_null_arguments(bytes).as_deref().unwrap_or(bytes)).map_err(
        |error| {
            let error = if !error.is_data() {
                ErrorData::parse_error(format!("not valid JSON: {error}"), None)
            } else if bytes.trim_ascii_start().starts_with(b"[") {
                ErrorData::invalid_request(
                    "batches are not supported; send each message on its own",
                    None,
                )
            } else {
                ErrorData::invalid_request("not a JSON-RPC 2.0 message", None)
            };
            Rejection::new(error, bytes)
        },
    )
}

/// The message without its `"arguments": null`, if it has that. Go's clients send it, and rmcp
/// refuses it.
pub(crate) fn without_null_arguments(bytes: &[u8]) -> Option<Vec<u8>> {
    // `initialize` comes here, and compiling a regex would take a tenth of the time to its reply.
    const KEY: &[u8] = br#""arguments""#;
    memchr::memmem::find_iter(bytes, KEY)
        .filter_map(|at| {
            bytes[at + KEY.len()..]
                .trim_ascii_start()
                .strip_prefix(b":")
        })
        .find(|value| value.trim_ascii_start().starts_with(b"null"))?;
    let mut message: serde_json::Value = serde_json::from_slice(bytes).ok()?;
    let removed = message
        .get_mut("params")?
        .as_object_mut()?
        .remove("arguments")?;
    removed.is_null().then(|| message.to_string().into_bytes())
}

impl Rejection {
    /// Refuses a message of which only the `ends` were kept.
    pub(crate) fn too_large(ends: &[u8]) -> Box<Self> {
        Self::new(
            ErrorData::invalid_request(
                "the request is over 16 MiB; send it in smaller parts",
                None,
            ),
            ends,
        )
    }

    fn new(error: ErrorData, bytes: &[u8]) -> Box<Self> {
        Box::new(Self {
            jsonrpc: "2.0",
            id: salvage_id(bytes),
            error,
        })
    }
}

/// Without its ID, a client would wait for ever. Clients put it before or after `params`, so it is
/// near one end.
fn salvage_id(bytes: &[u8]) -> Option<RequestId> {
    const ID: &str = r#""id"\s*:\s*(-?\d+|"[^"\\]*")"#;
    static PATTERNS: LazyLock<[Option<Regex>; 2]> = LazyLock::new(|| {
        [
            format!(r"^\s*\{{[^{{]*?{ID}"),
            format!(r"{ID}[^{{}}]*\}}\s*$"),
        ]
        .map(|pattern| Regex::new(&pattern).ok())
    });
    let ends = [
        &bytes[..bytes.len().min(END_BYTES)],
        &bytes[bytes.len().saturating_sub(END_BYTES)..],
    ];
    let found = PATTERNS
        .iter()
        .zip(ends)
        .find_map(|(pattern, end)| pattern.as_ref()?.captures(end))?;
    serde_json::from_slice(&found[1]).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn id_and_code(line: &str) -> (Value, Value) {
        let rejection = json!(parse(line.as_bytes()).unwrap_err());
        (rejection["id"].clone(), rejection["error"]["code"].clone())
    }

    #[test]
    fn only_null_arguments_are_removed_however_they_are_spaced() {
        let cleaned = |message: &str| without_null_arguments(message.as_bytes());
        for message in [
            r#"{"params":{"arguments":null}}"#,
            "{\"params\": {\"arguments\" :\n\tnull}}",
        ] {
            assert_eq!(cleaned(message).unwrap(), br#"{"params":{}}"#);
        }
        for message in [
            r#"{"params":{"arguments":{}}}"#,
            r#"{"params":{"arguments":{"arguments":null}}}"#,
            r#"{"params":["arguments",null]}"#,
        ] {
            assert_eq!(cleaned(message), None, "{message}");
        }
    }

    #[test]
    fn a_broken_request_is_answered_under_its_own_id() {
        assert_eq!(
            id_and_code(r#"{"jsonrpc":"2.0","id":7,"params":{"a":"\ud800"}}"#),
            (json!(7), json!(-32700))
        );
        assert_eq!(
            id_and_code(r#"{"params":{"id":1,"a":"\ud800"},"id":"x"}"#),
            (json!("x"), json!(-32700))
        );
        assert_eq!(id_and_code(r#"{"id":3}"#), (json!(3), json!(-32600)));
        assert_eq!(id_and_code(r#"{"params":{"id":1}"#).1, json!(-32700));
        assert_eq!(
            id_and_code(r#"{"params":{"id":1}}"#),
            (json!(null), json!(-32600))
        );
    }
}
