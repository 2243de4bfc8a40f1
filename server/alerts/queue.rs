//! Which groups does someone see, and in what order?

use std::collections::BTreeMap;

use sqlx::{PgPool, types::Json};

use super::{
    group::{Breadth, Group},
    ranking::Suggestion,
    storage,
};
use crate::domain::{
    Actor, Entity, Error, GroupId, IncidentId, Permission, Result, Sensitivity, Severity, Timestamp, Verdict, text,
    vocabulary,
};

vocabulary! {
    #[derive(Default)]
    pub enum Status as "group_status" { #[default] Open, Escalated, Closed }
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub status: Option<Status>,
    pub at_least: Option<Severity>,
    pub source: Option<String>,
    /// Part of a title, a rule or an entity.
    pub text: Option<String>,
    pub ids: Option<Vec<GroupId>>,
}

pub struct Row {
    pub id: GroupId,
    pub title: String,
    pub source: String,
    pub rule: String,
    pub severity: Severity,
    pub sensitivity: Sensitivity,
    pub breadth: Breadth,
    pub status: Status,
    pub priority: i16,
    pub priority_floor: i16,
    pub priority_reasons: Vec<String>,
    pub alert_count: i64,
    pub last_seen: Timestamp,
    pub anchor: Json<Vec<Entity>>,
    pub activity: Json<BTreeMap<i64, i64>>,
    pub suggestion: Option<Json<Suggestion>>,
    pub owner: Option<String>,
    /// Only one that the reader may open.
    pub incident: Option<IncidentId>,
    pub verdict: Option<Verdict>,
    pub verdict_reason: Option<String>,
    pub decided_by: Option<String>,
    pub decided_at: Option<Timestamp>,
    /// How many rows match the filter, on all pages.
    pub matching: i64,
}

pub async fn list(pool: &PgPool, who: &Actor, filter: &Filter, offset: i64, limit: i64) -> Result<Vec<Row>> {
    who.require(Permission::ReadAlerts)?;
    let rows = sqlx::query_as!(
        Row,
        r#"with page as (
               select id, count(*) over () as matching from groups
               where sensitivity <= $1 and ($2::group_status is null or status = $2)
                 and ($3::severity is null or severity >= $3)
                 and ($4::text is null or source_id = (select id from sources where name = $4))
                 and ($5::text is null or strpos(lower(title), lower($5)) > 0 or lower(rule) = lower($5)
                      or exists (select from sightings where group_id = groups.id and strpos(lower(value), lower($5)) > 0))
                 and ($6::bigint[] is null or id = any ($6))
               order by priority desc, last_seen desc, id offset $7 limit $8
           )
           select g.id, g.title, sources.name as source, rule, g.severity, g.sensitivity, breadth, g.status, priority,
                  priority_floor, priority_reasons, alert_count, last_seen, matching as "matching!",
                  anchor as "anchor: _", activity as "activity: _", suggestion as "suggestion: _",
                  owners.name as "owner?", incidents.id as "incident?", verdict as "verdict?",
                  verdicts.reason as "verdict_reason?", deciders.name as "decided_by?", decided_at as "decided_at?"
           from page join groups as g using (id) join sources on sources.id = source_id
           left join users as owners on owners.id = owner_id
           left join incident_groups on incident_groups.group_id = g.id
           left join incidents on incidents.id = incident_id and incidents.sensitivity <= $1
           left join verdicts on verdicts.group_id = g.id
           left join users as deciders on deciders.id = decided_by
           order by priority desc, last_seen desc, g.id"#,
        who.clearance as _,
        filter.status as _,
        filter.at_least as _,
        filter.source.as_deref().map(text::storable),
        filter.text.as_deref().map(|text| text::storable(text.trim())),
        filter.ids.as_deref() as _,
        offset,
        limit,
    );
    Ok(rows.fetch_all(pool).await?)
}

pub async fn get(pool: &PgPool, who: &Actor, id: GroupId) -> Result<(Row, Group)> {
    let row = list(pool, who, &Filter { ids: Some(vec![id]), ..Filter::default() }, 0, 1).await?.pop();
    let stored = storage::load(&mut *pool.acquire().await?, &[id]).await?.pop();
    row.zip(stored.map(|stored| stored.group)).ok_or(Error::NotFound("group"))
}

/// How many groups have each status.
pub async fn sizes(pool: &PgPool, who: &Actor) -> Result<BTreeMap<Status, i64>> {
    let rows = sqlx::query!(
        r#"select status, count(*) as "groups!" from groups where sensitivity <= $1 group by status"#,
        who.clearance as _
    );
    Ok(rows.fetch_all(pool).await?.into_iter().map(|row| (row.status, row.groups)).collect())
}
