//! Which runbook passage goes with a group?

use itertools::Itertools;

use crate::{
    alerts::{
        group::Group,
        ranking,
        storage::{self, Stored},
    },
    assets::{Assets, Surroundings},
    audit::Store,
    domain::{PassageId, Result, Sensitivity},
    knowledge::Index,
};

/// Everyone who may read the group sees the passage, so the search has the group's sensitivity and no more.
pub(super) async fn passage_for(
    store: &Store,
    index: &Index,
    surroundings: &Surroundings,
    group: &Group,
    sensitivity: Sensitivity,
) -> Result<Option<PassageId>> {
    let names = group.techniques.iter().filter_map(|id| Some(&surroundings.attack.technique(id)?.name));
    let techniques = group.techniques.iter().chain(names).join(" ");
    Ok(index.guidance(&store.pool, sensitivity, &group.title, &techniques).await?.map(|passage| passage.id))
}

/// Keeps the rest of each suggestion, so the model is not asked again.
pub async fn match_all(store: &Store, assets: &Assets, index: &Index) -> Result<()> {
    let surroundings = assets.current(&mut *store.pool.acquire().await?).await?;
    for ids in storage::unclosed(&store.pool).await?.chunks(500) {
        let groups = storage::load_outlines(&mut *store.pool.acquire().await?, ids).await?;
        let mut passages = Vec::new();
        for Stored { group, sensitivity, .. } in groups {
            passages.push((group.id, passage_for(store, index, &surroundings, &group, sensitivity).await?));
        }
        ranking::save_passages(store, passages).await?;
    }
    Ok(())
}
