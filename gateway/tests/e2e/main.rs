//! The built programs, driven from outside as clients drive them.
//!
//! The services' programs are found beside the gateway's, so run these with `cargo test --workspace`.
#![allow(clippy::unwrap_used, reason = "the helpers of tests fail as tests do")]

mod commands;
mod documents;
mod files;
mod harness;
mod markdown;
mod tasks;
mod web;
