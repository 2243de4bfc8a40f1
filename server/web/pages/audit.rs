//! The audit log.

use super::prelude::*;
use crate::audit::{self, Entry, Verification};

const PAGE_ROWS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
    before: Option<i64>,
}

#[derive(Template)]
#[template(path = "audit.html")]
struct Log<'a> {
    viewer: &'a Viewer,
    query: &'a str,
    entries: Vec<Entry>,
}

pub async fn page(State(site): State<Site>, viewer: Viewer, Form(query): Form<Query>) -> Reply {
    let entries = audit::search(&site.store, &viewer.who, query.q.trim(), query.before, PAGE_ROWS as i64).await?;
    viewer.page("Audit log", &Log { viewer: &viewer, query: &query.q, entries }).await
}

pub async fn verify(State(site): State<Site>, viewer: Viewer) -> Reply {
    match audit::verify(&site.store).await? {
        intact @ Verification::Intact { .. } => viewer.done(intact, "/audit").await,
        broken => Err(Error::Conflict(format!("The audit log was tampered with or damaged. {broken}")).into()),
    }
}
