//! Accounts and their roles.

use super::prelude::*;
use crate::{
    domain::UserId,
    identity::users::{self, Role, User},
};

#[derive(Template)]
#[template(path = "users.html")]
struct Users<'a> {
    viewer: &'a Viewer,
    users: Vec<User>,
    roles: Vec<Role>,
}

pub async fn page(State(site): State<Site>, viewer: Viewer) -> Reply {
    let (users, roles) = (users::list(&site.store.pool).await?, users::roles(&site.store.pool).await?);
    viewer.page("Users", &Users { viewer: &viewer, users, roles }).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Account {
    username: String,
    password: String,
    role: Vec<String>,
    disabled: bool,
}

pub async fn create(State(site): State<Site>, viewer: Viewer, Form(form): Form<Account>) -> Reply {
    users::create(&site.store, &viewer.who, &form.username, &form.password, &form.role).await?;
    viewer.done("The user is created.", "/users").await
}

pub async fn update(
    State(site): State<Site>,
    viewer: Viewer,
    Path(id): Path<UserId>,
    Form(form): Form<Account>,
) -> Reply {
    users::update(&site.store, &viewer.who, id, &form.role, form.disabled).await?;
    viewer.done("Saved. The change applies to their open sessions too.", "/users").await
}
