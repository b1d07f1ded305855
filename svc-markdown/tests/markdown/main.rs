//! The Markdown service on real files, through its generated client.
#![allow(clippy::unwrap_used, reason = "the helpers of tests fail as tests do")]

mod find;
mod harness;
mod links;
mod properties;
