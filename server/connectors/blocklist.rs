//! What is on the built-in blocklist, which firewalls poll as plain text?
//!
//! Every read filters by expiry, so a block ends on time even when no worker is running.

use std::net::IpAddr;

use ipnet::IpNet;
use sqlx::{PgConnection, PgExecutor};

use crate::{
    domain::{ActionId, Clearance, Result, Sensitivity, Timestamp},
    policy::containment::Permit,
};

pub const NAME: &str = "Built-in blocklist";
pub const PATH: &str = "/feeds/blocklist.txt";

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Entry {
    pub address: IpAddr,
    pub until: Timestamp,
}

/// In order of address, each once.
pub async fn read(db: impl PgExecutor<'_>, clearance: Clearance) -> Result<Vec<Entry>> {
    let rows = sqlx::query!(
        r#"select address, max(entries.expires_at) as "until!"
           from blocklist_entries as entries join actions on actions.id = action_id
           where entries.expires_at > now() and sensitivity <= $1 group by address order by address"#,
        clearance as _
    );
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| Entry { address: row.address.addr(), until: row.until })
        .collect())
}

/// One address a line and nothing else, which every firewall accepts.
pub async fn feed(db: impl PgExecutor<'_>) -> Result<String> {
    Ok(read(db, Sensitivity::Restricted).await?.iter().map(|entry| format!("{}\n", entry.address)).collect())
}

pub async fn apply(db: &mut PgConnection, action: ActionId, permit: Permit, until: Timestamp) -> Result<()> {
    let address = IpNet::from(permit.containment().target());
    sqlx::query!("insert into blocklist_entries values ($1, $2, $3)", action.0, address, until).execute(db).await?;
    Ok(())
}

pub async fn undo(db: &mut PgConnection, action: ActionId) -> Result<()> {
    sqlx::query!("delete from blocklist_entries where action_id = $1", action.0).execute(db).await?;
    Ok(())
}
