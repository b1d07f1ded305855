//! Runs each case twice: with the services embedded, and with each in a process of its own.

mod client;
mod collector;
mod http;
mod program;
mod tree;

use std::ops::{Deref, DerefMut};

use serde_json::Value;

pub(crate) use self::client::{Client, Reply, initialize};
pub(crate) use self::collector::{Collector, Received, attribute};
pub(crate) use self::http::{Response, call_message, message};
#[cfg(target_os = "linux")]
pub(crate) use self::program::skip;
pub(crate) use self::program::{Program, command, eventually, start_with_input};
pub(crate) use self::tree::{Tree, make_pipe};

/// What a case starts from.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    files: Vec<(String, Vec<u8>)>,
    variables: Vec<(String, String)>,
    flags: Vec<String>,
}

/// A client of a gateway, with its root and its services.
pub(crate) struct Devkit {
    client: Client,
    /// Markdown, files and web; or none if they are embedded.
    pub(crate) services: Vec<Program>,
    pub(crate) root: Tree,
}

impl Setup {
    pub(crate) fn file(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.files
            .push((path.to_owned(), content.as_ref().to_vec()));
        self
    }

    /// A variable for the services, wherever they run.
    pub(crate) fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Flags for the gateway.
    pub(crate) fn flags(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|&flag| flag.to_owned()));
        self
    }

    /// Configures a shell script as the command `go`.
    pub(crate) fn script(self, body: &str) -> Self {
        self.file(
            ".nixdevkit/config.ini",
            "[commands]\nlist=go\ngo_cmdline=sh go.sh\n",
        )
        .file("go.sh", body)
    }

    /// Runs a case embedded and then split, each time on a new root.
    pub(crate) fn each(&self, case: impl Fn(&mut Devkit)) {
        case(&mut self.embedded());
        case(&mut self.split());
    }

    pub(crate) fn embedded(&self) -> Devkit {
        let root = self.tree();
        let client = Client::start(
            command("devkit")
                .args(&self.flags)
                .arg(root.path())
                .envs(self.variables.clone()),
        );
        Devkit {
            client,
            services: Vec::new(),
            root,
        }
    }

    pub(crate) fn split(&self) -> Devkit {
        let root = self.tree();
        let mut gateway = command("devkit");
        let services = ["markdown", "files", "web"].map(|name| {
            let mut service = command(&format!("devkit-{name}"));
            let service = Program::listen(
                service
                    .args((name != "web").then(|| root.path()))
                    .envs(self.variables.clone()),
            );
            gateway.args([format!("--{name}-url"), service.url()]);
            service
        });
        Devkit {
            client: Client::start(gateway.args(&self.flags)),
            services: services.into(),
            root,
        }
    }

    /// A gateway on HTTP, with its services embedded.
    pub(crate) fn http(&self) -> (Program, Tree) {
        let root = self.tree();
        let mut gateway = command("devkit");
        (
            Program::listen(
                gateway
                    .arg("--http")
                    .args(&self.flags)
                    .arg(root.path())
                    .envs(self.variables.clone()),
            ),
            root,
        )
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    pub(crate) fn tree(&self) -> Tree {
        let tree = Tree::new();
        self.files
            .iter()
            .for_each(|(path, content)| tree.write(path, content));
        tree
    }
}

impl Devkit {
    /// Calls a tool that must fail, change nothing and keep the root's host path to itself.
    #[track_caller]
    pub(crate) fn refuses(&mut self, tool: &str, arguments: Value) -> Reply {
        let before = self.root.snapshot();
        let names_root = arguments
            .to_string()
            .contains(self.root.path().to_str().unwrap());
        let reply = self.attempt(tool, arguments.clone());
        assert!(
            reply.failed,
            "{tool} {arguments:.300} should fail, but gave {reply:?}"
        );
        assert!(
            names_root || !reply.text.contains(self.root.path().to_str().unwrap()),
            "{reply:?}"
        );
        assert_eq!(
            self.root.snapshot(),
            before,
            "{tool} was refused, but changed files"
        );
        reply
    }
}

impl Deref for Devkit {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Devkit {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}
