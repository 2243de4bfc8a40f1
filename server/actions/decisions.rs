//! What may a lead decide about an action?

use sqlx::PgConnection;

use super::{Action, Status, review::review};
use crate::{
    assets::Assets,
    audit::Store,
    connectors::blocklist,
    domain::{ActionId, Actor, Error, Job, Permission, Result, UserId, text},
    platform::jobs,
};

/// `digest` is that of the review which the lead had on screen.
pub async fn approve(store: &Store, assets: &Assets, who: &Actor, id: ActionId, digest: &str) -> Result<()> {
    let mut change = store.begin().await?;
    let (lead, action) = lock_as_lead(&mut change, who, id, Status::Proposed).await?;
    let review = review(&mut change, assets, who, &action).await?;
    review.decision.map_err(Error::Forbidden)?;
    if review.read_at >= action.valid_until {
        return Err(Error::conflict("This proposal has lapsed. Review the evidence and propose it again."));
    }
    if review.digest != digest {
        return Err(Error::conflict(
            "The blocklist changed since you opened this screen. Open it again for a fresh diff.",
        ));
    }
    sqlx::query!(
        "update actions set status = 'approved', decided_by = $2, decided_at = now(), approved_digest = $3, note = null
         where id = $1",
        id.0,
        lead.0,
        digest,
    )
    .execute(&mut *change)
    .await?;
    jobs::enqueue(&mut change, Job::Execute { action: id }).await?;
    change.commit(who, action.event("action.approved").with("digest", digest)).await
}

pub async fn reject(store: &Store, who: &Actor, id: ActionId, reason: &str) -> Result<()> {
    let reason = text::required("reason", reason, 2000)?;
    let mut change = store.begin().await?;
    let (lead, action) = lock_as_lead(&mut change, who, id, Status::Proposed).await?;
    sqlx::query!(
        "update actions set status = 'rejected', decided_by = $2, decided_at = now(), note = $3 where id = $1",
        id.0,
        lead.0,
        reason,
    )
    .execute(&mut *change)
    .await?;
    change.commit(who, action.event("action.rejected").with("reason", reason)).await
}

/// Needs no second person: the inverse was approved together with the action.
pub async fn undo(store: &Store, who: &Actor, id: ActionId) -> Result<()> {
    let mut change = store.begin().await?;
    let (_, action) = lock_as_lead(&mut change, who, id, Status::Verified).await?;
    blocklist::undo(&mut change, id).await?;
    super::set_status(&mut change, id, Status::Undone, Some(&format!("Undone by {}.", who.name))).await?;
    change.commit(who, action.event("action.undone")).await
}

async fn lock_as_lead(db: &mut PgConnection, who: &Actor, id: ActionId, expected: Status) -> Result<(UserId, Action)> {
    let lead = who.person_with(Permission::ApproveActions)?;
    if who.session.is_none() {
        return Err(Error::Forbidden("Only a signed-in person can decide an action; a token cannot.".into()));
    }
    let action = super::lock(db, who, id).await?;
    if action.status != expected {
        return Err(Error::Conflict(format!("This action is now {}, so nothing was changed.", action.status)));
    }
    Ok((lead, action))
}
