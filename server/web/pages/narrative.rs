//! An incident's narrative, which grows on the page as its sentences pass the check.

use std::time::Duration;

use itertools::Itertools;

use super::prelude::*;
use crate::{
    copilot::runs::{self, Run, Sentence, Shares, Text},
    domain::{GroupId, IncidentId},
    guard::claims::{Fault, Span, Standing},
    incidents::{self, Incident, Status},
};

/// A request is held until there is something new, and for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const LOOK_AGAIN: Duration = Duration::from_millis(150);

#[derive(Template)]
#[template(path = "narrative.html")]
pub struct Narrative<'a> {
    pub viewer: &'a Viewer,
    pub incident: &'a Incident,
    pub run: Option<Run>,
}

impl Narrative<'_> {
    fn sentences(&self) -> &[Sentence] {
        self.run.as_ref().map_or(&[], |run| &run.sentences)
    }

    fn paragraphs(&self) -> Vec<&[Sentence]> {
        self.sentences().chunk_by(|a, b| a.evidence == b.evidence).collect()
    }

    fn withheld(&self) -> Vec<(GroupId, Fault)> {
        let fault = |sentence: &Sentence| match sentence.text {
            Text::Withheld { fault } => Some((sentence.evidence, fault)),
            _ => None,
        };
        self.sentences().iter().filter_map(fault).unique().collect()
    }

    fn shares(&self) -> Shares {
        Shares::of(self.sentences())
    }

    fn may_request(&self) -> bool {
        let is_running = self.run.as_ref().is_some_and(|run| run.finished_at.is_none());
        !is_running
            && self.incident.status == Status::Open
            && self.incident.groups > 0
            && self.viewer.may(Permission::Triage)
    }
}

#[derive(Deserialize)]
pub struct Progress {
    /// How many sentences the page has.
    seen: Option<usize>,
}

pub async fn follow(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<IncidentId>,
    Form(progress): Form<Progress>,
) -> Reply {
    let (pool, who, deadline) = (&site.store.pool, &viewer.who, tokio::time::Instant::now() + LONGEST_WAIT);
    let incident = incidents::get(pool, who, id).await?;
    loop {
        let run = runs::latest(pool, who, id).await?;
        let is_unchanged =
            run.as_ref().is_some_and(|run| run.finished_at.is_none() && Some(run.sentences.len()) == progress.seen);
        if !is_unchanged || tokio::time::Instant::now() > deadline {
            return fragment(&Narrative { viewer: &viewer, incident: &incident, run });
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
}

pub async fn request(State(site): State<Site>, viewer: Viewer, Path(id): Path<IncidentId>) -> Reply<Redirect> {
    runs::request(&site.store, &viewer.who, id).await?;
    Ok(Redirect::to(&format!("/incidents/{id}{}", if viewer.uses_htmx { "/narrative" } else { "" })))
}
