//! What do the workers do with an action? Each step can run twice and take effect once.

use anyhow::anyhow;
use sqlx::PgConnection;

use super::{Action, Status, review::review};
use crate::{
    assets::Assets,
    audit::Store,
    connectors::blocklist,
    domain::{ActionId, Actor, Job, Result, Sensitivity},
    identity::users,
    platform::{database, jobs},
    policy::containment::{PROPOSAL_LIFETIME, Permit},
};

pub async fn execute(store: &Store, assets: &Assets, id: ActionId) -> Result<()> {
    let (vigie, mut change) = (Actor::automation(), store.begin().await?);
    let action = super::lock(&mut change, &vigie, id).await?;
    if action.status != Status::Approved {
        return Ok(());
    }
    let permit = match permit_as_approved(&mut change, assets, &action).await? {
        Ok(permit) => permit,
        Err(objection) => {
            sqlx::query!(
                "update actions set status = 'proposed', decided_by = null, decided_at = null, approved_digest = null, note = $2
                 where id = $1",
                id.0,
                format!("An earlier approval was voided, and nothing ran. {objection}"),
            )
            .execute(&mut *change)
            .await?;
            jobs::enqueue(&mut change, Job::Expire { action: id }).await?;
            return change.commit(&vigie, action.event("action.voided").with("reason", objection)).await;
        }
    };

    let (address, until) =
        (action.containment.target(), database::now(&mut *change).await? + action.containment.duration());
    blocklist::apply(&mut change, id, permit, until).await?;
    let entries = blocklist::read(&mut *change, Sensitivity::Restricted).await?;
    if !entries.iter().any(|entry| entry.address == address && entry.until >= until) {
        return Err(anyhow!("{address} is not on the blocklist after being added").into());
    }
    sqlx::query!("update actions set status = 'verified', expires_at = $2 where id = $1", id.0, until)
        .execute(&mut *change)
        .await?;
    jobs::enqueue_at(&mut change, Job::Expire { action: id }, until).await?;
    change.commit(&vigie, action.event("action.executed").with("read_back", "present").with("until", until)).await
}

/// Rights, policy and state are all checked again: any of them may have changed since the approval.
async fn permit_as_approved(db: &mut PgConnection, assets: &Assets, action: &Action) -> Result<Result<Permit, String>> {
    let approver = match action.decider {
        Some(lead) => users::actor(&mut *db, lead).await?,
        None => None,
    };
    let Some(approver) = approver else { return Ok(Err("The approver's account is disabled.".into())) };
    let review = review(db, assets, &approver, action).await?;
    Ok(match review.decision {
        Ok(_) if action.approved_digest.as_ref() != Some(&review.digest) => {
            Err("The blocklist changed after the approval.".into())
        }
        Ok(_) if action.decided_at.is_none_or(|approved| review.read_at - approved > PROPOSAL_LIFETIME) => {
            Err("No worker ran it while its evidence was fresh.".into())
        }
        decision => decision,
    })
}

/// Ends a proposal or a block whose time is up, or else comes back when it will be.
pub async fn expire(store: &Store, id: ActionId) -> Result<()> {
    let (vigie, mut change) = (Actor::automation(), store.begin().await?);
    let action = super::lock(&mut change, &vigie, id).await?;
    let (deadline, next, event) = match (action.status, action.expires_at) {
        (Status::Proposed, _) => (action.valid_until, Status::Lapsed, "action.lapsed"),
        (Status::Verified, Some(until)) => (until, Status::Expired, "action.expired"),
        _ => return Ok(()),
    };
    if deadline > database::now(&mut *change).await? {
        drop(change);
        return jobs::enqueue_at(&mut *store.pool.acquire().await?, Job::Expire { action: id }, deadline).await;
    }
    blocklist::undo(&mut change, id).await?;
    super::set_status(&mut change, id, next, None).await?;
    change.commit(&vigie, action.event(event)).await
}
