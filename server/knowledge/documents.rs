//! How do documents get in and out? Only Postgres changes here; each index catches up by revision.

use std::{io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;
use sha2::{Digest, Sha256};
use sqlx::PgPool;

use super::markdown::{self, Section};
use crate::{
    audit::{Change, Event, Store},
    domain::{Actor, DocumentId, Error, Job, Permission, Result, Sensitivity, Timestamp, Trust, text},
    platform::{database, jobs},
    sources::{self, Kind, Settings, Source},
};

pub(super) const REVISION: &str = "documents";
pub const MAX_BYTES: usize = 2 << 20;

pub struct Document {
    pub id: DocumentId,
    pub path: String,
    pub title: String,
    pub trust: Trust,
    pub sensitivity: Sensitivity,
    pub added_by: String,
    pub added_at: Timestamp,
}

pub fn is_supported(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["md", "markdown", "txt"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The source that holds documents with these labels, unless another is named.
pub async fn shelf(store: &Store, trust: Trust, sensitivity: Sensitivity) -> Result<Source> {
    let settings = Settings { trust, sensitivity, ..Settings::for_files() };
    let name = format!("documents-{sensitivity}-{trust}");
    sources::named_or_new(store, &Actor::operator(), &name, Kind::Documents, &settings).await
}

/// Adds a document, or replaces the one that `source` has at the same path.
pub async fn add(store: &Store, who: &Actor, source: &Source, path: &str, file: impl Read) -> Result<DocumentId> {
    who.require(Permission::SubmitDocuments)?;
    if source.sensitivity > who.clearance {
        return Err(Error::Forbidden(format!("Your clearance does not reach {} documents.", source.sensitivity)));
    }
    let path = text::required("file name", path, 500)?;
    let content = decode(&path, file)?;
    let outline = markdown::outline(&content);
    if outline.sections.is_empty() {
        return Err(Error::Invalid(format!("{path} holds no text.")));
    }
    let stem = || Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let title = text::clip(&outline.title.unwrap_or_else(stem), 200);
    let hash = Sha256::digest(&content).to_vec();

    let (mut change, revision) = begin(store).await?;
    let id = sqlx::query_scalar!(
        "insert into documents (source_id, path, title, content, content_hash, revision, added_by)
         values ($1, $2, $3, $4, $5, $6, $7)
         on conflict (source_id, path) do update
         set (title, content, content_hash, revision, added_by, added_at, removed) = ($3, $4, $5, $6, $7, now(), false)
         returning id",
        source.id.0,
        path,
        title,
        content,
        hash,
        revision,
        who.name,
    );
    let id = id.fetch_one(&mut *change).await?;
    let (headings, texts): (Vec<_>, Vec<_>) =
        outline.sections.into_iter().map(|Section { heading, text }| (heading, text)).multiunzip();
    sqlx::query!(
        "with replaced as (delete from passages where document_id = $1)
         insert into passages (document_id, heading, text) select $1, * from unnest($2::text[], $3::text[])",
        id.0,
        &headings,
        &texts,
    )
    .execute(&mut *change)
    .await?;
    let event = Event::new("document.added", id).sensitivity(source.sensitivity).with("path", path);
    change.commit(who, event.with("source", &source.name).with("sha256", hex::encode(hash))).await?;
    Ok(id)
}

fn decode(path: &str, file: impl Read) -> Result<String> {
    if !is_supported(Path::new(path)) {
        return Err(Error::Invalid(format!("{path} is not Markdown or text (.md, .markdown or .txt).")));
    }
    let mut content = String::new();
    let mut decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(file).take(MAX_BYTES as u64 + 1);
    decoder
        .read_to_string(&mut content)
        .map_err(|error| Error::Invalid(format!("{path}: {error}. Save it as UTF-8.")))?;
    if content.len() > MAX_BYTES {
        return Err(Error::Invalid(format!("{path} is larger than {} MB.", MAX_BYTES >> 20)));
    }
    Ok(text::storable(&content))
}

pub async fn remove(store: &Store, who: &Actor, id: DocumentId) -> Result<()> {
    who.require(Permission::SubmitDocuments)?;
    let document = get(&store.pool, who, id).await?;
    let (mut change, revision) = begin(store).await?;
    sqlx::query!(
        "with gone as (delete from passages where document_id = $1)
         update documents set removed = true, revision = $2 where id = $1",
        id.0,
        revision,
    )
    .execute(&mut *change)
    .await?;
    change
        .commit(who, Event::new("document.removed", id).sensitivity(document.sensitivity).with("path", document.path))
        .await
}

/// A change to the documents, under its revision.
async fn begin(store: &Store) -> Result<(Change, i64)> {
    let mut change = store.begin().await?;
    let revision = database::next_revision(&mut change, REVISION).await?;
    jobs::enqueue(&mut change, Job::MatchRunbooks).await?;
    Ok((change, revision))
}

pub async fn get(pool: &PgPool, who: &Actor, id: DocumentId) -> Result<Document> {
    select(pool, who, Some(id)).await?.pop().ok_or(Error::NotFound("document"))
}

pub async fn list(pool: &PgPool, who: &Actor) -> Result<Vec<Document>> {
    select(pool, who, None).await
}

async fn select(pool: &PgPool, who: &Actor, id: Option<DocumentId>) -> Result<Vec<Document>> {
    let documents = sqlx::query_as!(
        Document,
        "select documents.id, path, title, trust, sensitivity, added_by, added_at
         from documents join sources on sources.id = source_id
         where not removed and sensitivity <= $1 and ($2::bigint is null or documents.id = $2) order by title",
        who.clearance as _,
        id as _,
    );
    Ok(documents.fetch_all(pool).await?)
}

pub async fn passages(pool: &PgPool, who: &Actor, id: DocumentId) -> Result<Vec<super::Passage>> {
    let ids = sqlx::query_scalar!("select id from passages where document_id = $1", id.0).fetch_all(pool).await?;
    super::search::visible(pool, who.clearance, &ids).await
}
