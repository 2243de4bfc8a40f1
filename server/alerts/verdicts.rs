//! How does a person decide a group? Nothing else closes one.

use sqlx::PgConnection;

use super::{queue::Status, ranking, storage};
use crate::{
    audit::{Event, Store},
    domain::{Actor, Error, GroupId, Job, Permission, Result, Sensitivity, Verdict, text},
    platform::jobs,
};

pub const MAX_REASON: usize = 2000;

/// `variants_seen` is how many the analyst had on screen: a verdict must not cover one that came in since.
pub async fn record(
    store: &Store,
    who: &Actor,
    id: GroupId,
    verdict: Verdict,
    reason: &str,
    variants_seen: usize,
) -> Result<()> {
    let mut change = store.begin().await?;
    let group = lock(&mut change, who, id).await?;
    if group.status == Status::Closed {
        return Err(Error::conflict("Someone else has just decided this group. Open it again to see their verdict."));
    }
    if group.variants != variants_seen as i32 {
        return Err(Error::conflict(
            "A new variant joined this group while you were reading. Open it again and review it.",
        ));
    }
    let events = close(&mut change, who, &[id], verdict, reason).await?;
    change.commit_all(who, events).await
}

/// Gives one verdict to those of `ids` that have none. The caller has checked clearance.
pub async fn close(
    db: &mut PgConnection,
    who: &Actor,
    ids: &[GroupId],
    verdict: Verdict,
    reason: &str,
) -> Result<Vec<Event>> {
    let user = who.person_with(Permission::Triage)?;
    let reason = text::remark("reason", reason, MAX_REASON)?;
    let ids = storage::lock_unclosed(db, ids).await?;
    let closed = sqlx::query!(
        "with recorded as (
             insert into verdicts (group_id, verdict, reason, decided_by) select unnest($1::bigint[]), $2, $3, $4
         )
         update groups set status = 'closed' where id = any ($1) returning id, sensitivity",
        &ids as _,
        verdict as _,
        reason,
        user.0,
    );
    let closed = closed.fetch_all(&mut *db).await?;
    reconsider_similar(db, &ids).await?;
    let events = closed.into_iter().map(|group| {
        Event::new("group.decided", group.id)
            .sensitivity(group.sensitivity)
            .with("verdict", verdict)
            .with("reason", &reason)
    });
    Ok(events.collect())
}

pub async fn reopen(store: &Store, who: &Actor, id: GroupId) -> Result<()> {
    let mut change = store.begin().await?;
    let group = lock(&mut change, who, id).await?;
    if group.status != Status::Closed {
        return Err(Error::conflict("This group is not closed."));
    }
    sqlx::query!(
        "with gone as (delete from verdicts where group_id = $1) update groups set status = 'open' where id = $1",
        id.0
    )
    .execute(&mut *change)
    .await?;
    reconsider_similar(&mut change, &[id]).await?;
    change.commit(who, Event::new("group.reopened", id).sensitivity(group.sensitivity)).await
}

/// Makes `who` the group's owner, or leaves it with none.
pub async fn take(store: &Store, who: &Actor, id: GroupId, own: bool) -> Result<()> {
    let mut change = store.begin().await?;
    let group = lock(&mut change, who, id).await?;
    let owner = who.user.filter(|_| own).map(|user| user.0);
    sqlx::query!("update groups set owner_id = $2 where id = $1", id.0, owner).execute(&mut *change).await?;
    change
        .commit(who, Event::new(if own { "group.taken" } else { "group.released" }, id).sensitivity(group.sensitivity))
        .await
}

pub struct Locked {
    pub status: Status,
    pub sensitivity: Sensitivity,
    pub title: String,
    variants: i32,
}

/// Locks a group that `who` may triage.
pub async fn lock(db: &mut PgConnection, who: &Actor, id: GroupId) -> Result<Locked> {
    who.require(Permission::Triage)?;
    let group = sqlx::query_as!(
        Locked,
        r#"select status, sensitivity, title, jsonb_array_length(variants) as "variants!" from groups
           where id = $1 and sensitivity <= $2 for no key update"#,
        id.0,
        who.clearance as _,
    );
    group.fetch_optional(db).await?.ok_or(Error::NotFound("group"))
}

/// A verdict is a precedent for its rule's other groups, and bears on linking.
async fn reconsider_similar(db: &mut PgConnection, decided: &[GroupId]) -> Result<()> {
    let similar = sqlx::query!(
        "select id, priority from groups
         where status <> 'closed' and (source_id, rule) in (select source_id, rule from groups where id = any ($1))",
        decided as _
    );
    let similar = similar.fetch_all(&mut *db).await?;
    ranking::request_suggestions(db, similar.iter().map(|group| (group.id, group.priority))).await?;
    jobs::enqueue(db, Job::Link).await
}
