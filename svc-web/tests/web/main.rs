//! The `devkit-web` program, called by gRPC, against servers that each test starts on loopback.

#![allow(
    clippy::unwrap_used,
    reason = "a failed step of a test's set-up fails the test"
)]

mod articles;
mod documentation;
mod encodings;
mod fetching;
mod guard;
mod markup;
mod oversize;
mod program;
mod proxy;
mod search;
mod site;
mod tls;
mod views;
