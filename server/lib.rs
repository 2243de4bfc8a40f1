//! Vigie, a self-hosted SOC copilot. `docs/architecture.md` says how the modules fit.

pub mod actions;
pub mod alerts;
pub mod app;
pub mod assets;
pub mod audit;
pub mod cli;
pub mod connectors;
pub mod copilot;
pub mod domain;
pub mod governance;
pub mod guard;
pub mod identity;
pub mod incidents;
pub mod knowledge;
pub mod model;
pub mod notifications;
pub mod platform;
pub mod policy;
pub mod redteam;
pub mod retention;
pub mod sources;
pub mod supervision;
pub mod tools;
pub mod traces;
pub mod triage;
pub mod web;
