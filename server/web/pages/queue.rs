//! The ranked groups, with the chosen one beside them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::prelude::*;
use crate::{
    alerts::{
        group::{Breadth, Group, Sighting, Variant},
        queue::{self, Filter, Row, Status},
        records::{self, StoredAlert},
        verdicts,
    },
    domain::{AlertId, GroupId, IncidentId, Severity, Verdict},
    incidents::{self, Incident, edits},
    knowledge::{self, Passage},
    sources::{self, Kind, Source},
};

const PAGE_ROWS: i64 = 100;
const ALERTS_SHOWN: i64 = 5;
const INCIDENTS_OFFERED: i64 = 30;

/// Everything that the screen shows is in its URL.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    status: Status,
    severity: Option<Severity>,
    source: Option<String>,
    q: Option<String>,
    page: Option<u32>,
    group: Option<GroupId>,
}

impl Query {
    fn encoded(&self) -> String {
        serde_html_form::to_string(self).unwrap_or_default()
    }

    fn url(&self) -> String {
        format!("/queue?{}", self.encoded())
    }

    fn showing(&self, group: &GroupId) -> String {
        Self { group: Some(*group), ..self.clone() }.url()
    }

    fn with_status(&self, status: &Status) -> String {
        Self { status: *status, page: None, group: None, ..self.clone() }.url()
    }

    fn turned(&self, pages: i32) -> String {
        Self { page: Some(self.page.unwrap_or(0).saturating_add_signed(pages)), group: None, ..self.clone() }.url()
    }

    fn offset(&self) -> i64 {
        i64::from(self.page.unwrap_or(0)) * PAGE_ROWS
    }

    fn is_filtered(&self) -> bool {
        self.severity.is_some() || self.source.is_some() || self.q.is_some()
    }
}

#[derive(Template)]
#[template(path = "queue.html")]
struct Queue<'a> {
    viewer: &'a Viewer,
    query: &'a Query,
    sizes: BTreeMap<Status, i64>,
    sources: Vec<Source>,
    rows: &'a [Row],
    pane: Option<Pane<'a>>,
    pending: Option<String>,
}

impl Queue<'_> {
    fn size(&self, status: &Status) -> i64 {
        self.sizes.get(status).copied().unwrap_or(0)
    }

    fn is_shown(&self, row: &Row) -> bool {
        self.pane.as_ref().is_some_and(|pane| pane.row.id == row.id)
    }

    fn shown_until(&self) -> i64 {
        self.query.offset() + self.rows.len() as i64
    }
}

#[derive(Template)]
#[template(path = "group.html")]
struct Pane<'a> {
    viewer: &'a Viewer,
    /// The list to come back to.
    list: Query,
    row: Row,
    group: Group,
    passage: Option<Passage>,
    alerts: Vec<StoredAlert>,
    incidents: Vec<Incident>,
}

impl<'a> Pane<'a> {
    async fn load(site: &Site, viewer: &'a Viewer, query: &Query, id: GroupId) -> Reply<Self> {
        let (pool, who) = (&site.store.pool, &viewer.who);
        let (row, group) = queue::get(pool, who, id).await?;
        let passage = match row.suggestion.as_ref().and_then(|suggestion| suggestion.passage) {
            Some(passage) => knowledge::passage(pool, who.clearance, passage).await?,
            None => None,
        };
        let alerts = records::latest_of(pool, who, id, ALERTS_SHOWN).await?;
        let incidents = incidents::list(pool, who, incidents::Status::Open, 0, INCIDENTS_OFFERED).await?;
        Ok(Self { viewer, list: Query { group: None, ..query.clone() }, row, group, passage, alerts, incidents })
    }

    /// The rarest first: the odd one out is the one to read.
    fn variants(&self) -> Vec<&Variant> {
        self.group.variants.iter().sorted_by_key(|variant| variant.count).collect()
    }

    fn sightings(&self) -> Vec<&Sighting> {
        self.group
            .sightings
            .iter()
            .sorted_by_key(|it| (it.entity.is_attacker_writable(), it.entity.role, -it.count))
            .collect()
    }

    fn is_mine(&self) -> bool {
        self.row.owner.as_ref() == Some(&self.viewer.who.name)
    }
}

