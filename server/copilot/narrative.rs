//! How is an incident told? One piece of evidence at a time: the model words it, code checks it, and code writes it
//! when nothing passes.

use std::{cmp::Reverse, collections::HashSet, sync::LazyLock};

use itertools::Itertools;
use sqlx::types::Json;

use super::{
    evidence,
    prompt::{self, Task, quoted},
    runs::{Sentence, Shares, Text},
};
use crate::{
    alerts::group::Group,
    audit::{Event, Store},
    domain::{Actor, Error, IncidentId, Result, RunId, Sensitivity, UserId, text},
    guard::claims::{self, Fact, Standing},
    identity::users,
    incidents::{self, membership},
    model::{Answer, CacheSlot, Card, Model, Request, Urgency},
};

static TASK: LazyLock<Task> = LazyLock::new(|| Task::parse(include_str!("../../models/prompts/narrative.toml")));

const MOST_STEPS: usize = 10;
const MOST_SENTENCES_A_STEP: usize = 4;
const BUDGET: u32 = 1200;
const MAX_TOKENS: u32 = 320;
/// Smaller models' interpretation passes the check but says nothing, so they are asked for the facts alone.
const PARAMETERS_TO_INTERPRET: u64 = 1_000_000_000;

pub async fn narrate(store: &Store, model: &Model, run: RunId) -> Result<()> {
    let pending = sqlx::query!(
        r#"select incident_id, requested_by as "requester: UserId" from runs where id = $1 and finished_at is null"#,
        run.0
    );
    let Some(pending) = pending.fetch_optional(&store.pool).await? else { return Ok(()) };
    // The model sees what the requester may see now, not what they could when they asked.
    let requester = users::actor(&store.pool, pending.requester).await?.unwrap_or_else(Actor::stranger);
    let (groups, sensitivity) = match readable_groups(store, &requester, pending.incident_id).await {
        Err(Error::NotFound(_) | Error::Forbidden(_)) => (Vec::new(), Sensitivity::Public),
        outcome => outcome?,
    };
    let (steps, mut left_out) = choose_steps(&groups);
    let card = model.ready().await.ok();
    sqlx::query!(
        "update runs set inputs = $2, alert_count = $3, model = $4, sensitivity = greatest(sensitivity, $5) where id = $1",
        run.0,
        groups.iter().map(|group| group.id).collect_vec() as _,
        groups.iter().map(|group| group.count).sum::<i64>(),
        card.as_ref().map(|card| card.name.as_str()),
        sensitivity as _,
    )
    .execute(&store.pool)
    .await?;

    let names: HashSet<_> = groups.iter().flat_map(Group::entities).map(|entity| entity.value.to_lowercase()).collect();
    let (mut sentences, mut turn) = (Vec::new(), model.turn(Urgency::Interactive).await);
    for (index, group) in steps.iter().enumerate() {
        let fact = evidence::fact(group);
        let mut answer = String::new();
        if let Some(card) = &card {
            let request = request(card, &fact, group, &steps[..index]);
            match turn.ask(&request).await {
                Ok(reply) => {
                    left_out.extend(prompt::left_out(&request, &reply));
                    answer = reply.text;
                }
                Err(error) => tracing::warn!(%run, "code writes a step, as the model could not: {error}"),
            }
        }
        sentences.extend(
            review(&answer, &fact, &names, index == 0).into_iter().map(|text| Sentence { evidence: group.id, text }),
        );
        sqlx::query!("update runs set sentences = $2 where id = $1", run.0, Json(&sentences) as _)
            .execute(&store.pool)
            .await?;
    }
    drop(turn);
    finish(store, run, card.as_ref(), &sentences, &left_out).await
}

async fn readable_groups(store: &Store, who: &Actor, incident: IncidentId) -> Result<(Vec<Group>, Sensitivity)> {
    let mut snapshot = store.snapshot().await?;
    let incident = incidents::get(&mut *snapshot, who, incident).await?;
    Ok((membership::groups(&mut snapshot, &incident).await?, incident.sensitivity))
}

