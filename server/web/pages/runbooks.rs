//! The team's runbooks.

use axum::extract::Multipart;

use super::prelude::*;
use crate::{
    domain::{DocumentId, Sensitivity, Trust},
    knowledge::{
        Passage,
        documents::{self, Document},
    },
    web::upload,
};

const RESULTS: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
}

#[derive(Template)]
#[template(path = "runbooks.html")]
struct Runbooks<'a> {
    viewer: &'a Viewer,
    query: &'a str,
    hits: Vec<(Passage, f32)>,
    documents: Vec<Document>,
}

pub async fn list(State(site): State<Site>, viewer: Viewer, Form(Query { q }): Form<Query>) -> Reply {
    let hits = site.index.search(&site.store.pool, viewer.who.clearance, &q, RESULTS).await?;
    let documents = documents::list(&site.store.pool, &viewer.who).await?;
    viewer.page("Runbooks", &Runbooks { viewer: &viewer, query: &q, hits, documents }).await
}

#[derive(Template)]
#[template(path = "runbook.html")]
struct Runbook<'a> {
    viewer: &'a Viewer,
    document: &'a Document,
    passages: Vec<Passage>,
}

pub async fn page(State(site): State<Site>, viewer: Viewer, Path(id): Path<DocumentId>) -> Reply {
    let document = documents::get(&site.store.pool, &viewer.who, id).await?;
    let passages = documents::passages(&site.store.pool, &viewer.who, id).await?;
    viewer.page(&document.title, &Runbook { viewer: &viewer, document: &document, passages }).await
}

/// An upload has medium trust: one person alone cannot make a document highly trusted.
pub async fn add(State(site): State<Site>, viewer: Viewer, mut form: Multipart) -> Reply {
    let (mut sensitivity, mut added) = (Sensitivity::Internal, 0_usize);
    while let Some(field) = form.next_field().await? {
        if let Some(name) = upload::file_name(&field) {
            let content = upload::bytes(field, documents::MAX_BYTES).await?;
            let shelf = documents::shelf(&site.store, Trust::Medium, sensitivity.min(viewer.who.clearance)).await?;
            documents::add(&site.store, &viewer.who, &shelf, &name, content.as_slice()).await?;
            added += 1;
        } else if field.name() == Some("sensitivity") {
            sensitivity = upload::choice(field).await?;
        }
    }
    if added == 0 {
        return Err(upload::no_file());
    }
    viewer.done(format!("Added {}.", added.of("runbook")), "/runbooks").await
}

pub async fn remove(State(site): State<Site>, viewer: Viewer, Path(id): Path<DocumentId>) -> Reply {
    documents::remove(&site.store, &viewer.who, id).await?;
    viewer.done("The runbook is removed.", "/runbooks").await
}
