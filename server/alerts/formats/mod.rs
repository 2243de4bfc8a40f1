//! Which tool wrote this record, and what does it say?

use std::{io::Read, ops::ControlFlow};

use crate::domain::{Alert, Timestamp};

/// What a record cannot say about itself.
#[derive(Clone, Debug)]
pub struct Context {
    /// For times written without a zone.
    pub zone: chrono_tz::Tz,
    pub received: Timestamp,
    pub mapping: Option<Mapping>,
}

/// An admin's choice of fields for a JSON or CSV shape that Vigie does not know.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mapping {}

#[derive(Debug)]
pub struct Record {
    /// Where it starts in the input, from 1.
    pub line: u64,
    /// Enough to read this record again on its own: a CSV row comes with its header.
    pub raw: Vec<u8>,
    pub reading: Reading,
}

#[derive(Debug)]
pub enum Reading {
    Alert(Box<Alert>),
    /// Well formed, but no alert: a Suricata flow record, say.
    Ignored,
    Rejected(String),
}

/// Why reading stopped before the end of the input. Records already handed over stand.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unreadable(String),
}

/// Hands each record of `input` to `sink`, in order, without holding the input in memory.
pub fn read(
    _input: impl Read,
    _context: &Context,
    _sink: impl FnMut(Record) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    unimplemented!()
}
