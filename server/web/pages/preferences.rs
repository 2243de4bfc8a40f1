//! A user's own settings.

use chrono_tz::TZ_VARIANTS;

use super::prelude::*;
use crate::identity::preferences;

#[derive(Template)]
#[template(path = "preferences.html")]
struct Preferences<'a> {
    viewer: &'a Viewer,
}

pub async fn page(viewer: Viewer) -> Reply {
    viewer.page("Your account", &Preferences { viewer: &viewer }).await
}

#[derive(Deserialize)]
pub struct Chosen {
    zone: String,
}

pub async fn save(State(site): State<Site>, viewer: Viewer, Form(chosen): Form<Chosen>) -> Reply {
    preferences::set_zone(&site.store.pool, &viewer.who, &chosen.zone).await?;
    viewer.done("Saved.", "/account").await
}
