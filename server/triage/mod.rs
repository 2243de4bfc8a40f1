//! What does Vigie suggest for a group?

pub mod dry_run;
pub mod runbooks;
mod suggestion;

use suggestion::{Consultation, suggest};

use crate::{
    alerts::{
        precedents, ranking,
        storage::{self, Stored},
    },
    assets::Assets,
    audit::Store,
    domain::{GroupId, Result},
    knowledge::Index,
    model::Model,
};

/// Writes a stored group's suggestion. A model that is missing or fails only makes it a plainer one.
pub async fn triage(store: &Store, assets: &Assets, index: &Index, model: &Model, id: GroupId) -> Result<()> {
    let mut db = store.pool.acquire().await?;
    let unclosed = storage::lock_unclosed(&mut db, &[id]).await?;
    let Some(Stored { group, source, sensitivity, .. }) = storage::load(&mut db, &unclosed).await?.pop() else {
        return Ok(());
    };
    let precedents = precedents::load(&mut db, source, std::slice::from_ref(&group.key.rule)).await?;
    let surroundings = assets.current(&mut db).await?;
    drop(db);

    let mut suggestion = suggest(&group, &precedents, &Consultation::of(model, &group).await);
    suggestion.passage = runbooks::passage_for(store, index, &surroundings, &group, sensitivity).await?;
    ranking::save_suggestion(store, assets, id, &suggestion).await
}
