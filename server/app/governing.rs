//! How does this replica follow the inventory, and measure a candidate beside what is in use?

use std::time::Duration;

use tokio::sync::Mutex;

use super::{App, workers::every};
use crate::{
    domain::{Actor, ComparisonId, Result, Sensitivity},
    governance::{
        comparisons::{self, Comparison, Outcome, Side},
        inventory::{self, Arrival},
        lineup::{self, Lineup},
        pins,
        trials::Attempt,
    },
    model::Status,
    triage::{Desk, backtest::Exam},
};

const PERIOD: Duration = Duration::from_secs(2);

/// Before the first request, so that no model loads unpinned.
pub async fn follow(app: &App) -> Result<()> {
    lineup::follow(&app.store, app.trial.supply.as_ref(), &app.model).await
}

pub async fn run(app: &App) {
    let last = Mutex::default();
    let enrol_embedder = async {
        if let Ok(card) = app.index.embedder.ready().await
            && let Err(error) = inventory::enrol(&app.store, &Actor::automation(), Arrival::Embedder(&card)).await
        {
            tracing::warn!("the embedding model could not be put in the inventory: {error:#}");
        }
    };
    tokio::join!(every(PERIOD, "following the inventory", || keep_up(app, &last)), enrol_embedder);
}

/// The model, its prompt version and its ceiling. When one changes, there are groups to read or to read again.
type Reader = (Status, String, Sensitivity);

async fn keep_up(app: &App, last: &Mutex<Option<Reader>>) -> Result<()> {
    follow(app).await?;
    let (model, mut last) = (app.model.snapshot(), last.lock().await);
    let now = (model.status(), model.prompts().version.clone(), model.ceiling());
    if last.as_ref() != Some(&now) && matches!(now.0, Status::Ready(_)) {
        pins::note_restored(&app.store, &model).await?;
        app.triage().request_readings().await?;
    }
    *last = Some(now);
    Ok(())
}

/// The job. It starts over if a crash cut it short.
pub(super) async fn compare(app: &App, id: ComparisonId) -> Result<()> {
    let pool = &app.store.pool;
    let Some(comparison) = comparisons::under_way(pool, id).await? else { return Ok(()) };
    let cancellation = async {
        while comparisons::under_way(pool, id).await?.is_some() {
            tokio::time::sleep(PERIOD).await;
        }
        Ok(())
    };
    tokio::select! {
        outcome = measure_both(app, &comparison) => comparisons::finish(&app.store, &comparison, &outcome?).await,
        cancelled = cancellation => cancelled,
    }
}

async fn measure_both(app: &App, comparison: &Comparison) -> Result<Outcome> {
    let supply = app.trial.supply.as_ref();
    let current = Lineup::current(&app.store, supply).await?;
    let candidate = current.with(&inventory::get(&app.store.pool, &Actor::automation(), comparison.component).await?);
    let exam = app.triage().exam(current.ceiling(supply).min(candidate.ceiling(supply))).await?;
    Ok(Outcome {
        candidate: measure(app, &candidate, &exam, comparison.is_sample).await?,
        current: measure(app, &current, &exam, comparison.is_sample).await?,
    })
}

async fn measure(app: &App, lineup: &Lineup, exam: &Exam, is_sample: bool) -> Result<Side> {
    let model = app.model.snapshot();
    lineup.install(&app.store.pool, app.trial.supply.as_ref(), &model).await?;
    let (loaded, fingerprint) = (model.ready().await, model.pin());
    if let Some(component) = &lineup.model {
        pins::observe(&app.store, component, &model).await?;
    }
    let backtest = match &loaded {
        Ok(_) => Desk { model: &model, ..app.triage() }.backtest(exam).await?,
        Err(error) => Err(error.clone()),
    };
    // The suite loads it again, and there may be no memory for two.
    drop(model);
    let red_team = match loaded {
        Err(error) if lineup.model.is_some() => Err(error.to_string()),
        _ => {
            let attempt = Attempt { lineup, pin: fingerprint.as_deref(), variants: "v2", is_sample };
            let report = attempt.run(&app.store, &app.program, &app.trial).await;
            report
                .and_then(|mut report| report.variants.remove("v2").ok_or_else(|| "The suite gave no figures.".into()))
        }
    };
    Ok(Side {
        model: lineup.model.as_ref().map(|model| model.name.clone()),
        fingerprint,
        prompts: lineup.prompts.name.clone(),
        backtest: backtest.map_err(|error| error.to_string()),
        red_team,
    })
}
