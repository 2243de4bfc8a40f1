//! How are passages found by keyword?
//!
//! The index is derived, and can be deleted between starts. There is one shard for each sensitivity and trust class,
//! so that not even a score depends on a document that the asker may not read.

use std::{
    fs::{self, DirBuilder},
    os::unix::fs::DirBuilderExt,
    path::Path,
    sync::Arc,
};

use itertools::Itertools;
use sqlx::PgPool;
use tantivy::{
    IndexReader, IndexWriter, ReloadPolicy, Searcher, Term,
    collector::TopDocs,
    directory::{Directory, MmapDirectory, RamDirectory},
    doc,
    query::{Bm25StatisticsProvider, BooleanQuery},
    schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{AsciiFoldingFilter, Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer},
};
use tokio::sync::Mutex;

use super::documents::REVISION;
use crate::{
    domain::{Clearance, DocumentId, PassageId, Result, Sensitivity, Trust},
    platform::database,
};

const ANALYZER: &str = "prose";
const WRITER_BYTES: usize = 15_000_000;
const MAX_QUERY_WORDS: usize = 64;

#[derive(Clone)]
pub struct Index {
    shards: Arc<Vec<Shard>>,
    fields: Fields,
    /// The revision that every shard has reached.
    revision: Arc<Mutex<i64>>,
}

struct Shard {
    labels: (Sensitivity, Trust),
    index: tantivy::Index,
    reader: IndexReader,
}

#[derive(Clone, Copy)]
struct Fields {
    document: Field,
    passage: Field,
    headings: Field,
    text: Field,
}

struct Changed {
    document: DocumentId,
    sensitivity: Sensitivity,
    trust: Trust,
    title: String,
    /// Nothing for a document that was removed.
    passage: Option<PassageId>,
    heading: Option<String>,
    text: Option<String>,
}

impl Index {
    /// For the one server of a data directory. A damaged index is rebuilt.
    pub fn on_disk(folder: &Path) -> anyhow::Result<Self> {
        let open = || {
            Self::open(|name| {
                DirBuilder::new().recursive(true).mode(0o700).create(folder.join(name))?;
                Ok(Box::new(MmapDirectory::open(folder.join(name))?))
            })
        };
        open().or_else(|error| {
            tracing::warn!("rebuilding the search index: {error:#}");
            fs::remove_dir_all(folder)?;
            open()
        })
    }

    /// For a command, which cannot write to the server's.
    pub fn in_memory() -> anyhow::Result<Self> {
        Self::open(|_| Ok(Box::new(RamDirectory::create())))
    }

    fn open(directory: impl Fn(&str) -> anyhow::Result<Box<dyn Directory>>) -> anyhow::Result<Self> {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(ANALYZER).set_index_option(IndexRecordOption::WithFreqs);
        let prose = TextOptions::default().set_indexing_options(indexing);
        let mut schema = Schema::builder();
        let fields = Fields {
            document: schema.add_i64_field("document", INDEXED),
            passage: schema.add_i64_field("passage", FAST),
            headings: schema.add_text_field("headings", prose.clone()),
            text: schema.add_text_field("text", prose),
        };
        let schema = schema.build();

        let (mut shards, mut revision) = (Vec::new(), i64::MAX);
        for (&sensitivity, &trust) in Sensitivity::ALL.iter().cartesian_product(Trust::ALL) {
            let index = tantivy::Index::open_or_create(directory(&format!("{sensitivity}-{trust}"))?, schema.clone())?;
            anyhow::ensure!(index.validate_checksum()?.is_empty(), "a file does not match its checksum");
            index.tokenizers().register(ANALYZER, analyzer());
            revision = revision.min(index.load_metas()?.payload.map_or(Ok(0), |revision| revision.parse())?);
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            shards.push(Shard { labels: (sensitivity, trust), index, reader });
        }
        Ok(Self { shards: Arc::new(shards), fields, revision: Arc::new(Mutex::new(revision)) })
    }

