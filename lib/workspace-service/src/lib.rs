//! What joins `devkit-workspace`, which knows nothing of protocols, to the services that work on a
//! root.

mod call;
mod flags;
mod messages;

pub use call::{Call, capabilities, serve};
pub use flags::WorkspaceArgs;
pub use messages::{change, status};
