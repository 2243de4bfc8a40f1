//! How does every change get on the record?
//!
//! A [`Change`] is a transaction that can only commit together with its signed audit entry.

mod entry;
mod keys;
mod search;
mod verify;

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

pub use entry::{Entry, Event};
use keys::Keys;
pub use search::search;
use sqlx::{PgConnection, PgPool, Postgres, Transaction};
pub use verify::{Verification, verify};

use crate::{
    domain::{Actor, Result},
    platform::{
        DataDir,
        database::{self, Lock},
    },
};

/// The database, and the key that signs its changes.
#[derive(Clone)]
pub struct Store {
    pub pool: PgPool,
    keys: Arc<Keys>,
}

impl Store {
    pub async fn open(pool: PgPool, data_dir: &DataDir) -> anyhow::Result<Self> {
        let chain_has_begun = sqlx::query_scalar!(r#"select exists (select from audit_log) as "begun!""#);
        let keys = Keys::open(data_dir, chain_has_begun.fetch_one(&pool).await?)?;
        Ok(Self { pool, keys: Arc::new(keys) })
    }

    pub async fn begin(&self) -> Result<Change> {
        Ok(Change { tx: self.pool.begin().await?, keys: self.keys.clone() })
    }

    /// For several reads that must agree, such as a clearance check and what it guards.
    pub async fn snapshot(&self) -> Result<Transaction<'static, Postgres>> {
        Ok(self.pool.begin_with("begin isolation level repeatable read read only").await?)
    }

    /// Vouches for something outside the log. The purpose keeps one kind of signature from standing in for another.
    pub fn sign(&self, purpose: &str, digest: &[u8]) -> [u8; 64] {
        self.keys.sign(&[purpose.as_bytes(), digest].concat())
    }

    pub fn has_signed(&self, purpose: &str, digest: &[u8], signature: &[u8]) -> bool {
        self.keys.has_signed(&[purpose.as_bytes(), digest].concat(), signature)
    }

    /// Records something that changed nothing else, such as a refusal.
    pub async fn record(&self, actor: &Actor, event: Event) -> Result<()> {
        self.begin().await?.commit(actor, event).await
    }
}

/// Rolls back when dropped.
pub struct Change {
    tx: Transaction<'static, Postgres>,
    keys: Arc<Keys>,
}

impl Change {
    pub async fn commit(self, actor: &Actor, event: Event) -> Result<()> {
        self.commit_all(actor, [event]).await
    }

    #[tracing::instrument(name = "audit", skip_all)]
    pub async fn commit_all(mut self, actor: &Actor, events: impl IntoIterator<Item = Event>) -> Result<()> {
        database::lock(&mut self.tx, Lock::AuditChain).await?;
        for event in events {
            self.append(actor, event).await?;
        }
        Ok(self.tx.commit().await?)
    }

    async fn append(&mut self, actor: &Actor, event: Event) -> Result<()> {
        let tip = sqlx::query!(
            r#"select clock_timestamp() as "now!", seq as "seq?", hash as "hash?"
               from (select) as always left join (select seq, hash from audit_log order by seq desc limit 1) as tip on true"#
        )
        .fetch_one(&mut *self.tx)
        .await?;
        let entry = Entry {
            version: entry::FORMAT_VERSION,
            seq: tip.seq.unwrap_or(0) + 1,
            previous: hex::encode(tip.hash.unwrap_or_default()),
            key_id: self.keys.id(),
            at: tip.now,
            actor: actor.name.clone(),
            session: actor.session,
            event,
        };
        let text = serde_json::to_string(&entry)?;
        let hash = entry::hash(&text);
        let signature = self.keys.sign(&hash);
        sqlx::query!(
            "insert into audit_log (seq, entry, hash, signature) values ($1, $2, $3, $4)",
            entry.seq,
            text,
            &hash,
            &signature,
        )
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }
}

impl Deref for Change {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.tx
    }
}

impl DerefMut for Change {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.tx
    }
}
