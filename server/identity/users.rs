//! Which accounts exist, and what do their roles add up to?

use itertools::Itertools;
use sqlx::{PgConnection, PgExecutor, PgPool};

use super::{passwords, sessions};
use crate::{
    audit::{Event, Store},
    domain::{Actor, Clearance, Error, Permission, Result, RoleName, Sensitivity, Timestamp, UserId, text},
    platform::database::{self, Lock, OnConstraint},
};

pub struct User {
    pub id: UserId,
    pub name: String,
    pub roles: Vec<String>,
    pub disabled: bool,
    pub last_seen: Option<Timestamp>,
}

pub struct Colleague {
    pub id: UserId,
    pub name: String,
}

pub struct Role {
    pub name: String,
    pub clearance: Clearance,
    pub permissions: Vec<Permission>,
}

pub async fn create(store: &Store, who: &Actor, name: &str, password: &str, roles: &[String]) -> Result<UserId> {
    who.require(Permission::ManageUsers)?;
    let hash = passwords::hash(password).await?;
    let mut change = store.begin().await?;
    let (user, created) = insert(&mut change, name, &hash, roles).await?;
    change.commit(who, created).await?;
    Ok(user)
}

pub(super) async fn insert(db: &mut PgConnection, name: &str, hash: &str, roles: &[String]) -> Result<(UserId, Event)> {
    let name = text::identifier("user", name)?;
    let user = sqlx::query_scalar!("insert into users (name, password_hash) values ($1, $2) returning id", name, hash)
        .fetch_one(&mut *db)
        .await
        .on_constraint("user_name_is_unique", format!("There is already a user named {name}."))?;
    assign_roles(db, user, roles).await?;
    Ok((user, Event::new("user.created", name).with("roles", roles.join(", "))))
}

pub async fn update(store: &Store, who: &Actor, user: UserId, roles: &[String], disabled: bool) -> Result<()> {
    who.require(Permission::ManageUsers)?;
    let mut change = store.begin().await?;
    database::lock(&mut change, Lock::Users).await?;
    let name = sqlx::query_scalar!("update users set disabled = $2 where id = $1 returning name", user.0, disabled);
    let name = name.fetch_optional(&mut *change).await?.ok_or(Error::NotFound("user"))?;
    assign_roles(&mut change, user, roles).await?;
    if !has_admin(&mut *change).await? {
        return Err(Error::conflict("That would leave nobody who can manage users."));
    }
    if disabled {
        sessions::end_all(&mut change, user).await?;
    }
    change
        .commit(who, Event::new("user.updated", name).with("roles", roles.join(", ")).with("disabled", disabled))
        .await
}

/// Also ends the user's sessions.
pub async fn set_password(store: &Store, who: &Actor, name: &str, password: &str) -> Result<()> {
    who.require(Permission::ManageUsers)?;
    let hash = passwords::hash(password).await?;
    let mut change = store.begin().await?;
    let user = id_of(&mut *change, name).await?;
    sqlx::query!("update users set password_hash = $2 where id = $1", user.0, hash).execute(&mut *change).await?;
    sessions::end_all(&mut change, user).await?;
    change.commit(who, Event::new("user.password_set", text::name(name))).await
}

async fn assign_roles(db: &mut PgConnection, user: UserId, wanted: &[String]) -> Result<()> {
    let wanted = wanted.iter().map(|role| RoleName::from(role.as_str()).to_string()).collect_vec();
    let known: Vec<_> = roles(&mut *db).await?.into_iter().map(|role| role.name).collect();
    if wanted.is_empty() || wanted.iter().any(|role| !known.contains(role)) {
        return Err(Error::Invalid(format!("Choose one or more of these roles: {}.", known.iter().join(", "))));
    }
    sqlx::query!("delete from user_roles where user_id = $1", user.0).execute(&mut *db).await?;
    sqlx::query!("insert into user_roles select distinct $1::bigint, unnest($2::text[])", user.0, &wanted)
        .execute(db)
        .await?;
    Ok(())
}

/// Nothing for a disabled account.
pub async fn actor(db: impl PgExecutor<'_>, user: UserId) -> Result<Option<Actor>> {
    let row = sqlx::query!(
        r#"select users.name, max(clearance) as clearance, array_remove(array_agg(distinct role), null) as "roles!",
                  array_remove(array_agg(distinct permission), null) as "permissions!: Vec<Permission>"
           from users left join user_roles on user_id = users.id left join roles on roles.name = role
                      left join unnest(permissions) as permission on true
           where users.id = $1 and not disabled group by users.id"#,
        user.0
    );
    Ok(row.fetch_optional(db).await?.map(|row| Actor {
        name: row.name,
        user: Some(user),
        session: None,
        roles: row.roles.into_iter().map(RoleName::from).collect(),
        permissions: row.permissions.into_iter().collect(),
        clearance: row.clearance.unwrap_or(Sensitivity::Public),
    }))
}

pub async fn id_of(db: impl PgExecutor<'_>, name: &str) -> Result<UserId> {
    let user = sqlx::query_scalar!("select id from users where name = $1", text::name(name)).fetch_optional(db).await?;
    user.ok_or_else(|| Error::Invalid(format!("There is no user named {name}.")))
}

pub async fn list(pool: &PgPool) -> Result<Vec<User>> {
    let users = sqlx::query_as!(
        User,
        r#"select id, name, disabled, array(select role from user_roles where user_id = users.id order by 1) as "roles!",
                  (select max(last_seen_at) from user_sessions where user_id = users.id) as last_seen
           from users order by name"#
    );
    Ok(users.fetch_all(pool).await?)
}

/// The active users who could be handed work that takes `permission` and has `sensitivity`.
pub async fn who_may(
    db: impl PgExecutor<'_>,
    permission: Permission,
    sensitivity: Sensitivity,
) -> Result<Vec<Colleague>> {
    let colleagues = sqlx::query_as!(
        Colleague,
        "select id, users.name from users join user_roles on user_id = id join roles on roles.name = role
         where not disabled group by id having bool_or($1 = any (permissions)) and max(clearance) >= $2 order by 2",
        permission as _,
        sensitivity as _,
    );
    Ok(colleagues.fetch_all(db).await?)
}

pub async fn roles(db: impl PgExecutor<'_>) -> Result<Vec<Role>> {
    let roles = sqlx::query_as!(
        Role,
        r#"select name, clearance, permissions as "permissions: Vec<Permission>" from roles order by clearance, name"#
    );
    Ok(roles.fetch_all(db).await?)
}

pub(super) async fn has_admin(db: impl PgExecutor<'_>) -> Result<bool> {
    let exists = sqlx::query_scalar!(
        r#"select exists (select from users join user_roles on user_id = id join roles on roles.name = role
                          where not disabled and $1 = any (permissions)) as "exists!""#,
        Permission::ManageUsers as _,
    );
    Ok(exists.fetch_one(db).await?)
}
