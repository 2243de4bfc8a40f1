//! How do records become alerts, and alerts become groups?

pub mod formats;
pub mod group;
pub mod grouping;
