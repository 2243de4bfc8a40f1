//! What would this action change, as of now? It is what a lead sees, and what their approval is bound to.

use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use super::Action;
use crate::{
    assets::{Assets, inventory::Asset},
    connectors::blocklist::{self, Entry},
    domain::{Actor, Entity, EntityKind, Origin, Result, Role, Timestamp},
    platform::database,
    policy::containment::{self, Check, Permit},
};

/// Unchanged entries shown on each side of the change.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Mark {
    Kept,
    Removed,
    Added,
}

pub struct Review {
    pub read_at: Timestamp,
    pub diff: Vec<(Mark, Entry)>,
    /// Entries that stay as they are, and are too far from the change to be shown.
    pub unshown: usize,
    pub asset: Option<Asset>,
    pub warnings: Vec<String>,
    pub checks: Vec<Check>,
    pub decision: Result<Permit, String>,
    /// Covers the action and the target's present state. Other addresses coming and going do not void an approval.
    pub digest: String,
}

pub async fn review(db: &mut PgConnection, assets: &Assets, approver: &Actor, action: &Action) -> Result<Review> {
    let containment = action.containment.0;
    let address = containment.target();
    let read_at = database::now(&mut *db).await?;
    let entries = blocklist::read(&mut *db, approver.clearance).await?;
    let present = entries.iter().find(|entry| entry.address == address).copied();
    let (diff, unshown) = diff(&entries, Entry { address, until: read_at + containment.duration() });

    let surroundings = assets.current(db).await?;
    let entity = Entity::new(EntityKind::Ip, &address.to_string(), Role::Target);
    let asset = entity.as_ref().and_then(|entity| surroundings.inventory.find(entity));
    let protected_by = entity.as_ref().and_then(|entity| surroundings.inventory.protecting(entity));
    let protected_by = protected_by.map(|asset| asset.name.as_str());

    let warnings = [
        (action.provenance.origin == Origin::Text)
            .then_some("This address was read from text that an attacker can write. No sensor saw it."),
        (asset.is_some() || entity.is_some_and(|entity| entity.is_internal_address()))
            .then_some("This looks like one of your own addresses. If it is a gateway, everyone behind it is blocked."),
    ];
    Ok(Review {
        read_at,
        diff,
        unshown,
        asset: asset.cloned(),
        warnings: warnings.into_iter().flatten().map(str::to_owned).collect(),
        checks: [
            containment::approver_checks(approver, action.proposer),
            containment::target_checks(containment, protected_by),
        ]
        .concat(),
        decision: containment::decide(containment, protected_by, approver, action.proposer),
        digest: hex::encode(Sha256::digest(serde_json::to_vec(&(action.id, containment, present))?)),
    })
}

fn diff(entries: &[Entry], new: Entry) -> (Vec<(Mark, Entry)>, usize) {
    let (before, rest) = entries.split_at(entries.partition_point(|entry| entry.address < new.address));
    let (change, after) = match rest {
        [old, after @ ..] if old.address == new.address && old.until >= new.until => (vec![(Mark::Kept, *old)], after),
        [old, after @ ..] if old.address == new.address => (vec![(Mark::Removed, *old), (Mark::Added, new)], after),
        after => (vec![(Mark::Added, new)], after),
    };
    let (above, below) =
        (&before[before.len().saturating_sub(CONTEXT_LINES)..], &after[..after.len().min(CONTEXT_LINES)]);
    let kept = |entry: &Entry| (Mark::Kept, *entry);
    let lines = above.iter().map(kept).chain(change).chain(below.iter().map(kept)).collect();
    (lines, before.len() + after.len() - above.len() - below.len())
}
