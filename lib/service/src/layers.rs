//! What happens around each RPC on the serving side.

pub(crate) mod auth;
pub(crate) mod limit;
pub(crate) mod panic;
pub(crate) mod protos;
