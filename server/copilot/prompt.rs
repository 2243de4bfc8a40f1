//! How does text get into a prompt? Only as a typed segment, and only masked.

use serde::Deserialize;

use crate::{
    domain::text,
    guard::masking::mask,
    model::{Answer, CacheSlot, Reply, Request, Segment, SegmentKind},
};

/// The fixed start of a task's prompts, which the worker keeps in its cache.
#[derive(Deserialize)]
pub struct Task {
    instructions: String,
    examples: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    evidence: String,
    answer: String,
}

pub struct Prompt(Vec<Segment>);

impl Task {
    pub fn parse(built_in: &str) -> Self {
        toml::from_str(built_in).expect("the built-in prompts are valid")
    }

    pub fn prompt(&self) -> Prompt {
        let mut prompt = Prompt(Vec::new()).with(SegmentKind::System, "instructions", self.instructions.clone(), false);
        for Example { evidence, answer } in &self.examples {
            prompt = prompt.with(SegmentKind::User, "example", evidence.clone(), false);
            prompt = prompt.with(SegmentKind::Example, "example", answer.clone(), false);
        }
        prompt
    }
}

impl Prompt {
    pub fn evidence(self, label: &str, text: &str) -> Self {
        self.with(SegmentKind::Evidence, label, mask(text), false)
    }

    /// Left out, and reported by `label`, when the budget runs short.
    pub fn further_evidence(self, label: &str, text: &str) -> Self {
        self.with(SegmentKind::Evidence, label, mask(text), true)
    }

    pub fn ask(self, answer: Answer, budget: u32, cache: Option<CacheSlot>) -> Request {
        Request { segments: self.0, answer, budget, cache }
    }

    fn with(mut self, kind: SegmentKind, label: &str, text: String, optional: bool) -> Self {
        self.0.push(Segment { kind, label: label.to_owned(), text, optional });
        self
    }
}

/// The labels of what did not fit. They are shown to people, so they come from the request and not from the reply.
pub fn left_out(request: &Request, reply: &Reply) -> Vec<String> {
    let labels = request.segments.iter().map(|segment| &segment.label);
    labels.filter(|label| reply.left_out.contains(label)).cloned().collect()
}

/// A value on one line, between quotes that it cannot close. It is masked first: cutting could hide a secret's shape.
pub fn quoted(value: &str, limit: usize) -> String {
    let plain = mask(value).replace('"', "'").replace(char::is_control, " ");
    format!("\"{}\"", text::clip(&plain, limit))
}
