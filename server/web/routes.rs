//! Which routes exist, and who may enter each? The router is built from this table alone.

use axum::{
    extract::DefaultBodyLimit,
    handler::Handler,
    http::Method,
    routing::{self, MethodRouter},
};

use super::{
    Site, api, operations,
    pages::{
        account, actions, audit, import, incident, incident_edits, incidents, inventory, mapping, narrative, polling,
        queue, runbooks, sources, start, system, users,
    },
    upload,
};
use crate::{connectors::blocklist, domain::Permission};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// No session is read or made.
    Anyone,
    /// A form for people who are not signed in, which still needs its CSRF token.
    Visitor,
    SignedIn,
    Needs(Permission),
    UserToken(Permission),
    SourceToken,
    FeedToken,
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    pub(super) handler: MethodRouter<Site>,
}

pub fn all() -> Vec<Route> {
    use Access::*;
    use Permission::*;
    vec![
        get("/healthz", Anyone, operations::alive),
        get("/readyz", Anyone, operations::ready),
        get("/metrics", Anyone, operations::metrics),
        get("/static/{*path}", Anyone, operations::asset),
        get("/api/openapi.json", Anyone, api::description),
        post("/api/v1/ingest", SourceToken, api::ingest),
        get("/api/v1/alerts", UserToken(ReadAlerts), api::alerts),
        get(blocklist::PATH, FeedToken, api::feed),
        get("/login", Visitor, account::sign_in_page),
        post("/login", Visitor, account::sign_in),
        get("/setup", Visitor, account::setup_page),
        post("/setup", Visitor, account::set_up),
        post("/logout", SignedIn, account::sign_out),
        get("/", SignedIn, account::home),
        get("/queue", Needs(ReadAlerts), queue::page),
        get("/queue/suggestions", Needs(ReadAlerts), queue::suggestions),
        get("/groups/{id}", Needs(ReadAlerts), queue::group),
        post("/groups/{id}/verdict", Needs(Triage), queue::decide),
        post("/groups/{id}/reopen", Needs(Triage), queue::reopen),
        post("/groups/{id}/owner", Needs(Triage), queue::take),
        post("/groups/{id}/escalate", Needs(Triage), queue::escalate),
        get("/alerts/{id}", Needs(ReadAlerts), queue::raw_alert),
        get("/incidents", Needs(ReadAlerts), incidents::list),
        post("/incidents", Needs(Triage), incidents::open),
        get("/incidents/{id}", Needs(ReadAlerts), incident::page),
        get("/incidents/{id}/narrative", Needs(ReadAlerts), narrative::follow),
        post("/incidents/{id}/narrative", Needs(Triage), narrative::request),
        post("/incidents/{id}/entities", Needs(Triage), incident_edits::add_entity),
        post("/incidents/{id}/title", Needs(ManageIncidents), incident_edits::rename),
        post("/incidents/{id}/merge", Needs(ManageIncidents), incident_edits::merge),
        post("/incidents/{id}/groups", Needs(ManageIncidents), incident_edits::move_groups),
        post("/incidents/{id}/undo", Needs(ManageIncidents), incident_edits::undo),
        post("/incidents/{id}/close", Needs(ManageIncidents), incident_edits::close),
        post("/incidents/{id}/reopen", Needs(ManageIncidents), incident_edits::reopen),
        post("/incidents/{id}/actions", Needs(ProposeActions), actions::propose),
        get("/actions", Needs(ReadAlerts), actions::list),
        get("/actions/{id}", Needs(ReadAlerts), actions::page),
        post("/actions/{id}/approve", Needs(ApproveActions), actions::approve),
        post("/actions/{id}/reject", Needs(ApproveActions), actions::reject),
        post("/actions/{id}/undo", Needs(ApproveActions), actions::undo),
        get("/runbooks", Needs(ReadDocuments), runbooks::list),
        post("/runbooks", Needs(SubmitDocuments), runbooks::add).with_files(),
        get("/runbooks/{id}", Needs(ReadDocuments), runbooks::page),
        post("/runbooks/{id}/remove", Needs(SubmitDocuments), runbooks::remove),
        get("/import", Needs(ImportAlerts), import::page),
        post("/import", Needs(ImportAlerts), import::upload).with_files(),
        get("/assets", Needs(ReadInventory), inventory::page),
        post("/assets", Needs(ManageSources), inventory::import).with_files(),
        post("/assets/attack", Needs(ManageSources), inventory::import_attack).with_files(),
        post("/assets/remove", Needs(ManageSources), inventory::remove),
        get("/start", Needs(ManageSources), start::page),
        post("/start/inventory", Needs(ManageSources), start::confirm_inventory),
        get("/sources", Needs(ManageSources), sources::list),
        post("/sources", Needs(ManageSources), sources::create),
        get("/sources/{id}", Needs(ManageSources), sources::page),
        post("/sources/{id}", Needs(ManageSources), sources::update),
        post("/sources/{id}/pause", Needs(ManageSources), sources::pause),
        post("/sources/{id}/token", Needs(ManageSources), sources::rotate_token),
        post("/sources/{id}/retry", Needs(ManageSources), sources::retry),
        get("/sources/{id}/mapping", Needs(ManageSources), mapping::page),
        post("/sources/{id}/mapping", Needs(ManageSources), mapping::submit),
        get("/sources/{id}/polling", Needs(ManageSources), polling::page),
        post("/sources/{id}/polling", Needs(ManageSources), polling::save),
        post("/sources/{id}/polling/test", Needs(ManageSources), polling::test),
        post("/sources/{id}/polling/stop", Needs(ManageSources), polling::stop),
        get("/users", Needs(ManageUsers), users::page),
        post("/users", Needs(ManageUsers), users::create),
        post("/users/{id}", Needs(ManageUsers), users::update),
        get("/system", Needs(ManageSystem), system::page),
        post("/system/feed-token", Needs(ManageSystem), system::rotate_feed_token),
        post("/system/retry-jobs", Needs(ManageSystem), system::retry_jobs),
        get("/audit", Needs(ReadAudit), audit::page),
        post("/audit/verify", Needs(ReadAudit), audit::verify),
    ]
}

fn get<T: 'static>(path: &'static str, access: Access, handler: impl Handler<T, Site>) -> Route {
    Route { method: Method::GET, path, access, handler: routing::get(handler) }
}

fn post<T: 'static>(path: &'static str, access: Access, handler: impl Handler<T, Site>) -> Route {
    Route { method: Method::POST, path, access, handler: routing::post(handler) }
}

impl Route {
    fn with_files(self) -> Self {
        Self { handler: self.handler.layer(DefaultBodyLimit::max(upload::MAX_BYTES)), ..self }
    }
}
