//! Is this allowed? Decisions are pure, and each comes with its reason. Only [`versions`], [`stops`] and [`spending`]
//! touch Postgres, to keep what those decisions read.

pub mod containment;
mod file;
pub mod schema;
pub mod spending;
pub mod stops;
pub mod tools;
pub mod versions;

pub use file::{Budgets, Policy, Rule, SHIPPED};
