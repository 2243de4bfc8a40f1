//! Which passages match, among those the asker may read? The index proposes; Postgres has the last word.

use std::{cmp::Reverse, collections::HashMap};

use itertools::Itertools;
use sqlx::PgPool;

use super::{Index, index};
use crate::domain::{Clearance, DocumentId, PassageId, Result, Trust};

/// Several passages of one document may lead the ranking, and only its best is kept.
const CANDIDATES_PER_RESULT: usize = 20;

#[derive(Clone, Debug)]
pub struct Passage {
    pub id: PassageId,
    pub document: DocumentId,
    pub path: String,
    pub title: String,
    pub heading: String,
    pub text: String,
    pub trust: Trust,
}

impl Index {
    /// Each matching document's best passage and its score, best first.
    pub async fn search(
        &self,
        pool: &PgPool,
        clearance: Clearance,
        query: &str,
        limit: usize,
    ) -> Result<Vec<(Passage, f32)>> {
        let matches = self.matches(pool, clearance, query, limit.saturating_mul(CANDIDATES_PER_RESULT)).await?;
        Ok(matches.into_iter().unique_by(|(passage, _)| passage.document).take(limit).collect())
    }

    /// A passage to offer unasked, which must be trusted and really be about `subject`: a search always has a best
    /// hit, even when all it shares is "user". Its `topics` count when named, and cost nothing when not.
    pub async fn guidance(
        &self,
        pool: &PgPool,
        clearance: Clearance,
        subject: &str,
        topics: &[&str],
    ) -> Result<Option<Passage>> {
        let (query, wanted) = (format!("{subject} {}", topics.join(" ")), telling_words(subject));
        // One word in common is chance, unless a heading has it and it is all that the subject says.
        let topics = [topics, &[subject]].concat();
        let enough = wanted.len().div_ceil(3).max(2);
        let matches = self.matches(pool, clearance, &query, CANDIDATES_PER_RESULT).await?;
        let weighed = matches.into_iter().map(|(passage, _)| (shared_words(&wanted, &topics, &passage), passage));
        let fitting = weighed.filter(|(shared, passage)| *shared >= enough && passage.trust > Trust::Untrusted);
        Ok(fitting.min_by_key(|(shared, _)| Reverse(*shared)).map(|(_, passage)| passage))
    }

    async fn matches(
        &self,
        pool: &PgPool,
        clearance: Clearance,
        query: &str,
        limit: usize,
    ) -> Result<Vec<(Passage, f32)>> {
        self.catch_up(pool).await?;
        let hits = self.hits(clearance, query, limit).await?;
        let passages = visible(pool, clearance, &hits.iter().map(|(id, _)| *id).collect_vec()).await?;
        let mut passages: HashMap<_, _> = passages.into_iter().map(|passage| (passage.id, passage)).collect();
        Ok(hits.into_iter().filter_map(|(id, score)| Some((passages.remove(&id)?, score))).collect())
    }
}

/// Shorter ones are parts of addresses and paths.
fn telling_words(text: &str) -> Vec<String> {
    index::words(text).into_iter().filter(|word| word.len() >= 3).collect()
}

/// A code such as `T1110` is never shared by chance, and nor is a whole topic in a heading, so each counts twice.
fn shared_words(wanted: &[String], topics: &[&str], passage: &Passage) -> usize {
    let is_code = |word: &String| word.starts_with(char::is_alphabetic) && word.ends_with(char::is_numeric);
    let headings = index::words(&format!("{} {}", passage.title, passage.heading));
    let found = [index::words(&passage.text), headings.clone()].concat();
    let is_named = |topic: &&&str| match telling_words(topic).as_slice() {
        [] => false,
        [code, ..] if is_code(code) => found.contains(code),
        words => words.iter().all(|word| headings.contains(word)),
    };
    let shared = wanted.iter().filter(|word| found.contains(word)).map(|word| 1 + usize::from(is_code(word)));
    shared.sum::<usize>() + 2 * topics.iter().filter(is_named).count()
}

pub async fn passage(pool: &PgPool, clearance: Clearance, id: PassageId) -> Result<Option<Passage>> {
    Ok(visible(pool, clearance, &[id]).await?.pop())
}

pub(super) async fn visible(pool: &PgPool, clearance: Clearance, ids: &[PassageId]) -> Result<Vec<Passage>> {
    let passages = sqlx::query_as!(
        Passage,
        "select passages.id, documents.id as document, path, title, heading, text, trust
         from passages join documents on documents.id = document_id join sources on sources.id = source_id
         where passages.id = any ($1) and sensitivity <= $2 order by passages.id",
        ids as _,
        clearance as _,
    );
    Ok(passages.fetch_all(pool).await?)
}
