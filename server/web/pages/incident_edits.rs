//! The forms that reshape an incident.

use super::prelude::*;
use crate::{
    domain::{EntityKind, GroupId, IncidentId, Verdict},
    incidents::{self, edits},
};

type Id = Path<IncidentId>;

async fn back_to(viewer: &Viewer, id: IncidentId, notice: impl ToString) -> Reply {
    viewer.done(notice, &format!("/incidents/{id}")).await
}

#[derive(Deserialize)]
pub struct NewEntity {
    kind: EntityKind,
    value: String,
}

pub async fn add_entity(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(form): Form<NewEntity>) -> Reply {
    edits::add_entity(&site.store, &viewer.who, id, form.kind, &form.value).await?;
    back_to(&viewer, id, "The entity is added.").await
}

#[derive(Deserialize)]
pub struct NewTitle {
    title: String,
}

pub async fn rename(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(form): Form<NewTitle>) -> Reply {
    edits::rename(&site.store, &viewer.who, id, &form.title).await?;
    back_to(&viewer, id, "The title is changed.").await
}

#[derive(Deserialize)]
pub struct Merge {
    into: IncidentId,
}

pub async fn merge(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(Merge { into }): Form<Merge>) -> Reply {
    edits::merge(&site.store, &viewer.who, id, into).await?;
    back_to(&viewer, into, format!("INC-{id} is merged into this incident.")).await
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    Split,
    Detach,
}

#[derive(Deserialize)]
pub struct Selection {
    way: Way,
    #[serde(default)]
    group: Vec<GroupId>,
}

pub async fn move_groups(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(form): Form<Selection>) -> Reply {
    let fate = match form.way {
        Way::Split => format!("moved to INC-{}", edits::split(&site.store, &viewer.who, id, &form.group).await?),
        Way::Detach => {
            edits::detach(&site.store, &viewer.who, id, &form.group).await.map(|()| "detached".to_owned())?
        }
    };
    back_to(&viewer, id, format!("{} {fate}.", form.group.len().of("group"))).await
}

#[derive(Deserialize)]
pub struct Undo {
    edit: i64,
}

pub async fn undo(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(form): Form<Undo>) -> Reply {
    edits::undo(&site.store, &viewer.who, id, form.edit).await?;
    back_to(&viewer, id, "The edit is undone.").await
}

#[derive(Deserialize)]
pub struct Closing {
    verdict: Verdict,
    reason: String,
    groups: i64,
}

pub async fn close(State(site): State<Site>, viewer: Viewer, Path(id): Id, Form(form): Form<Closing>) -> Reply {
    incidents::close(&site.store, &viewer.who, id, form.verdict, &form.reason, form.groups).await?;
    back_to(&viewer, id, format!("INC-{id} is closed as {}.", form.verdict.words())).await
}

pub async fn reopen(State(site): State<Site>, viewer: Viewer, Path(id): Id) -> Reply {
    incidents::reopen(&site.store, &viewer.who, id).await?;
    back_to(&viewer, id, format!("INC-{id} is open again.")).await
}
