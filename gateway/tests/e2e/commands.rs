//! The commands tools.
