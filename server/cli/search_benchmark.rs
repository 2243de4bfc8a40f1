//! `vigie knowledge benchmark`

use std::time::Instant;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{Location, models::Choice};
use crate::{
    app::{App, scratch::Scratch},
    domain::{Actor, Sensitivity, Trust},
    knowledge::{
        Index, documents,
        embedding::Vector,
        extraction::{Extract, Outline},
        intake::Intake,
    },
};

const PASSAGES_A_DOCUMENT: usize = 40;
const WORDS_A_PASSAGE: usize = 110;
const WORDS_A_QUESTION: usize = 12;
const VOCABULARY: f64 = 60_000.0;
const DIMENSIONS: usize = 384;

#[derive(Args)]
pub struct Benchmark {
    #[arg(long, default_value_t = 100_000)]
    passages: usize,
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..))]
    searches: u16,
}

impl Benchmark {
    /// Times the whole of a search: embedding the question, both rankings, and the checks in Postgres.
    pub async fn run(self, location: &Location, choice: &Choice) -> Result<()> {
        let (scratch, mut random) = (Scratch::open(location.database_url()).await?, StdRng::seed_from_u64(1));
        let index = Index::on_disk(&scratch.folder().join("index"))?.with(choice.embedder()?);
        let app = App { index, ..scratch.app.clone() };
        self.fill(&app, &mut random).await?;
        let started = Instant::now();
        app.index.catch_up(&app.store.pool).await?;
        eprintln!("Indexed in {:.1} s.", started.elapsed().as_secs_f64());
        super::models::report_embedder(&app.index.embedder).await;

        let (operator, mut times) = (Actor::operator(), Vec::new());
        for _ in 0..self.searches {
            let (question, started) = (words(&mut random, WORDS_A_QUESTION), Instant::now());
            let hits = app.index.search(&app.store, (&operator).into(), &question, 10).await?;
            anyhow::ensure!(!hits.is_empty(), "a search found nothing");
            times.push(started.elapsed());
        }
        times.sort();
        let at = |share: usize| times[(times.len() - 1) * share / 100].as_secs_f64() * 1000.0;
        println!("{} passages, {} searches: median {:.1} ms, p95 {:.1} ms", self.passages, times.len(), at(50), at(95));
        scratch.close().await
    }

    /// The vectors are random, as embedding this much would take hours and comparing them costs the same.
    async fn fill(&self, app: &App, random: &mut StdRng) -> Result<()> {
        let (operator, shelf) =
            (Actor::operator(), documents::shelf(&app.store, Trust::High, Sensitivity::Internal).await?);
        for number in 0..self.passages.div_ceil(PASSAGES_A_DOCUMENT) {
            let mut outline = Outline::default();
            for _ in 0..PASSAGES_A_DOCUMENT {
                outline.push(&words(random, WORDS_A_PASSAGE));
                outline.end_section();
            }
            Intake::of_runbooks(&app.store, &operator, &shelf)
                .add(&format!("{number}.md"), Extract::of_outline(outline))
                .await?;
        }
        let ids = sqlx::query_scalar!(r#"select id as "id: i64" from passages"#).fetch_all(&app.store.pool).await?;
        let vector = |_| Vector::of(&[(0..DIMENSIONS).map(|_| random.random_range(-1.0..1.0)).collect()]).to_bytes();
        let vectors = ids.iter().map(vector).collect_vec();
        sqlx::query!(
            "insert into embeddings select id, '', vector from unnest($1::bigint[], $2::bytea[]) as new (id, vector)",
            &ids,
            &vectors
        )
        .execute(&app.store.pool)
        .await?;
        sqlx::query!("analyze").execute(&app.store.pool).await?;
        Ok(())
    }
}

/// Made-up words, as common as those of a language: the nth is about n times rarer than the first.
fn words(random: &mut StdRng, count: usize) -> String {
    const SYLLABLES: [&str; 16] =
        ["ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "pa", "ro", "su", "ti", "va", "wo", "xi", "zu"];
    let word = |_| {
        let rank = VOCABULARY.powf(random.random()) as usize + SYLLABLES.len();
        format!("{rank:x}")
            .chars()
            .filter_map(|digit| Some(SYLLABLES[digit.to_digit(16)? as usize]))
            .collect::<String>()
    };
    (0..count).map(word).join(" ")
}
