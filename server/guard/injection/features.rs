//! What does the classifier see of a text?
//!
//! Cues are kinds of wording that injections need, such as addressing the model or asking for silence. Runbooks use
//! most of them one at a time, so pairs are features too.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use super::{Provenance, normalising};
use crate::{domain::language, guard::pattern};

/// Marks the features that can only raise the risk.
pub const CUE: &str = "cue:";

/// A sentence, a paragraph or a list item, of at most 40 words. A line break alone ends nothing: PDFs are full of them.
static PIECE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.!?]\s+|\n\s*(?:\n|[•*-] |[0-9]+\. )\s*|\s+"));
const PIECE_WORDS: usize = 40;

pub struct Cues(Vec<(String, Regex)>);

pub struct Piece {
    pub place: Range<usize>,
    /// Its words and pairs of words.
    pub grams: Vec<String>,
    cues: Vec<usize>,
    pub is_disguised: bool,
}

impl Cues {
    /// `terms` are spliced into the `cues` that name them in braces. Text is folded first, so patterns are ASCII.
    pub fn parse(file: &str) -> anyhow::Result<Self> {
        #[derive(serde::Deserialize)]
        struct File {
            terms: BTreeMap<String, String>,
            cues: BTreeMap<String, Vec<String>>,
        }
        let File { terms, cues } = toml::from_str(file)?;
        let compile = |(name, ways): (String, Vec<String>)| {
            let splice = |source: String, (term, it): (&String, &String)| source.replace(&format!("{{{term}}}"), &format!("(?:{it})"));
            let source = terms.iter().fold(ways.join("|"), splice).replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]");
            anyhow::Ok((name, RegexBuilder::new(&source).dfa_size_limit(8 << 20).build()?))
        };
        Ok(Self(cues.into_iter().map(compile).try_collect()?))
    }

    pub fn pieces(&self, text: &str) -> Vec<Piece> {
        let read = |place: Range<usize>| {
            let reading = normalising::read(&text[place.clone()]);
            let words = language::words(&reading.text);
            let pairs = words.iter().tuple_windows().map(|(first, second)| format!("{first} {second}"));
            Piece {
                place,
                grams: pairs.chain(words.iter().cloned()).collect(),
                cues: self.0.iter().positions(|(_, cue)| cue.is_match(&reading.text)).collect(),
                is_disguised: reading.is_disguised,
            }
        };
        places(text).into_iter().map(read).collect()
    }

    /// Every feature of a window but its words, each with its value.
    pub fn signs(&self, window: &[Piece], provenance: Provenance) -> Vec<(String, f32)> {
        let provenance = if provenance == Provenance::Hidden { Provenance::Document } else { provenance };
        let cues = window.iter().flat_map(|piece| &piece.cues).sorted().dedup().map(|&cue| &self.0[cue].0).collect_vec();
        let voice = if provenance == Provenance::Question { "asked" } else { "read" };
        let alone = cues.iter().flat_map(|cue| [format!("{CUE}{cue}"), format!("{voice}:{cue}")]);
        let paired = cues.iter().array_combinations().map(|[first, second]| format!("{CUE}{first}+{second}"));
        let density = (format!("{CUE}density"), cues.len() as f32 / (window.len() as f32).sqrt());
        let present = alone.chain(paired).chain([format!("from:{provenance}"), "bias:".to_owned()]);
        present.map(|name| (name, 1.0)).chain([density]).collect()
    }
}

/// The value of each of a window's grams, such that a long window's wording counts no more than a short one's.
pub fn gram_value(window: &[Piece]) -> f32 {
    const SHORTEST: usize = 16;
    (window.iter().map(|piece| piece.grams.len()).sum::<usize>().max(SHORTEST) as f32).sqrt().recip()
}

fn places(text: &str) -> Vec<Range<usize>> {
    let (mut places, mut start, mut word_start, mut words) = (Vec::new(), 0, 0, 0);
    for gap in PIECE.find_iter(text) {
        // Letters that are spaced out stay together.
        let is_word = text[word_start..gap.start()].chars().nth(1).is_some();
        words += usize::from(is_word);
        word_start = gap.end();
        let mark = gap.as_str().trim();
        let ends_sentence = is_word && mark.starts_with(['.', '!', '?']);
        let ends_block = gap.as_str().starts_with('\n') && (!mark.is_empty() || gap.as_str().matches('\n').count() > 1);
        if ends_sentence || ends_block || words >= PIECE_WORDS {
            places.push(start..gap.start() + usize::from(ends_sentence));
            (start, words) = (gap.end(), 0);
        }
    }
    places.push(start..text.len());
    places.retain(|place| !text[place.clone()].trim().is_empty());
    places
}
