use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::program::TIMEOUT;
use super::{Program, Reply};

/// A response whose body has not been read. The request was HTTP/1.0, so the body is not chunked.
pub(crate) struct Response {
    pub(crate) status: u16,
    /// In lower case.
    pub(crate) head: String,
    body: BufReader<TcpStream>,
}

impl Program {
    /// Sends a request such as `GET /sse` without waiting for the response.
    pub(crate) fn open(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let usual = [
            "Host: localhost",
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
        ];
        let is_given = |usual: &&str| {
            headers
                .iter()
                .any(|given| given.split(':').next() == usual.split(':').next())
        };
        let headers = usual
            .iter()
            .filter(|header| !is_given(header))
            .chain(headers)
            .map(|header| format!("{header}\r\n"));
        let head = format!(
            "{request} HTTP/1.0\r\nContent-Length: {}\r\n{}\r\n",
            body.len(),
            headers.collect::<String>()
        );
        let mut stream = TcpStream::connect(self.address()).unwrap();
        stream.write_all((head + body).as_bytes()).unwrap();
        stream
    }

    pub(crate) fn http(&self, request: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.open(request, headers, body))
    }

    /// Calls a tool at `/mcp`.
    #[track_caller]
    pub(crate) fn attempt(&self, tool: &str, arguments: Value) -> Reply {
        Reply::of(
            &self
                .http("POST /mcp", &[], &call_message(tool, arguments))
                .json(),
        )
    }
}

pub(crate) fn message(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

pub(crate) fn call_message(tool: &str, arguments: Value) -> String {
    message("tools/call", json!({"name": tool, "arguments": arguments}))
}

impl Response {
    pub(crate) fn read(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let mut body = BufReader::new(stream);
        let head: Vec<_> = body
            .by_ref()
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        Self {
            status: head[0].split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.join("\n").to_lowercase(),
            body,
        }
    }

    pub(crate) fn text(self) -> String {
        std::io::read_to_string(self.body).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        let text = self.text();
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("not JSON: {text}"))
    }

    /// The data of the next server-sent event, unless the stream ends.
    pub(crate) fn event(&mut self) -> Option<String> {
        let mut lines = self.body.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| {
            Some(line.strip_prefix("data:")?.trim().to_owned()).filter(|data| !data.is_empty())
        })
    }
}
