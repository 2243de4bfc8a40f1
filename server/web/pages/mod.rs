//! One file for each screen.

pub mod account;
pub mod actions;
pub mod audit;
pub mod import;
pub mod incident;
pub mod incident_edits;
pub mod incidents;
pub mod inventory;
pub mod mapping;
pub mod narrative;
pub mod polling;
pub mod queue;
pub mod runbooks;
pub mod sources;
pub mod start;
pub mod system;
pub mod users;

/// What nearly every screen and its template use.
mod prelude {
    pub use askama::Template;
    pub use axum::{
        extract::{Path, State},
        response::{IntoResponse, Redirect},
    };
    pub use serde::Deserialize;

    pub use crate::{
        domain::{Error, Permission},
        web::{
            Site,
            display::{ShowNumber, ShowText, ShowTime, Spark},
            form::Form,
            problem::Reply,
            viewer::{Viewer, fragment},
        },
    };
}
