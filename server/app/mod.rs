//! How are the parts wired into one running application?

pub mod demo;
pub mod workers;

use crate::{
    alerts::ingest::Intake, assets::Assets, audit::Store, domain::Actor, knowledge::Index, model::Model,
    sources::Source,
};

/// Cheap to clone.
#[derive(Clone)]
pub struct App {
    pub store: Store,
    pub assets: Assets,
    pub index: Index,
    pub model: Model,
}

impl App {
    pub fn new(store: Store, index: Index, model: Model) -> Self {
        Self { store, assets: Assets::default(), index, model }
    }

    pub fn intake<'a>(&'a self, who: &'a Actor, source: &'a Source) -> Intake<'a> {
        Intake { store: &self.store, assets: &self.assets, who, source }
    }
}
