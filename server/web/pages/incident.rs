//! One incident: its brief, narrative and timeline, with the tools at the side.

use std::collections::HashMap;

use itertools::Itertools;

use super::{narrative::Narrative, prelude::*};
use crate::{
    actions::{self, Action},
    alerts::{
        group::Group,
        queue::{self, Filter, Row},
    },
    copilot::runs,
    domain::{Entity, EntityKind, GroupId, IncidentId, Role, Verdict},
    incidents::{
        self, Incident, Status,
        brief::{Brief, brief},
        edits::{self, PastEdit},
        entities::{self, Named},
        linking::Link,
        membership,
    },
};

const PARTIES_SHOWN: usize = 3;
const ENTITIES_SHOWN: usize = 12;
const INCIDENTS_OFFERED: i64 = 100;

#[derive(Template)]
#[template(path = "incident.html")]
struct Page<'a> {
    viewer: &'a Viewer,
    incident: &'a Incident,
    brief: Brief,
    narrative: Narrative<'a>,
    steps: Vec<Step<'a>>,
    entities: &'a [Named],
    /// The addresses that may be proposed, outside ones first.
    targets: Vec<&'a Named>,
    actions: Vec<Action>,
    edits: Vec<PastEdit>,
    others: Vec<Incident>,
}

impl Page<'_> {
    fn allows(&self, permission: Permission) -> bool {
        self.incident.status == Status::Open && self.viewer.may(permission)
    }
}

struct Step<'a> {
    group: &'a Group,
    row: Option<Row>,
    /// To earlier steps.
    links: Vec<(GroupId, String)>,
}

impl Step<'_> {
    fn parties(&self) -> Vec<&Entity> {
        let is_party = |entity: &Entity| matches!(entity.role, Role::Actor | Role::Target);
        let sightings =
            self.group.sightings.iter().filter(|seen| is_party(&seen.entity)).sorted_by_key(|seen| -seen.count);
        let parties = sightings.map(|seen| &seen.entity).take(PARTIES_SHOWN);
        self.group.key.anchor.iter().take(1).chain(parties).unique_by(|entity| &entity.value).collect()
    }
}

pub async fn page(State(site): State<Site>, viewer: Viewer, Path(id): Path<IncidentId>) -> Reply {
    let (pool, who) = (&site.store.pool, &viewer.who);
    let mut snapshot = site.store.snapshot().await?;
    let incident = incidents::get(&mut *snapshot, who, id).await?;
    let groups = membership::groups(&mut snapshot, &incident).await?;
    let links = membership::links(&mut snapshot, &incident).await?;
    let entities = entities::of(&mut snapshot, &incident).await?;
    let surroundings = site.assets.current(&mut snapshot).await?;
    drop(snapshot);

    let filter = Filter { ids: Some(groups.iter().map(|group| group.id).collect()), ..Filter::default() };
    let rows = queue::list(pool, who, &filter, 0, incident.groups).await?;
    let blockable = entities
        .iter()
        .filter(|it| it.entity.kind == EntityKind::Ip && surroundings.inventory.protecting(&it.entity).is_none());
    let mut others = incidents::list(pool, who, Status::Open, 0, INCIDENTS_OFFERED).await?;
    others.retain(|other| other.id != id);
    let page = Page {
        viewer: &viewer,
        incident: &incident,
        brief: brief(&groups, &surroundings),
        narrative: Narrative { viewer: &viewer, incident: &incident, run: runs::latest(pool, who, id).await? },
        steps: steps(&groups, rows, links),
        entities: &entities,
        targets: blockable
            .sorted_by_key(|it| (it.entity.is_internal_address(), it.entity.role == Role::Place))
            .collect(),
        actions: actions::list(pool, who, Some(id)).await?,
        edits: edits::history(pool, &incident).await?,
        others,
    };
    viewer.page(&format!("INC-{id}"), &page).await
}

fn steps(groups: &[Group], rows: Vec<Row>, links: Vec<Link>) -> Vec<Step<'_>> {
    let position: HashMap<_, _> = groups.iter().enumerate().map(|(index, group)| (group.id, index)).collect();
    let backwards = links.into_iter().map(|Link { from, to, reason }| match position.get(&from) < position.get(&to) {
        true => (to, (from, reason)),
        false => (from, (to, reason)),
    });
    let mut links = backwards.into_group_map();
    let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.id, row)).collect();
    groups
        .iter()
        .map(|group| Step { group, row: rows.remove(&group.id), links: links.remove(&group.id).unwrap_or_default() })
        .collect()
}
