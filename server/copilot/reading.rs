//! What does the model make of a group? Its answer is three probabilities, read from the logits of one position.

use std::sync::LazyLock;

use itertools::Itertools;

use super::{
    evidence,
    prompt::{self, Task, quoted},
};
use crate::{
    alerts::group::Group,
    domain::text,
    model::{Answer, CacheSlot, Model, ModelError, Request, Urgency},
};

static TASK: LazyLock<Task> = LazyLock::new(|| Task::parse(include_str!("../../models/prompts/triage.toml")));

const BUDGET: u32 = 900;
const MOST_ENTITIES: usize = 4;
const MOST_VARIANTS: usize = 3;

pub struct Reading {
    /// In the order of [`crate::domain::Verdict::ALL`], adding up to one.
    pub probabilities: [f32; 3],
    /// What the model was not shown.
    pub left_out: Vec<String>,
}

pub async fn read(model: &Model, group: &Group) -> Result<Reading, ModelError> {
    let request = request(group);
    let reply = model.turn(Urgency::Background).await.ask(&request).await?;
    let mut left_out = prompt::left_out(&request, &reply);
    let total: f32 = reply.probabilities.iter().sum();
    let probabilities = <[f32; 3]>::try_from(reply.probabilities)
        .ok()
        .filter(|given| total.is_normal() && given.iter().all(|&probability| probability >= 0.0))
        .ok_or_else(|| ModelError::Unanswerable("its answer was not three probabilities".into()))?;
    if let unread @ 1.. = group.variants.len().saturating_sub(MOST_VARIANTS) {
        left_out.push(text::count(unread as i64, "more common variant"));
    }
    Ok(Reading { probabilities: probabilities.map(|probability| probability / total), left_out })
}

fn request(group: &Group) -> Request {
    let entities = group.entities().filter(|entity| entity.value.len() < 64).sorted_by_key(|entity| entity.role);
    let entities =
        entities.take(MOST_ENTITIES).map(|entity| format!("{} {}", entity.kind, quoted(&entity.value, 64))).join(", ");
    let (title, alerts) = (quoted(&group.title, 160), text::count(group.count, "alert"));
    let summary = format!("Alert: {title}, severity {}, {alerts}\nEntities: {entities}", group.key.severity);

    let mut prompt = TASK.prompt().evidence("the alert", &summary);
    // The odd one out is the one worth reading.
    for (index, variant) in group.variants.iter().enumerate().sorted_by_key(|(_, it)| it.count).take(MOST_VARIANTS) {
        prompt = prompt.further_evidence(&format!("variant {}", index + 1), &evidence::details(variant));
    }
    let options = [" attack", " expected", " mistaken"].map(String::from).into();
    prompt.ask(Answer::Choice { lead_in: "Verdict:".into(), options }, BUDGET, Some(CacheSlot::Triage))
}
