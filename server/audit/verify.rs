//! Is the log as it was written?

use futures_util::TryStreamExt;

use super::{Entry, Store, entry, keys::Keys};
use crate::domain::{Result, text};

#[derive(Debug, PartialEq)]
pub enum Verification {
    Intact { entries: i64 },
    Broken { seq: i64, fault: &'static str },
}

impl std::fmt::Display for Verification {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Intact { entries } => write!(f, "The chain is intact up to entry {}.", text::thousands(*entries)),
            Self::Broken { seq, fault } => write!(f, "Entry {seq} {fault}."),
        }
    }
}

struct Row {
    seq: i64,
    entry: String,
    hash: Vec<u8>,
    signature: Vec<u8>,
}

pub async fn verify(store: &Store) -> Result<Verification> {
    let mut rows =
        sqlx::query_as!(Row, "select seq, entry, hash, signature from audit_log order by seq").fetch(&store.pool);
    let (mut entries, mut previous) = (0, Vec::new());
    while let Some(row) = rows.try_next().await? {
        entries += 1;
        if let Some(fault) = fault(&row, entries, &previous, &store.keys) {
            return Ok(Verification::Broken { seq: entries, fault });
        }
        previous = row.hash;
    }
    Ok(Verification::Intact { entries })
}

fn fault(row: &Row, seq: i64, previous: &[u8], keys: &Keys) -> Option<&'static str> {
    if row.seq != seq {
        return Some("is missing");
    }
    match serde_json::from_str::<Entry>(&row.entry) {
        _ if row.hash != entry::hash(&row.entry) => Some("does not match its hash"),
        Err(_) => Some("is unreadable"),
        Ok(entry) if entry.key_id != keys.id() => Some("names a key that this data directory does not hold"),
        Ok(_) if !keys.has_signed(&row.hash, &row.signature) => Some("has a bad signature"),
        Ok(entry) if entry.seq != seq || entry.previous != hex::encode(previous) => Some("is out of place"),
        Ok(_) => None,
    }
}
