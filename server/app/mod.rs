//! How are the parts wired into one running application?

pub mod demo;
mod message;
pub mod polling;
pub mod syslog;
pub mod workers;

use crate::{
    alerts::ingest::{Intake, Purpose},
    assets::Assets,
    audit::Store,
    connectors::vault::Vault,
    domain::Actor,
    knowledge::Index,
    model::Model,
    sources::Source,
    triage::{Desk, memory::Memory},
};

/// Cheap to clone.
#[derive(Clone)]
pub struct App {
    pub store: Store,
    pub assets: Assets,
    pub index: Index,
    pub model: Model,
    pub vault: Vault,
    pub memory: Memory,
}

impl App {
    pub fn new(store: Store, index: Index, model: Model) -> Self {
        Self { store, assets: Assets::default(), index, model, vault: Vault::default(), memory: Memory::default() }
    }

    /// Without one, no credential can be saved or used.
    pub fn with_vault(self, vault: Vault) -> Self {
        Self { vault, ..self }
    }

    pub fn triage(&self) -> Desk<'_> {
        Desk { store: &self.store, assets: &self.assets, index: &self.index, model: &self.model, memory: &self.memory }
    }

    pub fn intake<'a>(&'a self, who: &'a Actor, source: &'a Source) -> Intake<'a> {
        Intake { store: &self.store, assets: &self.assets, who, source, purpose: Purpose::Queue }
    }
}
