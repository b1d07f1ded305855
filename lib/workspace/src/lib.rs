//! The only code that touches Devkit's root: confined paths, walks, settings and transactions.
//!
//! A program opens a [`Root`] once, and gets a [`Workspace`] from it for each request. The types lead the way from
//! there. Only [`Workspace::resolve`] and walks make a [`VisiblePath`]; only reading one gives the [`Origin`] that
//! a rewrite needs; and only [`Workspace::transact`] hands out the [`Plan`] that takes it.
//!
//! ```
//! use devkit_workspace::{Error, Mode, Root, Settings};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("a.txt"), "one\r\ntwo\r\n")?;
//! let workspace = Root::open(Some(folder.path()), &Settings::default())?.enter()?;
//! workspace.transact("edit", Mode::Apply, |plan| {
//!     let (origin, text) = workspace.read_text(&workspace.resolve("a.txt")?)?;
//!     let edited = origin.spliced(&text, &[text.replace_lines(1..2, &["2"])])?;
//!     plan.rewrite(&origin, edited.into_bytes(), None)?;
//!     Ok::<_, Error>(())
//! })?;
//! assert_eq!(std::fs::read(folder.path().join("a.txt"))?, b"one\r\n2\r\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disk;
mod error;
mod journal;
mod path;
mod read;
mod root;
mod settings;
mod walk;
mod write;

pub use disk::{Kind, Metadata};
pub use error::Error;
pub use path::VisiblePath;
pub use read::{Access, MAX_FILE_BYTES, Origin, Stamp, TextStream};
pub use root::{Root, Workspace};
pub use settings::{Config, MarkdownSettings, Settings};
pub use walk::{Scope, Walk, in_order};
pub use write::{Entry, FileState, Mode, OwnFile, Plan, Removal, Reversal, Template};