/// The gravest groups in time order, each rule once before any rule twice; and words for the rest.
fn choose_steps(groups: &[Group]) -> (Vec<&Group>, Vec<String>) {
    let mut rules = HashSet::new();
    let ranked = groups.iter().map(|group| (!rules.insert(&group.key.rule), Reverse(group.key.severity), group));
    let mut steps =
        ranked.sorted_by_key(|&(repeat, severity, _)| (repeat, severity)).map(|(.., group)| group).collect_vec();
    let rest = steps.split_off(steps.len().min(MOST_STEPS));
    steps.sort_by_key(|group| (group.first_seen, group.id));
    let left_out = rest.iter().into_group_map_by(|group| &group.title).into_iter().sorted_by_key(|(title, _)| *title);
    let words =
        |(title, groups): (&String, Vec<_>)| format!("{} of “{title}”", text::count(groups.len() as i64, "group"));
    (steps, left_out.map(words).collect())
}

fn request(card: &Card, fact: &Fact, group: &Group, earlier: &[&Group]) -> Request {
    let may_interpret = card.parameters >= PARAMETERS_TO_INTERPRET;
    let (time, alerts) = (group.first_seen.format("%H:%M UTC"), text::count(fact.count, "alert"));
    let slots = [("actor", &fact.actor), ("from", &fact.from), ("target", &fact.target), ("place", &fact.place)];
    let slots =
        slots.into_iter().filter_map(|(slot, entity)| Some(format!("{slot}: {}", quoted(&entity.as_ref()?.value, 80))));
    let outcome = fact.outcome.map(|outcome| format!(", {outcome}")).unwrap_or_default();
    let activity = fact.activity.map(|activity| format!("activity: {}{outcome}", activity.words()));
    let heading = format!("Step at {time}: {}, {alerts}", quoted(&fact.quotation(), 120));
    let step = [heading].into_iter().chain(slots).chain(activity).join("\n");

    let mut prompt = TASK.prompt().evidence(&format!("G-{}", group.id), &step);
    if may_interpret {
        if let Some(variant) = group.variants.first() {
            prompt = prompt.further_evidence(&format!("the fields of G-{}", group.id), &evidence::details(variant));
        }
        let titles = earlier.iter().map(|group| quoted(&group.title, 80)).join(", ");
        prompt =
            prompt.further_evidence(&format!("the steps before G-{}", group.id), &format!("earlier steps: {titles}"));
    }
    let grammar = Some(fact.grammar(earlier.is_empty(), may_interpret));
    prompt.ask(Answer::Text { grammar, max_tokens: MAX_TOKENS }, BUDGET, Some(CacheSlot::Narrative))
}

/// Every step opens with its facts, whoever has to write them.
fn review(answer: &str, fact: &Fact, names: &HashSet<String>, is_first: bool) -> Vec<Text> {
    let sentences = claims::sentences(answer);
    let checked =
        sentences.iter().take(MOST_SENTENCES_A_STEP).map(|sentence| match claims::check(sentence, fact, names) {
            Ok((standing, spans)) => Text::Model { standing, spans },
            Err(fault) => Text::Withheld { fault },
        });
    let mut texts = checked.collect_vec();
    if !matches!(texts.first(), Some(Text::Model { standing: Standing::Verified, .. }) if fact.is_told_by(sentences[0]))
    {
        texts.insert(0, Text::Code { spans: fact.plainly(is_first) });
    }
    texts
}

async fn finish(
    store: &Store,
    run: RunId,
    card: Option<&Card>,
    sentences: &[Sentence],
    left_out: &[String],
) -> Result<()> {
    let mut change = store.begin().await?;
    let finish = sqlx::query!(
        "update runs set finished_at = now(), left_out = $2 where id = $1 returning sensitivity, incident_id, inputs",
        run.0,
        left_out
    );
    let finished = finish.fetch_one(&mut *change).await?;
    let Shares { model, code, withheld } = Shares::of(sentences);
    let event = Event::new("run.finished", run)
        .sensitivity(finished.sensitivity)
        .with("incident", finished.incident_id)
        .with("groups", text::clip(&finished.inputs.iter().join(" "), 2000))
        .with("model", card.map_or("none", |card| &card.sha256))
        .with("sentences", format!("{model} by the model, {code} by code, {withheld} withheld"));
    change.commit(&Actor::automation(), event).await
}