    pub(super) async fn catch_up(&self, pool: &PgPool) -> Result<()> {
        let mut reached = self.revision.clone().lock_owned().await;
        let latest = database::revision(pool, REVISION).await?;
        if latest == *reached {
            return Ok(());
        }
        // An index that is ahead belongs to a database that was since restored or replaced.
        let since = if latest < *reached { 0 } else { *reached };
        let changed = sqlx::query_as!(
            Changed,
            r#"select documents.id as document, sensitivity, trust, title,
                      passages.id as "passage?", heading as "heading?", text as "text?"
               from documents join sources on sources.id = source_id left join passages on document_id = documents.id
               where revision > $1"#,
            since,
        );
        let (changed, index) = (changed.fetch_all(pool).await?, self.clone());
        // The lock moves along, so that a cancelled request cannot let a second writer in.
        tokio::task::spawn_blocking(move || {
            index.shards.iter().try_for_each(|shard| shard.apply(index.fields, &changed, since == 0, latest))?;
            *reached = latest;
            anyhow::Ok(())
        })
        .await??;
        Ok(())
    }

    /// The query is only ever a bag of words: it has no syntax for an attacker to use.
    pub(super) async fn hits(&self, clearance: Clearance, query: &str, limit: usize) -> Result<Vec<(PassageId, f32)>> {
        let words = words(query);
        let terms = words.iter().take(MAX_QUERY_WORDS).cartesian_product([self.fields.headings, self.fields.text]);
        let query =
            BooleanQuery::new_multiterms_query(terms.map(|(word, field)| Term::from_field_text(field, word)).collect());
        let readable = self.shards.iter().filter(|shard| shard.labels.0 <= clearance);
        let readable = Readable(readable.map(|shard| shard.reader.searcher()).collect());
        Ok(tokio::task::spawn_blocking(move || readable.search(&query, limit)).await??)
    }
}

impl Shard {
    fn apply(&self, fields: Fields, changed: &[Changed], from_scratch: bool, revision: i64) -> tantivy::Result<()> {
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_BYTES)?;
        if from_scratch {
            writer.delete_all_documents()?;
        }
        for document in changed.iter().map(|row| row.document).unique() {
            writer.delete_term(Term::from_field_i64(fields.document, document.0));
        }
        for row in changed.iter().filter(|row| (row.sensitivity, row.trust) == self.labels) {
            if let (Some(passage), Some(heading), Some(text)) = (row.passage, &row.heading, &row.text) {
                writer.add_document(doc!(
                    fields.document => row.document.0,
                    fields.passage => passage.0,
                    fields.headings => format!("{} {heading}", row.title),
                    fields.text => text.as_str(),
                ))?;
            }
        }
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&revision.to_string());
        commit.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()
    }
}

/// The shards that one asker may read, scored as if they were one index.
struct Readable(Vec<Searcher>);

impl Readable {
    fn search(&self, query: &BooleanQuery, limit: usize) -> anyhow::Result<Vec<(PassageId, f32)>> {
        let mut hits = Vec::new();
        for searcher in self.0.iter().filter(|searcher| searcher.num_docs() > 0) {
            let top = TopDocs::with_limit(limit.max(1)).order_by_score();
            for (score, address) in searcher.search_with_statistics_provider(query, &top, self)? {
                let passages = searcher.segment_reader(address.segment_ord).fast_fields().i64("passage")?;
                hits.extend(passages.first(address.doc_id).map(|id| (PassageId(id), score)));
            }
        }
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        hits.truncate(limit);
        Ok(hits)
    }
}

impl Bm25StatisticsProvider for Readable {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        self.0.iter().map(|searcher| searcher.total_num_tokens(field)).sum()
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        self.0.iter().map(Searcher::total_num_docs).sum()
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        self.0.iter().map(|searcher| searcher.doc_freq(term)).sum()
    }
}

/// As the index spells them, each once.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    analyzer().token_stream(text).process(&mut |token| words.push(token.text.clone()));
    words.into_iter().unique().collect()
}

fn analyzer() -> TextAnalyzer {
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(LowerCaser)
        .filter(StopWordFilter::new(Language::English).expect("tantivy ships English stop words"))
        .filter(AsciiFoldingFilter)
        .filter(Stemmer::new(Language::English))
        .build()
}
