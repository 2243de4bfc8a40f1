//! Who may propose what? The target is an entity of the incident, chosen by id: never typed or generated text.

use sqlx::types::Json;

use crate::{
    assets::Assets,
    audit::Store,
    domain::{ActionId, Actor, Error, IncidentId, Job, Permission, Result, SightingId, text},
    incidents::{self, entities},
    platform::{
        database::{self, OnConstraint},
        jobs,
    },
    policy::containment::{self, Containment, PROPOSAL_LIFETIME},
};

pub async fn propose(
    store: &Store,
    assets: &Assets,
    who: &Actor,
    incident: IncidentId,
    target: SightingId,
    minutes: u32,
    reason: &str,
) -> Result<ActionId> {
    let user = who.person_with(Permission::ProposeActions)?;
    let reason = text::required("reason", reason, 2000)?;
    let mut change = store.begin().await?;
    let incident = incidents::hold(&mut change, who, incident).await?;
    let named = entities::of(&mut change, &incident).await?.into_iter().find(|named| named.id == target);
    let named = named.ok_or(Error::NotFound("entity in this incident"))?;
    let address = named.entity.address().ok_or_else(|| Error::invalid("Only an address can be blocked."))?;

    let containment = Containment::BlockAddress { address, minutes };
    let surroundings = assets.current(&mut change).await?;
    let protected_by = surroundings.inventory.protecting(&named.entity).map(|asset| asset.name.as_str());
    if let Some(objection) =
        containment::target_checks(containment, protected_by).into_iter().find_map(|it| it.objection)
    {
        return Err(Error::Forbidden(objection));
    }

    let valid_until = database::now(&mut *change).await? + PROPOSAL_LIFETIME;
    let id = sqlx::query_scalar!(
        "insert into actions (incident_id, sensitivity, containment, target, provenance, reason, proposed_by, valid_until)
         values ($1, $2, $3, $4, $5, $6, $7, $8) returning id",
        incident.id.0,
        incident.sensitivity as _,
        Json(containment) as _,
        named.entity.value,
        Json(named.provenance()) as _,
        reason,
        user.0,
        valid_until,
    )
    .fetch_one(&mut *change)
    .await
    .on_constraint("target_is_proposed_once", format!("Blocking {address} is already waiting for approval."))?;
    jobs::enqueue_at(&mut change, Job::Expire { action: id }, valid_until).await?;
    let event = super::get(&mut *change, who, id).await?.event("action.proposed").with("reason", reason);
    change.commit(who, event).await?;
    Ok(id)
}
