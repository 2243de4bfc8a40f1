//! How are answers kept, and who may read one? Only its asker, and only while they may read all that it drew on.

use itertools::Itertools;
use sqlx::{PgExecutor, PgPool};

use super::{Copilot, Ending, Record, Topic};
use crate::{
    audit::{Event, Store},
    domain::{
        Actor, AnswerId, ConversationId, DocumentId, Error, Permission, Result, Sensitivity, SourceId, Timestamp,
        UserId, text,
    },
    guard::autonomy::Autonomy,
    notifications::{self, Audience, Notice},
    platform::vault::{Secret, Vault},
    tools::Inputs,
};

const SEALED_AS: &str = "answer";
const LISTED: i64 = 50;

pub struct Answer {
    pub id: AnswerId,
    pub conversation: ConversationId,
    pub topic: Topic,
    pub user: UserId,
    pub asker: String,
    pub asked_at: Timestamp,
    pub edition: i32,
    pub record: Record,
    pub inputs: Inputs,
    /// One of its documents has since been revoked, or found tampered with.
    pub rests_on_revoked: bool,
    pub disputed: bool,
}

/// An answer that drew on a document, as someone other than its asker may know of it.
pub struct Use {
    pub id: AnswerId,
    pub asker: String,
    pub asked_at: Timestamp,
}

#[derive(Default)]
struct Which {
    id: Option<AnswerId>,
    conversation: Option<ConversationId>,
    user: Option<UserId>,
    /// The first of each conversation.
    openings: bool,
    disputed: bool,
}

pub async fn get(pool: &PgPool, vault: &Vault, who: &Actor, id: AnswerId) -> Result<Answer> {
    let which = Which { id: Some(id), user: Some(who.person_with(Permission::UseCopilot)?), ..Which::default() };
    select(pool, vault, who.clearance, which).await?.pop().ok_or(Error::NotFound("answer"))
}

/// The latest of a conversation, oldest first.
pub async fn of(pool: &PgPool, vault: &Vault, who: &Actor, conversation: ConversationId) -> Result<Vec<Answer>> {
    let which = Which {
        conversation: Some(conversation),
        user: Some(who.person_with(Permission::UseCopilot)?),
        ..Which::default()
    };
    Ok(select(pool, vault, who.clearance, which).await?.into_iter().rev().collect())
}

/// The first answer of each of their latest conversations.
pub async fn openings(pool: &PgPool, vault: &Vault, who: &Actor) -> Result<Vec<Answer>> {
    let which = Which { openings: true, user: Some(who.person_with(Permission::UseCopilot)?), ..Which::default() };
    select(pool, vault, who.clearance, which).await
}

/// Their latest conversation on a group or an incident.
pub async fn latest_on(pool: &PgPool, who: &Actor, topic: Topic) -> Result<Option<ConversationId>> {
    let id = sqlx::query_scalar!(
        "select id from conversations where user_id = $1 and (group_id = $2 or incident_id = $3) order by id desc limit 1",
        who.user as _,
        topic.group as _,
        topic.incident as _,
    );
    Ok(id.fetch_optional(pool).await?)
}

/// Reporting one shows its question to the admins.
pub async fn disputed(pool: &PgPool, vault: &Vault, who: &Actor) -> Result<Vec<Answer>> {
    who.require(Permission::ManageSystem)?;
    select(pool, vault, who.clearance, Which { disputed: true, ..Which::default() }).await
}

/// Latest first.
pub async fn using(pool: &PgPool, who: &Actor, documents: &[DocumentId]) -> Result<Vec<Use>> {
    who.require(Permission::SubmitDocuments)?;
    let uses = sqlx::query_as!(
        Use,
        "select answers.id, name as asker, asked_at
         from answers join conversations on conversations.id = conversation_id join users on users.id = user_id
         where document_ids && $1 and answer_sensitivity(answers) <= $2 order by answers.id desc limit 500",
        documents as _,
        who.clearance as _,
    );
    Ok(uses.fetch_all(pool).await?)
}

pub(super) async fn unfinished(pool: &PgPool, vault: &Vault, id: AnswerId) -> Result<Option<Answer>> {
    let found = select(pool, vault, Sensitivity::Restricted, Which { id: Some(id), ..Which::default() }).await?.pop();
    Ok(found.filter(|answer| answer.record.ending.is_none()))
}

pub(super) async fn is_finished(pool: &PgPool, id: AnswerId) -> Result<bool> {
    Ok(sqlx::query_scalar!("select finished_at from answers where id = $1", id.0).fetch_one(pool).await?.is_some())
}

