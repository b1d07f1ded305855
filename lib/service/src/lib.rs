//! What every Devkit program shares: start-up and shutdown, tokens, TLS, limits, health and
//! telemetry.
//!
//! A service crate builds a [`Service`]. Its own program hands that to [`serve`]; the gateway calls
//! [`Service::embed`] instead, and gets the same stack of layers without a socket.

mod access;
mod address;
mod args;
mod batched;
mod blocking;
mod budget;
mod grpc;
mod incoming;
mod layers;
mod lifecycle;
mod peer;
mod program;
mod reload;
mod routes;
mod service;
pub mod telemetry;
mod tls;
mod token;

pub use access::{Access, Denial};
pub use address::Address;
pub use args::{LogFormat, ProgramArgs, without_empty_variable};
pub use batched::Batched;
pub use blocking::blocking;
pub use budget::Budget;
pub use grpc::{Grpc, RawRequest, RawResponse};
pub use layers::limit::CallLimit;
pub use lifecycle::{GRACE, Lifecycle, termination};
pub use peer::Peer;
pub use program::{Threads, run, serve};
pub use reload::{Reloaded, Sources};
pub use routes::GeneratedServer;
pub use service::Service;
pub use tls::{Certificate, Trust, is_loopback};
pub use token::{Token, bearer, read_token};
