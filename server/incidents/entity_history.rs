//! Where has one entity been seen? Only groups and incidents that the reader may open count, in every figure.

use std::collections::BTreeMap;

use sqlx::{PgConnection, types::Json};

use super::Status;
use crate::{
    audit::Store,
    domain::{Actor, Entity, GroupId, IncidentId, Permission, Result, Role, Severity, Timestamp, Verdict},
};

pub const PAGE_ROWS: i64 = 50;
const MOST_INCIDENTS: i64 = 20;
const MOST_COMPANIONS: i64 = 15;

pub struct History {
    pub totals: Totals,
    /// One page, latest first.
    pub appearances: Vec<Appearance>,
    pub incidents: Vec<Involvement>,
    /// What shares the most groups with it, and how many.
    pub companions: Vec<(Entity, i64)>,
}

pub struct Totals {
    pub groups: i64,
    pub alerts: i64,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
    pub true_positives: i64,
    pub harmless: i64,
    /// No sensor has vouched for it.
    pub only_in_text: bool,
}

pub struct Appearance {
    pub group: GroupId,
    pub title: String,
    pub source: String,
    pub severity: Severity,
    pub role: Role,
    /// Of the group's alerts, those that name the entity.
    pub alerts: i64,
    pub last_seen: Timestamp,
    pub activity: Json<BTreeMap<i64, i64>>,
    pub verdict: Option<Verdict>,
}

pub struct Involvement {
    pub id: IncidentId,
    pub title: String,
    pub status: Status,
    pub severity: Severity,
}

pub async fn of(store: &Store, who: &Actor, entity: &Entity, page: u32) -> Result<History> {
    who.require(Permission::ReadAlerts)?;
    let mut db = store.snapshot().await?;
    Ok(History {
        totals: totals(&mut db, who, entity).await?,
        appearances: appearances(&mut db, who, entity, page).await?,
        incidents: incidents(&mut db, who, entity).await?,
        companions: companions(&mut db, who, entity).await?,
    })
}

async fn totals(db: &mut PgConnection, who: &Actor, entity: &Entity) -> Result<Totals> {
    let totals = sqlx::query_as!(
        Totals,
        r#"select count(*) as "groups!", coalesce(sum(alerts), 0)::bigint as "alerts!",
                  min(first_seen) as first_seen, max(last_seen) as last_seen,
                  count(*) filter (where verdict = 'true_positive') as "true_positives!",
                  count(*) filter (where verdict <> 'true_positive') as "harmless!",
                  coalesce(max(origin) = 'text', false) as "only_in_text!"
           from entity_groups($1, $2, $3) as seen join groups on id = seen.group_id left join verdicts using (group_id)"#,
        entity.kind as _,
        entity.value,
        who.clearance as _,
    );
    Ok(totals.fetch_one(db).await?)
}

async fn appearances(db: &mut PgConnection, who: &Actor, entity: &Entity, page: u32) -> Result<Vec<Appearance>> {
    let appearances = sqlx::query_as!(
        Appearance,
        r#"select groups.id as "group", title, name as source, severity, role as "role!", alerts as "alerts!", last_seen,
                  activity as "activity: _", verdict as "verdict?"
           from entity_groups($1, $2, $3) as seen join groups on id = seen.group_id
           join sources on sources.id = source_id left join verdicts using (group_id)
           order by last_seen desc, groups.id offset $4 limit $5"#,
        entity.kind as _,
        entity.value,
        who.clearance as _,
        i64::from(page) * PAGE_ROWS,
        PAGE_ROWS,
    );
    Ok(appearances.fetch_all(db).await?)
}

async fn incidents(db: &mut PgConnection, who: &Actor, entity: &Entity) -> Result<Vec<Involvement>> {
    let incidents = sqlx::query_as!(
        Involvement,
        "select id, title, status, severity from incidents
         where sensitivity <= $3 and id in (
             select incident_id from entity_groups($1, $2, $3) join incident_groups using (group_id)
             union select incident_root(incident_id) from sightings where kind = $1 and value = $2 and group_id is null
         )
         order by status, id desc limit $4",
        entity.kind as _,
        entity.value,
        who.clearance as _,
        MOST_INCIDENTS,
    );
    Ok(incidents.fetch_all(db).await?)
}

pub async fn companions(db: &mut PgConnection, who: &Actor, entity: &Entity) -> Result<Vec<(Entity, i64)>> {
    let rows = sqlx::query!(
        r#"select kind, value, max(sightings.origin) as "origin!", count(distinct group_id) as "groups!"
           from entity_groups($1, $2, $3) join sightings using (group_id)
           where (kind, value) <> ($1, $2) group by kind, value order by 3 desc, 4 desc, value limit $4"#,
        entity.kind as _,
        entity.value,
        who.clearance as _,
        MOST_COMPANIONS,
    );
    let companions = rows.fetch_all(db).await?.into_iter().map(|row| {
        (Entity { kind: row.kind, value: row.value, origin: row.origin, role: Role::Related, field: None }, row.groups)
    });
    Ok(companions.collect())
}
