//! The tasks tools.
