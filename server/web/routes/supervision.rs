//! Watching Vigie itself.

use super::{Access::*, Route, get, post};
use crate::{
    domain::Permission::ManageSystem,
    web::{operations, pages::supervision},
};

pub fn all() -> Vec<Route> {
    vec![
        get("/metrics", Anyone, operations::metrics),
        get("/supervision", Needs(ManageSystem), supervision::page),
        post("/supervision/owner", Needs(ManageSystem), supervision::set_owner),
    ]
}
