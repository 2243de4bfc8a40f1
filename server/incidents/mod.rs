//! Which groups tell one story, and what have people done about it?

pub mod brief;
mod closing;
pub mod correlation;
pub mod edits;
pub mod entities;
pub mod linking;
pub mod membership;

pub use closing::{close, reopen};
use sqlx::{PgConnection, PgExecutor};

use crate::{
    audit::Event,
    domain::{Actor, Error, IncidentId, Permission, Result, Sensitivity, Severity, Timestamp, vocabulary},
    platform::database::{self, Lock},
};

vocabulary! {
    #[derive(Default)]
    pub enum Status as "incident_status" {
        #[default]
        Open,
        Closed,
        Merged,
        /// It has no groups left, through an undo or because linking no longer finds it.
        Dissolved,
    }
}

pub struct Incident {
    pub id: IncidentId,
    pub title: String,
    pub status: Status,
    pub severity: Severity,
    pub sensitivity: Sensitivity,
    /// Why it ranks where it does.
    pub reasons: Vec<String>,
    pub held: bool,
    pub opened_by: String,
    pub opened_at: Timestamp,
    pub merged_into: Option<IncidentId>,
    pub groups: i64,
    pub alerts: i64,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
}

impl Incident {
    fn event(&self, action: &str) -> Event {
        Event::new(action, self.id).sensitivity(self.sensitivity)
    }
}

pub async fn get(db: impl PgExecutor<'_>, who: &Actor, id: IncidentId) -> Result<Incident> {
    select(db, who, Some(id), None, 0, 1).await?.pop().ok_or(Error::NotFound("incident"))
}

/// Most urgent first.
pub async fn list(
    db: impl PgExecutor<'_>,
    who: &Actor,
    status: Status,
    offset: i64,
    limit: i64,
) -> Result<Vec<Incident>> {
    select(db, who, None, Some(status), offset, limit).await
}

async fn select(
    db: impl PgExecutor<'_>,
    who: &Actor,
    id: Option<IncidentId>,
    status: Option<Status>,
    offset: i64,
    limit: i64,
) -> Result<Vec<Incident>> {
    who.require(Permission::ReadAlerts)?;
    let incidents = sqlx::query_as!(
        Incident,
        r#"select id, title, status, severity, sensitivity, reasons, held, opened_by, opened_at, merged_into,
                  groups as "groups!", alerts as "alerts!", first_seen, last_seen
           from incidents, lateral (
               select count(*) as groups, coalesce(sum(alert_count), 0)::bigint as alerts,
                      min(first_seen) as first_seen, max(last_seen) as last_seen
               from incident_groups join groups on groups.id = group_id where incident_id = incidents.id
           ) as members
           where sensitivity <= $1 and ($2::bigint is null or id = $2) and ($3::incident_status is null or status = $3)
           order by greatest(urgency, least_urgency) desc, id offset $4 limit $5"#,
        who.clearance as _,
        id as _,
        status as _,
        offset,
        limit,
    );
    Ok(incidents.fetch_all(db).await?)
}

/// Locks an open incident for a person's work, after which automation only ever adds to it.
pub async fn hold(db: &mut PgConnection, who: &Actor, id: IncidentId) -> Result<Incident> {
    database::lock(db, Lock::Incidents).await?;
    let incident = get(&mut *db, who, id).await?;
    if incident.status != Status::Open {
        return Err(Error::Conflict(format!("INC-{id} is {}, so nothing was changed.", incident.status)));
    }
    sqlx::query!("update incidents set held = true where id = $1", id.0).execute(db).await?;
    Ok(incident)
}
