//! What would the app make of these alerts? The same grouping, linking and scoring, with no database.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use itertools::Itertools;
use serde::Serialize;

use super::{
    casebook::{Case, Casebook, MAX_CASES},
    context::{self, Context, MAX_NEIGHBOURS, Neighbour},
    suggestion::suggest,
    weights::{AUDITION, Experience},
};
use crate::{
    alerts::{group::Group, grouping::Grouper, precedents::Precedents, priority::Priority},
    assets::Surroundings,
    copilot::reading::{self, Briefing, Consultation},
    domain::{Alert, GroupId, Timestamp, Verdict},
    incidents::linking::{self, Decisions},
    model::{Model, Status},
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
    pub would_change: Vec<String>,
    pub model: Option<String>,
}

pub struct DryRun {
    now: Timestamp,
    /// A group has one verdict, so alerts that were judged differently never share one.
    past: BTreeMap<Option<Verdict>, Grouper>,
    present: Grouper,
}

impl DryRun {
    pub fn new(now: Timestamp) -> Self {
        Self { now, past: BTreeMap::new(), present: Grouper::default() }
    }

    pub fn remember(&mut self, alert: &Alert) {
        self.past.entry(alert.verdict).or_default().add(source_of(alert), alert, self.now);
    }

    /// Returns the index of the alert's assessment among those that [`Self::assess`] will give.
    pub fn add(&mut self, alert: &Alert) -> usize {
        self.present.add(source_of(alert), alert, self.now)
    }

    /// Tells `progress` how many groups the model has read, of how many.
    pub async fn assess(
        self,
        surroundings: &Surroundings,
        model: &Model,
        progress: impl Fn(usize, usize),
    ) -> Vec<Assessment> {
        let (mut groups, mut verdicts) = (self.present.groups(), Vec::new());
        let present = groups.len();
        verdicts.resize(present, None);
        for (verdict, grouper) in self.past {
            groups.extend(grouper.groups());
            verdicts.resize(groups.len(), verdict);
        }
        for (group, id) in groups.iter_mut().zip(1..) {
            group.id = GroupId(id);
        }
        let timeline = groups.iter().zip(verdicts).sorted_by_key(|(group, _)| group.last_seen).collect_vec();
        let judged = || timeline.iter().rev().filter_map(|&(group, verdict)| Some((group, verdict?)));
        let precedents = Precedents::new(judged().map(|(group, verdict)| (&group.key, verdict)));
        let cases = judged().take(MAX_CASES).map(|(group, verdict)| Arc::new(Case::new(group, verdict)));
        let experience = Experience::new(cases.collect());
        let readings = consult(model, &experience.casebook, &groups, present, progress).await;
        let experience = experience.with_readings(&readings);

        let by_place = timeline.iter().copied().into_group_map_by(|&(group, _)| context::place(group));
        let (incidents, source) = (incidents(&groups, present, surroundings), Settings::default());
        let assess = |group: &Group| {
            let neighbours = context::place(group).map(|place| neighbours(group, &by_place[&Some(place)]));
            let context = Context::of(group, source.sensitivity, surroundings, &neighbours.unwrap_or_default());
            let suggestion = suggest(group, &experience, context, readings.get(&group.id));
            let (incident, incident_rank) = incidents.get(&group.id).copied().unzip();
            Assessment {
                group: group.id,
                incident,
                incident_rank,
                priority: Priority::of(group, source.trust, surroundings, precedents.exact(&group.key))
                    .with_odds(suggestion.odds),
                verdict: suggestion.verdict,
                confidence: suggestion.confidence,
                unsure: suggestion.unsure,
                reasons: suggestion.grounds.reasons,
                would_change: suggestion.grounds.would_change,
                model: suggestion.model,
            }
        };
        groups[..present].iter().map(assess).collect()
    }
}

/// The model's readings of the latest cases, for its record, and of the first `present` groups.
async fn consult(
    model: &Model,
    casebook: &Casebook,
    groups: &[Group],
    present: usize,
    progress: impl Fn(usize, usize),
) -> HashMap<GroupId, Consultation> {
    let mut readings = HashMap::new();
    if model.status() == Status::Absent || present == 0 {
        return readings;
    }
    let group = |id: GroupId| &groups[id.0 as usize - 1];
    let wanted = casebook.latest().take(AUDITION).map(|case| group(case.id)).chain(&groups[..present]).collect_vec();
    for &subject in &wanted {
        let precedents = casebook.cite(subject).into_iter().map(|(id, verdict)| (group(id), verdict)).collect();
        readings
            .insert(subject.id, reading::read(model, subject, &Briefing { precedents, ..Briefing::default() }).await);
        progress(readings.len(), wanted.len());
    }
    readings
}

/// `at_its_place` is in order of last alert.
fn neighbours(group: &Group, at_its_place: &[(&Group, Option<Verdict>)]) -> Vec<Neighbour> {
    let (start, end) = context::window(group);
    let until_end = &at_its_place[..at_its_place.partition_point(|(other, _)| other.last_seen <= end)];
    let within = until_end.iter().rev().take_while(|(other, _)| other.last_seen >= start);
    let others = within.filter(|(other, _)| other.id != group.id);
    let neighbours = others.take(MAX_NEIGHBOURS).map(|&(other, verdict)| Neighbour {
        id: other.id,
        source: other.key.source.clone(),
        rule: other.key.rule.clone(),
        first_seen: other.first_seen,
        last_seen: other.last_seen,
        verdict,
    });
    neighbours.collect()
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
