//! Who is signed in, and for how long?

use std::net::IpAddr;

use chrono::TimeDelta;
use ipnet::IpNet;
use sqlx::{PgConnection, PgPool};

use super::{passwords, throttle, users};
use crate::{
    audit::{Event, Store},
    domain::{Actor, Error, Result, SessionId, UserId, text},
};

const IDLE_LIMIT: TimeDelta = TimeDelta::hours(2);
const FRESH_FOR: TimeDelta = TimeDelta::minutes(15);
/// A long shift.
pub const LIFETIME: TimeDelta = TimeDelta::hours(12);

/// Nothing for a wrong name or password, without saying which.
pub async fn sign_in(store: &Store, name: &str, password: &str, address: IpAddr) -> Result<Option<SessionId>> {
    let name = text::name(name);
    let attempt = throttle::admit(&store.pool, &name, address).await?;
    let user = sqlx::query!("select id, password_hash from users where name = $1 and not disabled", name);
    let (user, hash) = user.fetch_optional(&store.pool).await?.map(|user| (user.id, user.password_hash)).unzip();
    let is_right = passwords::matches(password, hash).await?;
    let Some(user) = user.filter(|_| is_right) else {
        let event = Event::new("user.sign_in_failed", if user.is_some() { &name } else { "unknown" });
        store.record(&Actor::stranger(), event.with("address", address)).await?;
        return Ok(None);
    };

    let mut change = store.begin().await?;
    attempt.succeed(&mut change).await?;
    let insert = sqlx::query_scalar!(
        "insert into user_sessions (user_id, address) values ($1, $2) returning id",
        user.0,
        IpNet::from(address),
    );
    let session = insert.fetch_one(&mut *change).await?;
    let Some(actor) = users::actor(&mut *change, user).await? else { return Ok(None) };
    let event = Event::new("user.signed_in", &name).with("address", address);
    change.commit(&Actor { session: Some(session), ..actor }, event).await?;
    Ok(Some(session))
}

/// Whether the person gave their password recently enough to approve an action.
pub async fn is_fresh(pool: &PgPool, who: &Actor) -> Result<bool> {
    let is_fresh = sqlx::query_scalar!(
        r#"select greatest(authenticated_at, reauthenticated_at) > now() - $2::interval as "fresh!" from user_sessions where id = $1"#,
        who.session as _,
        FRESH_FOR as _,
    );
    Ok(is_fresh.fetch_optional(pool).await? == Some(true))
}

/// Guesses are slowed as they are at signing in.
pub async fn reauthenticate(store: &Store, who: &Actor, password: &str, address: IpAddr) -> Result<()> {
    let attempt = throttle::admit(&store.pool, &who.name, address).await?;
    let hash = sqlx::query_scalar!("select password_hash from users where id = $1", who.user as _);
    if !passwords::matches(password, hash.fetch_optional(&store.pool).await?).await? {
        store.record(who, Event::new("user.sign_in_failed", &who.name).with("address", address)).await?;
        return Err(Error::Forbidden("That is not your password.".into()));
    }
    let mut change = store.begin().await?;
    attempt.succeed(&mut change).await?;
    sqlx::query!("update user_sessions set reauthenticated_at = now() where id = $1", who.session as _)
        .execute(&mut *change)
        .await?;
    change.commit(who, Event::new("user.reauthenticated", &who.name).with("address", address)).await
}

/// Rights are read afresh each time, so that a change reaches live sessions at once.
pub async fn resume(pool: &PgPool, session: SessionId) -> Result<Option<Actor>> {
    look_up(pool, session, true).await
}

/// For requests that a page makes by itself, which must not keep an unattended screen signed in.
pub async fn resume_idly(pool: &PgPool, session: SessionId) -> Result<Option<Actor>> {
    look_up(pool, session, false).await
}

async fn look_up(pool: &PgPool, session: SessionId, is_activity: bool) -> Result<Option<Actor>> {
    let user = sqlx::query_scalar!(
        r#"with live as (
               select id, user_id, last_seen_at from user_sessions
               where id = $1 and ended_at is null
                 and last_seen_at > now() - $2::interval and authenticated_at > now() - $3::interval
           ), touched as (
               update user_sessions set last_seen_at = now()
               where id in (select id from live where $4 and last_seen_at < now() - interval '1 minute')
           )
           select user_id as "user!: UserId" from live"#,
        session.0,
        IDLE_LIMIT as _,
        LIFETIME as _,
        is_activity,
    );
    let Some(user) = user.fetch_optional(pool).await? else { return Ok(None) };
    Ok(users::actor(pool, user).await?.map(|actor| Actor { session: Some(session), ..actor }))
}

pub async fn sign_out(store: &Store, who: &Actor) -> Result<()> {
    let mut change = store.begin().await?;
    let session = who.session.map(|session| session.0);
    sqlx::query!("update user_sessions set ended_at = now() where id = $1", session).execute(&mut *change).await?;
    change.commit(who, Event::new("user.signed_out", &who.name)).await
}

pub(super) async fn end_all(db: &mut PgConnection, user: UserId) -> Result<()> {
    sqlx::query!("update user_sessions set ended_at = now() where user_id = $1 and ended_at is null", user.0)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn forget_expired_cookies(pool: &PgPool) -> Result<()> {
    sqlx::query!("delete from cookie_sessions where expiry_date < now()").execute(pool).await?;
    Ok(())
}
