//! Text, on strings and bytes.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod decoding;
mod deltas;
mod patterns;
mod replacements;
mod splices;
