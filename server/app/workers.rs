//! Who does the queued work?

use std::time::Duration;

use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use super::{App, polling};
use crate::{
    actions,
    copilot::narrative,
    domain::{Job, Lane, Result},
    identity::sessions,
    incidents::correlation,
    platform::jobs,
    triage,
};

const IDLE_PAUSE: Duration = Duration::from_millis(200);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(2);
const HOUSEKEEPING_PERIOD: Duration = Duration::from_secs(600);

/// Runs until `stop`. A job cut short goes back to the queue.
pub async fn run(app: App, stop: CancellationToken) {
    let lanes = join_all(Lane::ALL.iter().map(|&lane| tokio::spawn(work(app.clone(), lane, stop.clone()))));
    let polls = polling::run(app.clone(), stop.clone());
    tokio::join!(lanes, polls, stop.run_until_cancelled(keep_house(&app)));
}

async fn work(app: App, lane: Lane, stop: CancellationToken) {
    while !stop.is_cancelled() {
        let pause = match take_one(&app, lane, &stop).await {
            Ok(true) => continue,
            Ok(false) => IDLE_PAUSE,
            Err(error) => {
                tracing::warn!(%lane, "cannot reach the job queue: {error:#}");
                PAUSE_AFTER_FAULT
            }
        };
        stop.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}

/// Whether there was a job.
async fn take_one(app: &App, lane: Lane, stop: &CancellationToken) -> Result<bool> {
    let pool = &app.store.pool;
    let Some(claim) = jobs::claim(pool, lane).await? else { return Ok(false) };
    // In a task of its own, so that a panic fails the job and not the lane.
    let mut task = tokio::spawn(perform(app.clone(), claim.job));
    let outcome = tokio::select! {
        outcome = &mut task => Some(outcome.unwrap_or_else(|panic| Err(panic.into()))),
        never = claim.keep_alive(pool) => match never {},
        () = stop.cancelled() => None,
    };
    task.abort();
    match outcome {
        Some(Ok(())) => claim.finish(pool).await?,
        Some(Err(error)) => {
            tracing::warn!(job = ?claim.job, "a job failed: {error:#}");
            claim.fail(pool, &format!("{error:#}")).await?;
        }
        None => claim.release(pool).await?,
    }
    Ok(true)
}

async fn perform(app: App, job: Job) -> Result<()> {
    let App { store, assets, index, model, .. } = app.clone();
    match job {
        Job::Link => correlation::correlate(&store, &assets).await,
        Job::Reprioritise => app.triage().refresh_all().await,
        Job::MatchRunbooks => triage::runbooks::match_all(&store, &assets, &index).await,
        Job::Suggest { group } => app.triage().suggest(group).await,
        Job::Reconsider => app.triage().reconsider().await,
        Job::Read { group } => app.triage().read(group).await,
        Job::Narrate { run } => narrative::narrate(&store, &assets, &model, run).await,
        Job::Execute { action } => actions::execute(&store, &assets, action).await,
        Job::Expire { action } => actions::expire(&store, action).await,
    }
}

async fn keep_house(app: &App) {
    let mut period = tokio::time::interval(HOUSEKEEPING_PERIOD);
    loop {
        period.tick().await;
        if let Err(error) = tidy(app).await {
            tracing::warn!("housekeeping failed: {error:#}");
        }
    }
}

async fn tidy(app: &App) -> Result<()> {
    sessions::forget_expired_cookies(&app.store.pool).await?;
    // A model that cannot be loaded says so on the System page.
    app.model.ready().await.ok();
    app.triage().request_readings().await
}
