//! What may an auditor read of the log?

use super::{Entry, Store};
use crate::domain::{Actor, Permission, Result, text::storable};

/// Newest first. `text` is a subject such as `action:12`, or the start of an action such as `user.`.
pub async fn search(store: &Store, who: &Actor, text: &str, before: Option<i64>, limit: i64) -> Result<Vec<Entry>> {
    who.require(Permission::ReadAudit)?;
    let stored = sqlx::query_scalar!(
        "select entry from audit_log
         where (subject = $1 or starts_with(action, $1)) and ($2::bigint is null or seq < $2)
         order by seq desc limit $3",
        storable(text.trim()),
        before,
        limit,
    )
    .fetch_all(&store.pool)
    .await?;
    // An entry that no longer parses is for `verify` to name; it must not take the page down with it.
    let mut entries: Vec<Entry> = stored.iter().filter_map(|entry| serde_json::from_str(entry).ok()).collect();
    for entry in entries.iter_mut().filter(|entry| entry.event.sensitivity > who.clearance) {
        entry.event.details.clear();
    }
    Ok(entries)
}
