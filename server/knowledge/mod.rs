//! Which documents does the team keep, and which passage answers a question?

pub mod documents;
mod index;
mod markdown;
mod search;

pub use index::Index;
pub use search::{Passage, passage};
