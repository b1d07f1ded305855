use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::program::{Program, TIMEOUT};

/// An MCP client on a gateway's stdin and stdout.
pub(crate) struct Client {
    pub(crate) program: Program,
    incoming: Receiver<Value>,
    /// What has arrived and not been asked for, notifications included.
    pub(crate) unclaimed: Vec<Value>,
    last_id: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) note: String,
    pub(crate) failed: bool,
}

/// The parameters of `initialize`.
pub(crate) fn initialize(revision: &str) -> Value {
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
}

impl Client {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut client = Self::uninitialized(command);
        let id = client.request("initialize", initialize("2025-06-18"));
        client.response(id);
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub(crate) fn uninitialized(command: &mut Command) -> Self {
        let mut program = Program::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let stdout = BufReader::new(program.child.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(serde_json::from_str(&line.ok()?).unwrap()).ok())
        });
        Self {
            program,
            incoming,
            unclaimed: Vec::new(),
            last_id: 0,
        }
    }

    /// Calls a tool that must succeed.
    #[track_caller]
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.attempt(tool, arguments);
        assert!(!reply.failed, "{tool} failed: {}", reply.text);
        reply
    }

    #[track_caller]
    pub(crate) fn attempt(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.send(tool, arguments);
        self.reply(id)
    }

    /// Starts a call without waiting, and gives its ID.
    pub(crate) fn send(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub(crate) fn reply(&mut self, id: u64) -> Reply {
        Reply::of(&self.response(id))
    }

    pub(crate) fn tools(&mut self) -> Vec<Value> {
        let id = self.request("tools/list", json!({}));
        self.response(id)["result"]["tools"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub(crate) fn tool_names(&mut self) -> Vec<String> {
        self.tools()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect()
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write_line(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.write_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub(crate) fn write_line(&mut self, line: impl AsRef<[u8]>) {
        self.program
            .child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    pub(crate) fn close_stdin(&mut self) {
        self.program.child.stdin.take();
    }

    #[track_caller]
    pub(crate) fn response(&mut self, id: u64) -> Value {
        self.message(|message| message["id"] == id)
    }

    /// Waits for the first message that `is_wanted`.
    #[track_caller]
    pub(crate) fn message(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(index);
            }
            match self.incoming.recv_timeout(TIMEOUT) {
                Ok(message) => self.unclaimed.push(message),
                Err(error) => panic!("no answer ({error}); the log has: {}", self.program.log()),
            }
        }
    }
}

impl Reply {
    /// Reads a JSON-RPC response to `tools/call`.
    #[track_caller]
    pub(crate) fn of(response: &Value) -> Self {
        let blocks = response["result"]["content"]
            .as_array()
            .unwrap_or_else(|| panic!("no result: {response}"));
        let text = |index: usize| {
            blocks
                .get(index)
                .map_or("", |block| block["text"].as_str().unwrap())
                .to_owned()
        };
        Self {
            text: text(0),
            note: text(1),
            failed: response["result"]["isError"] == true,
        }
    }

    /// A Markdown tool's envelope.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub(crate) fn metadata(&self) -> Value {
        self.json()["metadata"].take()
    }
}
