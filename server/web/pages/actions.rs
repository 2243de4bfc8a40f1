//! Containment: what is waiting and in force, and the diff that a lead approves.

use super::prelude::*;
use crate::{
    actions::{
        self, Action, Status,
        review::{Mark, Review, review},
    },
    connectors::blocklist,
    domain::{ActionId, IncidentId, Origin, SightingId},
};

#[derive(Template)]
#[template(path = "actions.html")]
struct Actions {
    actions: Vec<Action>,
}

impl Actions {
    /// Each with its heading, and what to say when it is empty.
    fn shelves(&self) -> [(&str, &str, Vec<&Action>); 3] {
        let with =
            |statuses: &[Status]| self.actions.iter().filter(|action| statuses.contains(&action.status)).collect();
        [
            (
                "Waiting for a lead",
                "Nothing is waiting. Blocks are proposed from an incident's page.",
                with(&[Status::Proposed]),
            ),
            ("In force", "No address is blocked.", with(&[Status::Approved, Status::Verified])),
            (
                "Ended",
                "Nothing ended in the last 30 days.",
                with(&[Status::Rejected, Status::Undone, Status::Expired, Status::Lapsed]),
            ),
        ]
    }
}

pub async fn list(State(site): State<Site>, viewer: Viewer) -> Reply {
    viewer.page("Actions", &Actions { actions: actions::list(&site.store.pool, &viewer.who, None).await? }).await
}

#[derive(Template)]
#[template(path = "action.html")]
struct Confirmation<'a> {
    viewer: &'a Viewer,
    action: Action,
    review: Review,
    feed_url: String,
}

pub async fn page(State(site): State<Site>, viewer: Viewer, Path(id): Path<ActionId>) -> Reply {
    let mut snapshot = site.store.snapshot().await?;
    let action = actions::get(&mut *snapshot, &viewer.who, id).await?;
    let review = review(&mut snapshot, &site.assets, &viewer.who, &action).await?;
    drop(snapshot);
    let title = action.containment.to_string();
    viewer
        .page(&title, &Confirmation { viewer: &viewer, action, review, feed_url: site.absolute(blocklist::PATH) })
        .await
}

#[derive(Deserialize)]
pub struct Proposal {
    target: SightingId,
    minutes: u32,
    reason: String,
}

pub async fn propose(
    State(site): State<Site>,
    viewer: Viewer,
    Path(incident): Path<IncidentId>,
    Form(form): Form<Proposal>,
) -> Reply {
    let id =
        actions::propose(&site.store, &site.assets, &viewer.who, incident, form.target, form.minutes, &form.reason)
            .await?;
    viewer.done("Proposed. Nothing changes until a lead approves.", &format!("/actions/{id}")).await
}

#[derive(Deserialize)]
pub struct Approval {
    digest: String,
}

pub async fn approve(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<ActionId>,
    Form(form): Form<Approval>,
) -> Reply {
    actions::approve(&site.store, &site.assets, &viewer.who, id, &form.digest).await?;
    viewer.done("Approved.", &format!("/actions/{id}")).await
}

#[derive(Deserialize)]
pub struct Rejection {
    reason: String,
}

pub async fn reject(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<ActionId>,
    Form(form): Form<Rejection>,
) -> Reply {
    actions::reject(&site.store, &viewer.who, id, &form.reason).await?;
    viewer.done("Rejected.", &format!("/actions/{id}")).await
}

pub async fn undo(State(site): State<Site>, viewer: Viewer, Path(id): Path<ActionId>) -> Reply {
    actions::undo(&site.store, &viewer.who, id).await?;
    viewer.done("Undone.", &format!("/actions/{id}")).await
}
