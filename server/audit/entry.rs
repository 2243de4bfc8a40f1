//! What does one entry of the log say?

use std::{collections::BTreeMap, fmt::Display};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{Sensitivity, SessionId, Timestamp, text};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub seq: i64,
    /// The hash of the entry before, in hex; empty for the first.
    pub previous: String,
    pub key_id: String,
    pub at: Timestamp,
    pub actor: String,
    pub session: Option<SessionId>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Event {
    /// `noun.verb`, such as `action.approved`.
    pub action: String,
    /// `noun:id`, such as `action:12`.
    pub subject: String,
    /// A reader with less clearance sees the entry without its details.
    pub sensitivity: Sensitivity,
    pub details: BTreeMap<String, String>,
}

impl Event {
    /// `id` identifies the noun of `action`.
    pub fn new(action: &str, id: impl Display) -> Self {
        let noun = action.split('.').next().unwrap_or_default();
        let (action, subject) = (action.to_owned(), text::storable(&format!("{noun}:{id}")));
        Self { action, subject, sensitivity: Sensitivity::Internal, details: BTreeMap::new() }
    }

    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.details.insert(name.to_owned(), text::storable(&value.to_string()));
        self
    }

    pub fn sensitivity(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity, ..self }
    }
}

pub fn hash(stored: &str) -> [u8; 32] {
    Sha256::digest(stored).into()
}
