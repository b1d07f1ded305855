//! What git would leave out of a walk, worked out from its files. Git itself is never run.

mod patterns;
mod repository;
mod rules;

pub(crate) use self::rules::{Rules, Verdict};
