//! What does Vigie suggest for a group?

pub mod dry_run;
mod suggestion;

use itertools::Itertools;
use suggestion::{Consultation, suggest};

use crate::{
    alerts::{
        group::Group,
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

    let technique_names =
        group.techniques.iter().filter_map(|id| Some(surroundings.attack.technique(id)?.name.as_str()));
    // Everyone who may read the group sees the passage, so the search has the group's clearance and no more.
    let passage = index.search(&store.pool, sensitivity, &runbook_query(&group, technique_names), 1).await?.pop();
    let mut suggestion = suggest(&group, &precedents, &Consultation::of(model, &group).await);
    suggestion.passage = passage.map(|(passage, _)| passage.id);
    ranking::save_suggestion(store, assets, id, &suggestion).await
}

fn runbook_query<'a>(group: &'a Group, technique_names: impl Iterator<Item = &'a str>) -> String {
    [group.title.as_str()]
        .into_iter()
        .chain(group.techniques.iter().map(String::as_str))
        .chain(technique_names)
        .join(" ")
}
