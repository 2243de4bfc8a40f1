//! Vigie as its users meet it, on a real Postgres. `scripts/test` provides one.

// Helpers outside `#[test]` functions are test code too.
#![allow(clippy::unwrap_used)]

mod actions;
mod audit;
mod casework;
mod commands;
mod demo;
mod forward;
mod guarantees;
pub mod harness;
mod identity;
mod incidents;
mod ingest;
mod jobs;
mod knowledge;
mod lookups;
mod model;
mod narrative;
mod polling;
mod queue;
pub mod services;
mod shift;
mod suggestions;
mod suppression;
mod syslog;
mod web;
