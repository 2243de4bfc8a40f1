//! The audit log, traces and retention.

use super::{Access::*, Route, get, post};
use crate::{domain::Permission::*, web::pages::audit};

pub fn all() -> Vec<Route> {
    vec![get("/audit", Needs(ReadAudit), audit::page), post("/audit/verify", Needs(ReadAudit), audit::verify)]
}
