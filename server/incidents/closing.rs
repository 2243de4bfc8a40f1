//! How does an incident end?

use super::{Status, membership};
use crate::{
    alerts::verdicts,
    audit::Store,
    domain::{Actor, Error, IncidentId, Permission, Result, Verdict, text},
    platform::database::{self, Lock},
};

/// Gives `verdict` to each of its undecided groups. `groups_seen` is how many the person had on screen.
pub async fn close(
    store: &Store,
    who: &Actor,
    id: IncidentId,
    verdict: Verdict,
    reason: &str,
    groups_seen: i64,
) -> Result<()> {
    who.require(Permission::ManageIncidents)?;
    let reason = text::required("reason", reason, verdicts::MAX_REASON)?;
    let mut change = store.begin().await?;
    let incident = super::hold(&mut change, who, id).await?;
    if incident.groups != groups_seen {
        return Err(Error::conflict(
            "This incident's groups changed while you were reading. Open it again and review them.",
        ));
    }
    sqlx::query!("update incidents set status = 'closed' where id = $1", id.0).execute(&mut *change).await?;
    let groups = membership::group_ids(&mut change, id).await?;
    let mut events = verdicts::close(&mut change, who, &groups, verdict, &reason).await?;
    events.push(incident.event("incident.closed").with("verdict", verdict).with("reason", reason));
    change.commit_all(who, events).await
}

/// Its groups keep their verdicts.
pub async fn reopen(store: &Store, who: &Actor, id: IncidentId) -> Result<()> {
    who.require(Permission::ManageIncidents)?;
    let mut change = store.begin().await?;
    database::lock(&mut change, Lock::Incidents).await?;
    let incident = super::get(&mut *change, who, id).await?;
    if incident.status != Status::Closed {
        return Err(Error::Conflict(format!("INC-{id} is not closed.")));
    }
    sqlx::query!("update incidents set status = 'open' where id = $1", id.0).execute(&mut *change).await?;
    change.commit(who, incident.event("incident.reopened")).await
}
