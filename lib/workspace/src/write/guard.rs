//! The one place where a planned write meets the guards.

use devkit_guards::{Setting, Write};
use devkit_text::{Splice, Text};

use crate::error::Error;
use crate::path::VisiblePath;
use crate::root::Workspace;

/// These count as Markdown beside what the Markdown tools are set to take.
const MARKDOWN_EXTENSIONS: [&str; 3] = [".md", ".mdx", ".markdown"];
/// A larger file is not parsed only to be guarded.
const MAX_MARKDOWN_BYTES: usize = 5 << 20;

impl Workspace {
    /// Fails if a write to a file looks like a slip, unless the caller has used `force`.
    pub fn guard(&self, path: &VisiblePath, write: Write<'_>, force: bool) -> Result<(), Error> {
        if force {
            return Ok(());
        }
        let can_be_parsed = || {
            let mut documents = [write.old, write.new].into_iter();
            documents
                .all(|document| document.text.as_str().len() <= MAX_MARKDOWN_BYTES && document.check_headings().is_ok())
        };
        let is_markdown = self.is_named_as_markdown(path) && can_be_parsed();
        devkit_guards::check(write, Setting { is_markdown, reply_bytes: self.settings().max_output() }).or_else(
            |slip| {
                // It would be no use to force a write that is refused anyway.
                self.check_unprotected(path)?;
                Err(Error::Slip { path: path.to_string(), slip })
            },
        )
    }

    fn is_named_as_markdown(&self, path: &VisiblePath) -> bool {
        let name = path.path.name().to_string_lossy().to_lowercase();
        let configured = self.root.markdown_extensions.iter().map(String::as_str);
        MARKDOWN_EXTENSIONS.into_iter().chain(configured).any(|extension| name.ends_with(extension))
    }
}

/// Devkit's own files lose only whole lines and values, so a wrong guess could spoil nothing but the new text.
pub(super) fn check_own(path: &VisiblePath, text: &Text, splices: &[Splice]) -> Result<(), Error> {
    if text.charset().is_single_byte_guess() && splices.iter().any(|splice| !splice.text.is_ascii()) {
        return Err(Error::Refused(format!(
            "{path} is not UTF-8, and {} is only a guess; keep to ASCII, or have the user save it as UTF-8 or name \
             its encoding with --encoding",
            text.charset().encoding().name()
        )));
    }
    Ok(())
}
