use devkit_outline::AddressError;

/// Why a document cannot be read or changed as asked. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what each variant means")]
pub enum Error {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("{0}")]
    Argument(&'static str),

    #[error("the front matter is not valid {language}: {cause}; mend it with md_replace_text")]
    BrokenFrontMatter { language: &'static str, cause: String },
    #[error(
        "this front matter cannot be changed without touching other keys (aliases or a flow mapping, say); use \
         md_replace_text"
    )]
    EntangledFrontMatter,
    #[error("{0:?} is both in updates and in remove_keys; name it once")]
    SetAndRemoved(String),
}
