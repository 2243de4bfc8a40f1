//! Vigie, a self-hosted SOC copilot. `docs/architecture.md` says how the modules fit.

pub mod alerts;
pub mod app;
pub mod domain;
