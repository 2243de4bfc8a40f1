//! What is a service asked when Vigie only reads, and what is a person told through one?

use crate::domain::Timestamp;

/// A search of logs. Every part is a value: none is ever read as syntax.
#[derive(Clone, Debug)]
pub struct LogQuery {
    /// One of the connector's setting `indices`.
    pub index: String,
    /// Each must occur in some field, as it is written.
    pub phrases: Vec<String>,
    pub hours: u32,
    pub limit: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Latest first.
    pub records: Vec<Record>,
    /// How many match, where the service says.
    pub total: Option<u64>,
    /// Why the service may have missed some, other than the limit.
    pub partial: Option<String>,
    /// There are more than the limit.
    pub has_more: bool,
}

/// All of it may have been written by an attacker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub time: Option<Timestamp>,
    pub title: String,
    /// Nested names are joined with dots.
    pub fields: Vec<(String, String)>,
}

/// For e-mail, Slack or Teams.
#[derive(Clone, Debug)]
pub struct Bulletin {
    /// Vigie's own words.
    pub headline: String,
    /// May quote an attacker, and may be empty. It is already defanged.
    pub detail: String,
    /// A page of Vigie, which asks whoever opens it to sign in.
    pub link: String,
}
