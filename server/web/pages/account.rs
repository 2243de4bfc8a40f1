//! Signing in and out, and creating the first admin.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;

use super::prelude::*;
use crate::{
    identity::{sessions, setup},
    web::problem::Problem,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Credentials {
    username: String,
    password: String,
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    viewer: &'a Viewer,
    form: &'a Credentials,
    refusal: Option<&'a str>,
}

pub async fn sign_in_page(viewer: Viewer, Form(form): Form<Credentials>) -> Reply {
    if viewer.who.user.is_some() {
        return Ok(Redirect::to(local(&form.next)).into_response());
    }
    viewer.page("Sign in", &SignIn { viewer: &viewer, form: &form, refusal: None }).await
}

pub async fn sign_in(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    viewer: Viewer,
    Form(form): Form<Credentials>,
) -> Reply {
    let refusal: Problem =
        match sessions::sign_in(&site.store, &form.username, &form.password, peer.ip().to_canonical()).await {
            Ok(Some(session)) => {
                viewer.sign_in(session).await?;
                return Ok(Redirect::to(local(&form.next)).into_response());
            }
            Ok(None) => Problem::new(axum::http::StatusCode::UNAUTHORIZED, "The name or the password is wrong."),
            Err(error) => error.into(),
        };
    let view = SignIn { viewer: &viewer, form: &form, refusal: Some(&refusal.message) };
    Ok(refusal.respond_with(viewer.page("Sign in", &view).await?))
}

pub async fn sign_out(viewer: Viewer) -> Reply<Redirect> {
    viewer.sign_out().await?;
    Ok(Redirect::to("/login"))
}

pub async fn home(viewer: Viewer) -> Reply<Redirect> {
    Ok(Redirect::to(viewer.home().ok_or_else(|| Error::Forbidden("Your roles give you no page to open.".into()))?))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FirstAdmin {
    token: String,
    username: String,
    password: String,
    role: Vec<String>,
}

#[derive(Template)]
#[template(path = "setup.html")]
struct Setup<'a> {
    viewer: &'a Viewer,
    token: &'a str,
}

pub async fn setup_page(State(site): State<Site>, viewer: Viewer, Form(form): Form<FirstAdmin>) -> Reply {
    setup::check(&site.store.pool, &form.token).await?;
    viewer.page("Set up Vigie", &Setup { viewer: &viewer, token: &form.token }).await
}

pub async fn set_up(
    State(site): State<Site>,
    peer: ConnectInfo<SocketAddr>,
    viewer: Viewer,
    Form(form): Form<FirstAdmin>,
) -> Reply {
    let FirstAdmin { token, username, password, role } = form;
    setup::complete(&site.store, &token, &username, &password, &role).await?;
    sign_in(State(site), peer, viewer, Form(Credentials { username, password, next: "/start".into() })).await
}

/// Keeps a redirect on this site. Browsers read a backslash as a slash, and drop tabs and newlines.
fn local(url: &str) -> &str {
    let is_local = url.starts_with('/')
        && !url.starts_with("//")
        && url.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_local { url } else { "/" }
}
