//! What is done in the root before and after a command, which writes past every transaction.
//!
//! | Step | Before | After |
//! | --- | --- | --- |
//! | `survey` | Finds the files that walks see, and those that are hidden, secret or protected | The same, judging each path as before |
//! | `covers` | Lists what a sandbox is to close | |
//! | `guarded` | Saves the secret and protected files | Puts them back |
//! | `index` | Brings a copy of all other files up to date, in the `cache` | |
//! | `overlap` | Notes which files the running commands have changed so far | |
//! | `baseline` | | Takes what tools have written meanwhile for given |
//! | `compare`, `record` | | Enter the remaining differences in the history |
//!
//! `watch` takes these steps, and `run` keeps enough on disk for another program to take the later
//! ones if this one is killed.

mod baseline;
mod cache;
mod compare;
mod covers;
mod guarded;
mod index;
mod output;
mod overlap;
mod record;
mod run;
mod secrets;
mod survey;
mod watch;

pub use self::covers::Covers;
pub use self::guarded::{Protection, PutBack};
pub use self::output::KeptOutput;
pub use self::watch::{CommandEffects, CommandWatch};
