//! The workspace as a service uses it, on real files, processes and mounts.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod confinement;
mod contention;
mod damage;
mod history;
mod machine;
mod planted;
mod portable;
mod sandbox;
mod secrets;
mod settings;
mod stored;
mod transactions;
mod walks;
mod writes;
