//! What would the app make of these alerts? The same grouping, linking and scoring, with no database.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{Consultation, suggest};
use crate::{
    alerts::{group::Group, grouping::Grouper, precedents::Precedents, priority::Priority},
    assets::Surroundings,
    domain::{Alert, GroupId, Timestamp, Verdict},
    incidents::linking::{self, Decisions},
    model::Model,
    sources::Settings,
};

pub const DEFAULT_SOURCE: &str = "import";

/// What holds for every alert of one group.
#[derive(Debug, Serialize)]
pub struct Assessment {
    pub group: GroupId,
    pub incident: Option<usize>,
    pub incident_rank: Option<usize>,
    pub priority: i16,
    pub verdict: Verdict,
    pub confidence: f32,
    pub unsure: bool,
    pub reasons: Vec<String>,
    pub model: Option<String>,
}

pub struct DryRun {
    now: Timestamp,
    past: Grouper,
    /// By index of past group.
    verdicts: BTreeSet<(usize, Verdict)>,
    present: Grouper,
}

impl DryRun {
    pub fn new(now: Timestamp) -> Self {
        Self { now, past: Grouper::default(), verdicts: BTreeSet::new(), present: Grouper::default() }
    }

    pub fn remember(&mut self, alert: &Alert) {
        let group = self.past.add(source_of(alert), alert, self.now);
        self.verdicts.extend(alert.verdict.map(|verdict| (group, verdict)));
    }

    /// Returns the index of the alert's assessment among those that [`Self::assess`] will give.
    pub fn add(&mut self, alert: &Alert) -> usize {
        self.present.add(source_of(alert), alert, self.now)
    }

    /// Tells `progress` how many groups are done, of how many.
    pub async fn assess(
        self,
        surroundings: &Surroundings,
        model: &Model,
        progress: impl Fn(usize, usize),
    ) -> Vec<Assessment> {
        let (past, mut groups) = (self.past.groups(), self.present.groups());
        let mut precedents = Precedents::default();
        for (index, verdict) in self.verdicts {
            let key = &past[index].key;
            precedents.add(&key.source, &key.rule, &key.anchor, verdict, 1);
        }
        let present = groups.len();
        groups.extend(past);
        for (group, id) in groups.iter_mut().zip(1..) {
            group.id = GroupId(id);
        }
        let incidents = incidents(&groups, present, surroundings);

        let mut assessments = Vec::with_capacity(present);
        for group in &groups[..present] {
            let suggestion = suggest(group, &precedents, &Consultation::of(model, group).await);
            let (incident, incident_rank) = incidents.get(&group.id).copied().unzip();
            assessments.push(Assessment {
                group: group.id,
                incident,
                incident_rank,
                priority: Priority::of(group, Settings::default().trust, surroundings, &precedents)
                    .with_odds(suggestion.odds),
                verdict: suggestion.verdict,
                confidence: (suggestion.confidence * 1000.0).round() / 1000.0,
                unsure: suggestion.unsure,
                reasons: suggestion.reasons,
                model: suggestion.model,
            });
            progress(assessments.len(), present);
        }
        assessments
    }
}

fn source_of(alert: &Alert) -> &str {
    alert.source.as_deref().unwrap_or(DEFAULT_SOURCE)
}

/// Each linked group's incident, numbered in order of appearance, and that incident's rank.
fn incidents(groups: &[Group], present: usize, surroundings: &Surroundings) -> HashMap<GroupId, (usize, usize)> {
    let history =
        Decisions { excluded: groups[present..].iter().map(|group| group.id).collect(), ..Decisions::default() };
    let clusters = linking::link(groups, &surroundings.inventory, &surroundings.attack, &history);
    let mut ranked: Vec<_> = clusters.iter().zip(1..).collect();
    ranked.sort_by_key(|(cluster, _)| cluster.groups.iter().min().copied());
    let numbered = ranked.into_iter().zip(1..);
    numbered
        .flat_map(|((cluster, rank), number)| cluster.groups.iter().map(move |&group| (group, (number, rank))))
        .collect()
}
