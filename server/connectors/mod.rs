//! How does Vigie reach what lies outside it? One file or folder for each service.

pub mod blocklist;
