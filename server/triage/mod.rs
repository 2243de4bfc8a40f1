//! What does Vigie suggest for a group?
//!
//! Scoring is pure: `suggestion` pools what the `casebook` recalls with the `context` and the model's reading. The
//! [`Desk`] feeds it from Postgres, and the [`dry_run`] from files.

pub mod backtest;
mod casebook;
pub mod context;
mod desk;
pub mod dry_run;
mod grounds;
pub mod handover;
pub mod memory;
pub mod overview;
mod profile;
pub mod runbooks;
mod scores;
pub mod shift;
mod suggestion;
#[cfg(test)]
mod tests;
mod vocabulary;
mod weights;

pub use desk::Desk;
