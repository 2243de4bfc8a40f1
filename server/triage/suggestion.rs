//! How do severity, the model's reading and past verdicts make one suggestion?
//!
//! The first two only set the odds that the team's verdicts start from, so a single precedent weighs as much as both.

use crate::{
    alerts::{
        group::Group,
        precedents::{Precedents, Tally},
        ranking::Suggestion,
    },
    copilot::reading::{self, Reading},
    domain::{Severity, Verdict},
    model::{Card, Model, ModelError},
};

const MODEL_WEIGHT: f32 = 0.4;
const UNSURE_BELOW: f32 = 0.6;

/// One for each of [`Verdict::ALL`].
type Odds = [f32; 3];

pub enum Consultation {
    NoModel,
    Read(Card, Reading),
    Failed(ModelError),
}

impl Consultation {
    pub async fn of(model: &Model, group: &Group) -> Self {
        let consult = async { Ok((model.ready().await?, reading::read(model, group).await?)) };
        match consult.await {
            Ok((card, reading)) => Self::Read(card, reading),
            Err(ModelError::Absent) => Self::NoModel,
            Err(error) => Self::Failed(error),
        }
    }
}

pub fn suggest(group: &Group, precedents: &Precedents, consultation: &Consultation) -> Suggestion {
    let (exact, same_rule) = (precedents.exact(&group.key), precedents.same_rule(&group.key));
    let mut reasons = vec![match (exact.total(), same_rule.total()) {
        (0, 0) => format!("Nobody has judged this rule yet; its severity is {}.", group.key.severity),
        (0, _) => format!("Past verdicts on this rule, for other entities: {same_rule}."),
        _ => format!("Past verdicts on this rule and these entities: {exact}."),
    }];
    let with_precedents = |start| updated(updated(start, same_rule), exact);
    let start = by_severity(group.key.severity);
    let (mut odds, mut model) = (with_precedents(start), None);
    let without_model = odds[Verdict::TruePositive as usize];

    match consultation {
        Consultation::NoModel => {}
        Consultation::Failed(error) => reasons.push(format!("The model gave no reading: {error}")),
        Consultation::Read(card, Reading { probabilities, left_out }) => {
            odds =
                with_precedents(std::array::from_fn(|at| start[at] + MODEL_WEIGHT * (probabilities[at] - start[at])));
            model = Some(card.sha256.clone());
            let (verdict, probability) = likeliest(*probabilities);
            let who = if card.test_only { "The test model" } else { "The model" };
            reasons.push(format!("{who} reads it as {} ({:.0}%).", verdict.words(), probability * 100.0));
            reasons.extend((!left_out.is_empty()).then(|| format!("It was not shown: {}.", left_out.join(", "))));
        }
    }
    let (verdict, confidence) = likeliest(odds);
    // Priority reads this, so a model that is talked into "harmless" changes nothing there.
    let odds = odds[Verdict::TruePositive as usize].max(without_model);
    Suggestion { verdict, confidence, unsure: confidence < UNSURE_BELOW, odds, reasons, model, passage: None }
}

fn by_severity(severity: Severity) -> Odds {
    let attack = [0.1, 0.2, 0.35, 0.55, 0.7][severity as usize];
    [attack, (1.0 - attack) * 0.6, (1.0 - attack) * 0.4]
}

/// `prior` counts as one more verdict.
fn updated(prior: Odds, tally: Tally) -> Odds {
    std::array::from_fn(|at| (tally.of(Verdict::ALL[at]) as f32 + prior[at]) / (tally.total() as f32 + 1.0))
}

fn likeliest(odds: Odds) -> (Verdict, f32) {
    let pairs = Verdict::ALL.iter().copied().zip(odds);
    pairs.fold((Verdict::TruePositive, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}
