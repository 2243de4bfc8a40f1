//! What does a new user see before connecting a source?

pub mod scenario;
