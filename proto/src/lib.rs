//! The gRPC API of Devkit's services: the code generated from `devkit/`, and the conventions that
//! go with it.

mod context;
mod failure;
mod method;
mod value;

pub use method::Method;

/// A hash of all the protos, apart from their comments.
pub const PROTOS_HASH: &str = env!("PROTOS_HASH");

/// The request header by which a caller says which protos it was built from.
pub const PROTOS_HEADER: &str = "devkit-protos";

/// The largest message that is decoded: a 16 MiB request, with room for its framing.
pub const MAX_MESSAGE_BYTES: usize = 17 << 20;

/// The response header by which a service says, with `true` or `false`, whether its workspace is
/// read-only.
pub const READ_ONLY_HEADER: &str = "devkit-read-only";

/// The encoded descriptors of every package, for gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

macro_rules! package {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub mod $name {
            /// Version 1.
            #[allow(missing_docs, clippy::all, clippy::unwrap_used, clippy::wildcard_imports)]
            pub mod v1 {
                include!(concat!(env!("OUT_DIR"), "/devkit.", stringify!($name), ".v1.rs"));
            }
        }
    };
}

package!(
    /// What all services have in common.
    service
);
package!(
    /// Markdown documents, by section.
    markdown
);
package!(
    /// Web pages as Markdown, and search.
    web
);
package!(
    /// Files, commands and tasks.
    files
);
