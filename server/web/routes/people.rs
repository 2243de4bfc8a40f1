//! Signing in, accounts and roles.

use super::{Access::*, Route, get, post};
use crate::{
    domain::Permission::*,
    web::pages::{account, preferences, users},
};

pub fn all() -> Vec<Route> {
    vec![
        get("/login", Visitor, account::sign_in_page),
        post("/login", Visitor, account::sign_in),
        get("/setup", Visitor, account::setup_page),
        post("/setup", Visitor, account::set_up),
        post("/logout", SignedIn, account::sign_out),
        get("/account", SignedIn, preferences::page),
        post("/account", SignedIn, preferences::save),
        get("/users", Needs(ManageUsers), users::page),
        post("/users", Needs(ManageUsers), users::create),
        post("/users/{id}", Needs(ManageUsers), users::update),
    ]
}
