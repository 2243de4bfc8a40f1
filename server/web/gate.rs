//! May this request enter this route? Every route's [`Access`] is enforced here, before its handler runs.

use axum::{
    extract::{Query, Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::Response,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;

use super::{
    Site, csrf,
    display::ZONE,
    problem::{self, Problem, Reply},
    routes::Access,
    viewer::Viewer,
};
use crate::{
    domain::{Actor, Error},
    identity::{
        tokens::{self, Bearer},
        users,
    },
    sources,
};

pub async fn admit(State((site, access)): State<(Site, Access)>, request: Request, next: Next) -> Response {
    match access {
        Access::Anyone => next.run(request).await,
        Access::Visitor | Access::SignedIn | Access::Needs(_) => admit_person(&site, access, request, next).await,
        Access::UserToken(_) | Access::SourceToken | Access::FeedToken => {
            problem::as_json(admit_token(&site, access, request, next).await).await
        }
    }
}

async fn admit_person(site: &Site, access: Access, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let viewer = match Viewer::of(site, &parts, access == Access::Visitor).await {
        Ok(viewer) => viewer,
        Err(problem) => return problem::as_json(Err(problem)).await,
    };
    if access != Access::Visitor && viewer.who.user.is_none() {
        return viewer.to_sign_in(&parts);
    }
    let mut request = Request::from_parts(parts, body);
    let reply = async {
        if let Access::Needs(permission) = access {
            viewer.who.require(permission)?;
        }
        if !request.method().is_safe() {
            request = csrf::check(request, &viewer.csrf).await?;
        }
        request.extensions_mut().insert(viewer.clone());
        Ok(next.run(request).await)
    };
    problem::as_page(ZONE.scope(viewer.zone, reply).await, &viewer).await
}

async fn admit_token(site: &Site, access: Access, mut request: Request, next: Next) -> Reply {
    let pool = &site.store.pool;
    let unknown = || Problem::new(StatusCode::UNAUTHORIZED, "The token is missing or unknown.");
    let token = header_token(&request).or_else(|| url_token(&request, access)).ok_or_else(unknown)?;
    match (access, tokens::bearer(pool, &token).await?.ok_or_else(unknown)?) {
        (Access::UserToken(permission), Bearer::User(user)) => {
            let who = users::actor(pool, user).await?.ok_or_else(unknown)?;
            who.require(permission)?;
            request.extensions_mut().insert(who);
        }
        (Access::SourceToken, Bearer::Source(source)) => {
            request.extensions_mut().insert(sources::get(pool, &Actor::automation(), source).await?);
        }
        (Access::FeedToken, Bearer::Feed) => {}
        _ => return Err(Error::Forbidden("This token is not of the kind that this route takes.".into()).into()),
    }
    Ok(next.run(request).await)
}

/// A bearer token, or the password of Basic authentication, which is all that some firewalls can send.
fn header_token(request: &Request) -> Option<String> {
    let (scheme, value) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let credentials = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
        return Some(credentials.split_once(':')?.1.to_owned());
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| value.trim().to_owned())
}

/// For senders that cannot set a header. A user's token is too strong to travel in a URL.
fn url_token(request: &Request, access: Access) -> Option<String> {
    #[derive(Deserialize)]
    struct InUrl {
        token: String,
    }
    let Query(InUrl { token }) = Query::try_from_uri(request.uri()).ok()?;
    matches!(access, Access::SourceToken | Access::FeedToken).then_some(token)
}
