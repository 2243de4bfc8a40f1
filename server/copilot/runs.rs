//! How is a narrative requested and kept?
//!
//! Each sentence is stored as it passes, so any replica can stream it and a crash loses none.

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, types::Json};

use crate::{
    audit::{Event, Store},
    domain::{Actor, GroupId, IncidentId, Job, Permission, Result, RunId, Timestamp},
    guard::claims::{Fault, Span, Standing},
    incidents,
    platform::jobs,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    pub evidence: GroupId,
    #[serde(flatten)]
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Text {
    Model {
        standing: Standing,
        spans: Vec<Span>,
    },
    Code {
        spans: Vec<Span>,
    },
    /// The sentence itself is not kept.
    Withheld {
        fault: Fault,
    },
}

pub struct Run {
    pub id: RunId,
    pub model: Option<String>,
    pub sentences: Json<Vec<Sentence>>,
    pub left_out: Vec<String>,
    /// How many alerts the incident had when this was written.
    pub alert_count: i64,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shares {
    pub model: usize,
    pub code: usize,
    pub withheld: usize,
}

impl Shares {
    pub fn of(sentences: &[Sentence]) -> Self {
        let mut shares = Self::default();
        for sentence in sentences {
            *match sentence.text {
                Text::Model { .. } => &mut shares.model,
                Text::Code { .. } => &mut shares.code,
                Text::Withheld { .. } => &mut shares.withheld,
            } += 1;
        }
        shares
    }
}

/// Does nothing while one is already being written.
pub async fn request(store: &Store, who: &Actor, incident: IncidentId) -> Result<()> {
    let user = who.person_with(Permission::Triage)?;
    let mut change = store.begin().await?;
    let incident = incidents::hold(&mut change, who, incident).await?;
    let insert = sqlx::query_scalar!(
        "insert into runs (incident_id, requested_by, sensitivity) values ($1, $2, $3) on conflict do nothing returning id",
        incident.id.0,
        user.0,
        incident.sensitivity as _,
    );
    let Some(run) = insert.fetch_optional(&mut *change).await? else { return Ok(()) };
    jobs::enqueue(&mut change, Job::Narrate { run }).await?;
    change
        .commit(who, Event::new("run.requested", run).sensitivity(incident.sensitivity).with("incident", incident.id))
        .await
}

pub async fn latest(pool: &PgPool, who: &Actor, incident: IncidentId) -> Result<Option<Run>> {
    who.require(Permission::ReadAlerts)?;
    let run = sqlx::query_as!(
        Run,
        r#"select id, model, sentences as "sentences: _", left_out, alert_count, finished_at from runs
           where incident_id = $1 and sensitivity <= $2 order by id desc limit 1"#,
        incident.0,
        who.clearance as _,
    );
    Ok(run.fetch_optional(pool).await?)
}