/// Latest first.
async fn select(pool: &PgPool, vault: &Vault, clearance: Sensitivity, which: Which) -> Result<Vec<Answer>> {
    let rows = sqlx::query!(
        r#"select answers.id, conversation_id, group_id, incident_id, user_id, name, asked_at, edition, sealed, disputed,
                  answer_sensitivity(answers) as "sensitivity!", source_ids as "sources: Vec<SourceId>",
                  document_ids as "documents: Vec<DocumentId>",
                  exists (select from shelved_documents where id = any (document_ids) and (removed or tampered)) as "revoked!"
           from answers join conversations on conversations.id = conversation_id join users on users.id = user_id
           where answer_sensitivity(answers) <= $1 and ($2::bigint is null or answers.id = $2)
             and ($3::bigint is null or conversation_id = $3) and ($4::bigint is null or user_id = $4) and (not $6 or disputed)
             and (not $5 or answers.id = (select min(id) from answers as first where first.conversation_id = conversations.id))
           order by answers.id desc limit $7"#,
        clearance as _,
        which.id as _,
        which.conversation as _,
        which.user as _,
        which.openings,
        which.disputed,
        LISTED,
    );
    let rows = rows.fetch_all(pool).await?.into_iter();
    rows.map(|row| {
        Ok(Answer {
            id: row.id,
            conversation: row.conversation_id,
            topic: Topic { group: row.group_id, incident: row.incident_id },
            user: row.user_id,
            asker: row.name,
            asked_at: row.asked_at,
            edition: row.edition,
            record: unseal(vault, &row.sealed)?,
            inputs: Inputs { sensitivity: Some(row.sensitivity), sources: row.sources, documents: row.documents },
            rests_on_revoked: row.revoked,
            disputed: row.disputed,
        })
    })
    .collect()
}

/// Callers check who may read it.
pub fn unseal(vault: &Vault, sealed: &[u8]) -> Result<Record> {
    Ok(serde_json::from_str(vault.unseal(sealed, SEALED_AS)?.expose())?)
}

pub(super) fn seal(vault: &Vault, record: &Record) -> Result<Vec<u8>> {
    vault.seal(&Secret::from(serde_json::to_string(record)?), SEALED_AS)
}

/// The text and its labels change together. Whether it was still unfinished.
pub(super) async fn save(
    db: impl PgExecutor<'_>,
    vault: &Vault,
    id: AnswerId,
    record: &Record,
    inputs: &Inputs,
    is_last: bool,
) -> Result<bool> {
    let update = sqlx::query!(
        "update answers set sealed = $2, edition = edition + 1, sensitivity = greatest(sensitivity, $3), source_ids = $4,
                            document_ids = $5, autonomy = $6, tokens = $7, finished_at = case when $8 then now() end
         where id = $1 and finished_at is null",
        id.0,
        seal(vault, record)?,
        inputs.sensitivity as _,
        inputs.sources.iter().copied().unique().collect_vec() as _,
        inputs.documents.iter().copied().unique().collect_vec() as _,
        record.autonomy as _,
        record.tokens.cast_signed(),
        is_last,
    );
    Ok(update.execute(db).await?.rows_affected() > 0)
}

pub(super) async fn finish(
    copilot: Copilot<'_>,
    who: &Actor,
    id: AnswerId,
    record: Record,
    inputs: &Inputs,
) -> Result<()> {
    let mut change = copilot.store.begin().await?;
    if !save(&mut *change, copilot.vault, id, &record, inputs, true).await? {
        return Ok(());
    }
    let event = Event::new("answer.finished", id)
        .sensitivity(inputs.sensitivity.unwrap_or(Sensitivity::Internal))
        .with("ending", record.ending.unwrap_or(Ending::Failed))
        .with("autonomy", record.autonomy)
        .with("model", record.model.as_ref().map_or("none", |card| &card.sha256))
        .with("prompt", &record.prompt_version)
        .with("documents", inputs.documents.iter().unique().join(" "))
        .with("sentences", record.lines.len());
    change.commit(who, event).await
}

/// What was shown stays.
pub async fn cancel(copilot: Copilot<'_>, who: &Actor, id: AnswerId) -> Result<ConversationId> {
    let answer = get(&copilot.store.pool, copilot.vault, who, id).await?;
    finish(copilot, who, id, answer.record.ended(Ending::Cancelled), &answer.inputs).await?;
    Ok(answer.conversation)
}

pub async fn dispute(store: &Store, vault: &Vault, who: &Actor, id: AnswerId) -> Result<ConversationId> {
    let answer = get(&store.pool, vault, who, id).await?;
    if answer.record.autonomy == Autonomy::Full {
        return Err(Error::invalid("This answer was neither refused nor limited."));
    }
    let mut change = store.begin().await?;
    sqlx::query!("update answers set disputed = true where id = $1", id.0).execute(&mut *change).await?;
    let notice = Notice {
        occasion: format!("dispute:{id}"),
        topic: notifications::Topic::Dispute,
        detail: format!("{} says that their question at {} was honest.", who.name, text::minute(answer.asked_at)),
        path: "/defences".into(),
        sensitivity: Sensitivity::Internal,
        incident: None,
    };
    notifications::raise(&mut change, notice, &[Audience::Holders(Permission::ManageSystem)]).await?;
    change.commit(who, Event::new("answer.disputed", id)).await?;
    Ok(answer.conversation)
}
