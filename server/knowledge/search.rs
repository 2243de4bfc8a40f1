//! Which passages match, among those the asker may read? The index proposes; Postgres has the last word.

use itertools::Itertools;
use sqlx::PgPool;

use super::Index;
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
        self.catch_up(pool).await?;
        let hits = self.hits(clearance, query, limit.saturating_mul(CANDIDATES_PER_RESULT)).await?;
        let passages = visible(pool, clearance, &hits.iter().map(|(id, _)| *id).collect_vec()).await?;
        let confirmed =
            hits.iter().filter_map(|&(id, score)| Some((passages.iter().find(|it| it.id == id)?.clone(), score)));
        Ok(confirmed.unique_by(|(passage, _)| passage.document).take(limit).collect())
    }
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