pub async fn page(State(site): State<Site>, viewer: Viewer, Form(query): Form<Query>) -> Reply {
    if let Some(id) = query.group.filter(|_| viewer.wants("pane")) {
        return fragment(&Pane::load(&site, &viewer, &query, id).await?);
    }
    let (pool, who) = (&site.store.pool, &viewer.who);
    let Query { status, severity, source, q, .. } = query.clone();
    let filter = Filter { status: Some(status), at_least: severity, source, text: q, ids: None };
    let rows = queue::list(pool, who, &filter, query.offset(), PAGE_ROWS).await?;
    let pane = match query.group.or(rows.first().map(|row| row.id)) {
        Some(id) => Some(Pane::load(&site, &viewer, &query, id).await?),
        None => None,
    };
    let (sizes, sources) = (queue::sizes(pool, who).await?, sources::list(pool, who, Kind::Alerts).await?);
    viewer
        .page(
            "Queue",
            &Queue { viewer: &viewer, query: &query, sizes, sources, pending: pending(&rows), rows: &rows, pane },
        )
        .await
}

/// The address that fills in the suggestions still to come, if there are any.
fn pending(rows: &[Row]) -> Option<String> {
    let waiting = rows.iter().filter(|row| row.suggestion.is_none() && row.status != Status::Closed);
    let ids = waiting.map(|row| format!("id={}", row.id)).join("&");
    (!ids.is_empty()).then(|| format!("/queue/suggestions?{ids}"))
}

#[derive(Deserialize)]
pub struct Awaited {
    #[serde(default)]
    id: Vec<GroupId>,
}

#[derive(Template)]
#[template(path = "queue_suggestions.html")]
struct Suggestions {
    pending: Option<String>,
    rows: Vec<Row>,
}

/// Cells change in place, so that the row being read never moves.
pub async fn suggestions(State(site): State<Site>, viewer: Viewer, Form(awaited): Form<Awaited>) -> Reply {
    let filter = Filter { ids: Some(awaited.id), ..Filter::default() };
    let rows = queue::list(&site.store.pool, &viewer.who, &filter, 0, PAGE_ROWS).await?;
    fragment(&Suggestions { pending: pending(&rows), rows })
}

pub async fn group(State(site): State<Site>, viewer: Viewer, Path(id): Path<GroupId>) -> Reply<Redirect> {
    let (row, _) = queue::get(&site.store.pool, &viewer.who, id).await?;
    Ok(Redirect::to(&Query { status: row.status, ..Query::default() }.showing(&id)))
}

type List = axum::extract::Query<Query>;

#[derive(Deserialize)]
pub struct Decision {
    verdict: Verdict,
    #[serde(default)]
    reason: String,
    variants: usize,
}

pub async fn decide(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<GroupId>,
    list: List,
    Form(form): Form<Decision>,
) -> Reply {
    verdicts::record(&site.store, &viewer.who, id, form.verdict, &form.reason, form.variants).await?;
    viewer.done(format!("G-{id} is closed as {}.", form.verdict.words()), &list.url()).await
}

pub async fn reopen(State(site): State<Site>, viewer: Viewer, Path(id): Path<GroupId>) -> Reply {
    verdicts::reopen(&site.store, &viewer.who, id).await?;
    viewer.done(format!("G-{id} is open again."), &Query::default().showing(&id)).await
}

#[derive(Deserialize)]
pub struct Ownership {
    own: bool,
}

pub async fn take(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<GroupId>,
    list: List,
    Form(form): Form<Ownership>,
) -> Reply {
    verdicts::take(&site.store, &viewer.who, id, form.own).await?;
    Ok(Redirect::to(&list.showing(&id)).into_response())
}

#[derive(Deserialize)]
pub struct Escalation {
    into: Option<IncidentId>,
}

pub async fn escalate(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<GroupId>,
    list: List,
    Form(form): Form<Escalation>,
) -> Reply {
    let incident = edits::escalate(&site.store, &viewer.who, id, form.into).await?;
    match incidents::get(&site.store.pool, &viewer.who, incident).await {
        Err(Error::NotFound(_)) => viewer.done(format!("G-{id} is escalated."), &list.url()).await,
        found => {
            viewer.done(format!("G-{id} is escalated to INC-{}.", found?.id), &format!("/incidents/{incident}")).await
        }
    }
}

#[derive(Template)]
#[template(path = "raw_alert.html", blocks = ["record"])]
struct RawAlert {
    id: AlertId,
    text: String,
}

pub async fn raw_alert(State(site): State<Site>, viewer: Viewer, Path(id): Path<AlertId>) -> Reply {
    let raw = records::raw(&site.store.pool, &viewer.who, id).await?;
    let indented = serde_json::from_slice::<serde_json::Value>(&raw).map(|json| format!("{json:#}").visible());
    let view = RawAlert { id, text: indented.unwrap_or_else(|_| raw.visible()) };
    if viewer.uses_htmx { fragment(&view.as_record()) } else { viewer.page("Raw alert", &view).await }
}
