//! The outside services of the tests: real servers where they run here, and mocks of their contracts where not.

pub mod active_directory;
pub mod chat;
pub mod crowdsec;
pub mod defender;
pub mod entra;
pub mod falcon;
pub mod inference;
pub mod jira;
mod loopback;
pub mod misp;
pub mod mock;
pub mod receiver;
pub mod slapd;
pub mod smtp;
pub mod splunk;
pub mod wazuh;
