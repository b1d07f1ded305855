//! Markdown documents and their front matter, as functions of text: a document goes in, and splices come out.

mod document;
mod error;
pub mod front_matter;

pub use document::{Document, parse};
pub use error::Error;
