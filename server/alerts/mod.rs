//! How do records become alerts, and alerts become the rows of the queue?

pub mod formats;
pub mod group;
pub mod grouping;
pub mod ingest;
pub mod precedents;
pub mod priority;
pub mod queue;
pub mod ranking;
pub mod records;
pub mod rejected;
pub mod storage;
pub mod survey;
pub mod verdicts;
