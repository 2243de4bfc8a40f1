//! Vigie as its users meet it, on a real Postgres. `scripts/test` provides one.

// Helpers outside `#[test]` functions are test code too.
#![allow(clippy::unwrap_used)]

mod forward;
pub mod harness;
mod model;
mod polling;
mod syslog;
