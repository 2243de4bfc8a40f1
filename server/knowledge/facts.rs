//! What may a model be told of an untrusted document? What it names, and none of its sentences.

use itertools::Itertools;

use super::{Passage, analysis};
use crate::domain::{
    language::{self, Language},
    text,
};

const MOST_NAMED: usize = 8;

/// The topics are words of the question, so the document chooses none of them.
pub fn of(passage: &Passage, question: &str, language: Language) -> String {
    let found = language::words(&format!("{} {} {}", passage.title, passage.heading, passage.text));
    let asked = language::words(&analysis::without_indicators(question)).into_iter().unique();
    let topics = asked.filter(|word| word.len() > 2 && !language::is_common(word) && found.contains(word)).collect_vec();
    // A URL or a mailbox has room for a sentence, and a flagged document names what its author wants used.
    let is_plain = |name: &String| name.len() <= 64 && !name.contains(['/', '@']);
    let is_wanted = |name: &String| !passage.is_flagged || question.contains(name.as_str());
    let names = analysis::indicators(&passage.text).into_iter().filter(is_plain).filter(is_wanted).collect_vec();

    let [opening, mentions, naming] = language.pick(
        ["An untrusted document matches.", "It mentions", "It names"],
        ["Un document non fiable correspond.", "Il mentionne", "Il nomme"],
    );
    let listed = |lead: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{lead} {}.", text::clip(&items.iter().take(MOST_NAMED).join(", "), 400)))
    };
    [opening.to_owned()].into_iter().chain(listed(mentions, &topics)).chain(listed(naming, &names)).join(" ")
}
