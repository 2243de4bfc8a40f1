//! How does a containment step go from proposal to undo, with a person at each decision?

mod decisions;
mod execution;
mod proposal;
pub mod review;

pub use decisions::{approve, reject, undo};
pub use execution::{execute, expire};
pub use proposal::propose;
use sqlx::{PgConnection, PgExecutor, types::Json};

use crate::{
    audit::Event,
    domain::{ActionId, Actor, Error, IncidentId, Result, Sensitivity, Timestamp, UserId, vocabulary},
    incidents::entities::Provenance,
    platform::database::{self, Lock},
    policy::containment::Containment,
};

vocabulary! {
    pub enum Status as "action_status" {
        Proposed,
        Rejected,
        /// Waiting for a worker.
        Approved,
        /// Carried out and read back: in force.
        Verified,
        Undone,
        Expired,
        /// Nobody decided in time.
        Lapsed,
    }
}

pub struct Action {
    pub id: ActionId,
    pub incident: IncidentId,
    pub sensitivity: Sensitivity,
    pub containment: Json<Containment>,
    pub provenance: Json<Provenance>,
    pub reason: String,
    pub status: Status,
    pub proposer: UserId,
    pub proposer_name: String,
    pub proposed_at: Timestamp,
    pub valid_until: Timestamp,
    pub decider: Option<UserId>,
    pub decider_name: Option<String>,
    pub decided_at: Option<Timestamp>,
    pub approved_digest: Option<String>,
    pub note: Option<String>,
    pub expires_at: Option<Timestamp>,
}

impl Action {
    fn event(&self, action: &str) -> Event {
        let event = Event::new(action, self.id).sensitivity(self.sensitivity);
        event.with("containment", self.containment.0).with("incident", self.incident)
    }
}

pub async fn get(db: impl PgExecutor<'_>, who: &Actor, id: ActionId) -> Result<Action> {
    select(db, who, Some(id), None).await?.pop().ok_or(Error::NotFound("action"))
}

/// All that are waiting or in force, and the latest of the rest.
pub async fn list(db: impl PgExecutor<'_>, who: &Actor, incident: Option<IncidentId>) -> Result<Vec<Action>> {
    select(db, who, None, incident).await
}

pub async fn waiting(db: impl PgExecutor<'_>, who: &Actor) -> Result<i64> {
    let count = sqlx::query_scalar!(
        r#"select count(*) as "count!" from actions where status = 'proposed' and sensitivity <= $1"#,
        who.clearance as _
    );
    Ok(count.fetch_one(db).await?)
}

async fn select(
    db: impl PgExecutor<'_>,
    who: &Actor,
    id: Option<ActionId>,
    incident: Option<IncidentId>,
) -> Result<Vec<Action>> {
    let actions = sqlx::query_as!(
        Action,
        r#"select actions.id, incident_id as incident, sensitivity, containment as "containment: _",
                  provenance as "provenance: _", reason, status, proposed_by as proposer, proposers.name as proposer_name,
                  proposed_at, valid_until, decided_by as decider, deciders.name as "decider_name?", decided_at,
                  approved_digest, note, expires_at
           from actions join users as proposers on proposers.id = proposed_by
           left join users as deciders on deciders.id = decided_by
           where sensitivity <= $1
             and case when $2::bigint is not null then actions.id = $2
                      when $3::bigint is not null then incident_id in (select incident_family($3))
                      else status in ('proposed', 'approved', 'verified') or proposed_at > now() - interval '30 days' end
           order by actions.id desc"#,
        who.clearance as _,
        id as _,
        incident as _,
    );
    Ok(actions.fetch_all(db).await?)
}

/// Steps on actions are few and short, so one lock orders them all: no two can race.
async fn lock(db: &mut PgConnection, who: &Actor, id: ActionId) -> Result<Action> {
    database::lock(db, Lock::Blocklist).await?;
    get(db, who, id).await
}

async fn set_status(db: &mut PgConnection, id: ActionId, status: Status, note: Option<&str>) -> Result<()> {
    sqlx::query!("update actions set status = $2, note = $3 where id = $1", id.0, status as _, note)
        .execute(db)
        .await?;
    Ok(())
}
