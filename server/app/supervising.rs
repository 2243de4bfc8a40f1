//! How often does Vigie look at itself?

use std::time::Duration;

use super::{App, workers::every};
use crate::supervision::{alerting::Watch, history};

const SAVING_PERIOD: Duration = Duration::from_secs(5);
const LOOKING_PERIOD: Duration = Duration::from_secs(15);
const FORGETTING_PERIOD: Duration = Duration::from_secs(3600);

pub async fn run(app: &App) {
    let pool = &app.store.pool;
    tokio::join!(
        every(SAVING_PERIOD, "saving measurements", || history::save(pool, &app.meter)),
        every(LOOKING_PERIOD, "looking for signs of misuse", || app.watch().look()),
        every(FORGETTING_PERIOD, "forgetting old measurements", || history::forget_old(pool)),
    );
}

impl App {
    pub fn watch(&self) -> Watch<'_> {
        Watch { store: &self.store, assets: &self.assets, vault: &self.vault }
    }
}
