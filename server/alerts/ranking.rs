//! How do stored groups keep their priority and suggestion up to date?

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, types::Json};

use super::{precedents, priority::Priority, storage};
use crate::{
    assets::Assets,
    audit::{Event, Store},
    domain::{Actor, GroupId, Job, PassageId, Result, Verdict},
    platform::jobs,
};

/// Vigie's opinion of a group. It decides nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub verdict: Verdict,
    pub confidence: f32,
    pub unsure: bool,
    /// Of a true positive, whichever verdict is the likeliest.
    pub odds: f32,
    pub reasons: Vec<String>,
    /// The SHA-256 of the model that was asked.
    pub model: Option<String>,
    pub passage: Option<PassageId>,
}

pub async fn save_suggestion(store: &Store, assets: &Assets, id: GroupId, suggestion: &Suggestion) -> Result<()> {
    let mut change = store.begin().await?;
    let update = sqlx::query_scalar!(
        "update groups set suggestion = $2 where id = $1 and status <> 'closed' returning sensitivity",
        id.0,
        Json(suggestion) as _,
    );
    let Some(sensitivity) = update.fetch_optional(&mut *change).await? else { return Ok(()) };
    rank(&mut change, assets, &[id]).await?;
    let event = Event::new("group.suggested", id)
        .sensitivity(sensitivity)
        .with("verdict", suggestion.verdict)
        .with("confidence", format!("{:.2}", suggestion.confidence))
        .with("model", suggestion.model.as_deref().unwrap_or("none"));
    change.commit(&Actor::automation(), event).await
}

pub async fn save_passages(store: &Store, passages: Vec<(GroupId, Option<PassageId>)>) -> Result<()> {
    let (groups, passages): (Vec<_>, Vec<_>) = passages.into_iter().unzip();
    let mut change = store.begin().await?;
    storage::lock_unclosed(&mut change, &groups).await?;
    sqlx::query!(
        "update groups set suggestion = suggestion || jsonb_build_object('passage', new.passage)
         from unnest($1::bigint[], $2::bigint[]) as new (id, passage) where groups.id = new.id",
        &groups as _,
        passages as _,
    )
    .execute(&mut *change)
    .await?;
    let event = Event::new("queue.runbooks_matched", "groups").with("groups", groups.len());
    change.commit(&Actor::automation(), event).await
}

pub async fn rank_all(store: &Store, assets: &Assets) -> Result<()> {
    for ids in storage::unclosed(&store.pool).await?.chunks(500) {
        let mut change = store.begin().await?;
        rank(&mut change, assets, ids).await?;
        jobs::enqueue(&mut change, Job::Link).await?;
        change.commit(&Actor::automation(), Event::new("queue.ranked", "groups").with("groups", ids.len())).await?;
    }
    Ok(())
}

async fn rank(db: &mut PgConnection, assets: &Assets, ids: &[GroupId]) -> Result<()> {
    storage::lock_unclosed(db, ids).await?;
    let surroundings = assets.current(db).await?;
    let mut ranked = Vec::new();
    for (source, stored) in storage::load(db, ids).await?.into_iter().into_group_map_by(|stored| stored.source) {
        let rules = stored.iter().map(|stored| stored.group.key.rule.clone()).collect_vec();
        let precedents = precedents::load(db, source, &rules).await?;
        ranked.extend(stored.iter().map(|stored| {
            let priority = Priority::of(&stored.group, stored.trust, &surroundings, &precedents);
            serde_json::json!({
                "id": stored.group.id, "floor": priority.floor, "reasons": priority.reasons,
                "priority": priority.with_odds(stored.odds),
            })
        }));
    }
    sqlx::query!(
        "update groups set priority_floor = new.floor, priority = new.priority, priority_reasons = new.reasons
         from jsonb_to_recordset($1) as new (id bigint, floor smallint, priority smallint, reasons text[])
         where groups.id = new.id",
        Json(ranked) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Asks again about every open group that `model` has not read, such as those imported before it was installed.
pub async fn request_suggestions_by(store: &Store, model: &str) -> Result<()> {
    let mut db = store.pool.acquire().await?;
    let unread = sqlx::query!(
        "select id, priority from groups
         where status <> 'closed' and suggestion ->> 'model' is distinct from $1 order by id",
        model
    );
    let unread = unread.fetch_all(&mut *db).await?;
    request_suggestions(&mut db, unread.iter().map(|row| (row.id, row.priority))).await
}

/// The most urgent group gets its suggestion first.
pub(super) async fn request_suggestions(
    db: &mut PgConnection,
    groups: impl IntoIterator<Item = (GroupId, i16)>,
) -> Result<()> {
    // One order for everyone, or two transactions could wait for each other's jobs.
    let wanted = groups.into_iter().sorted().map(|(group, priority)| (Job::Suggest { group }, priority.into()));
    jobs::enqueue_ranked(db, &wanted.collect_vec()).await
}
