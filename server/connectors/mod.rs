//! How does Vigie reach what lies outside it? One file or folder for each service.

pub mod blocklist;
pub mod http;
pub mod opensearch;
pub mod vault;
