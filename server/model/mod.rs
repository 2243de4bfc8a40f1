//! How does Vigie put a question to a language model that it does not trust?
//!
//! llama.cpp aborts on bad input, so it runs in a [`worker`] process, which a supervisor task restarts. Callers hold a
//! [`Model`], wait for a [`Turn`], and ask.

pub mod catalog;
mod conversion;
mod download;
mod embedder;
mod process;
mod protocol;
mod supervisor;
mod turns;
pub mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedMutexGuard, watch};

pub use self::download::{download, pull};
pub use self::embedder::Embedder;
pub use self::protocol::{Answer, CacheSlot, Card, ModelError, Purpose, Reply, Request, Segment, SegmentKind};
use self::supervisor::Supervisor;
use self::turns::Turns;
pub use self::turns::Urgency;

/// How long a worker may show no progress before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Absent,
    Loading,
    Ready(Card),
    Failed(String),
}

/// A handle on the chat model. The worker ends when the last clone is dropped.
#[derive(Clone)]
pub struct Model {
    backend: Arc<Backend>,
    turns: Arc<Turns>,
}

type Script = dyn Fn(&Request) -> Result<Reply, ModelError> + Send + Sync;

enum Backend {
    Absent,
    Worker(Supervisor),
    StandIn(Card, Box<Script>),
}

impl Model {
    pub fn absent() -> Self {
        Self::new(Backend::Absent)
    }

    /// Returns at once, and loads `file` in `program model-worker`. Needs a Tokio runtime.
    pub fn start(program: PathBuf, file: PathBuf) -> Self {
        Self::start_with_patience(program, file, PATIENCE)
    }

    /// As [`Model::start`], restarting a worker whose answer makes no progress for `patience`.
    pub fn start_with_patience(program: PathBuf, file: PathBuf, patience: Duration) -> Self {
        Self::supervised(program, file, Purpose::Chat, patience)
    }

    fn supervised(program: PathBuf, file: PathBuf, purpose: Purpose, patience: Duration) -> Self {
        Self::new(Backend::Worker(Supervisor::start(program, file, purpose, patience)))
    }

    /// A scripted model, to test what happens when a model does its worst.
    pub fn stand_in(
        card: Card,
        answer: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
    ) -> Self {
        Self::new(Backend::StandIn(card, Box::new(answer)))
    }

    fn new(backend: Backend) -> Self {
        Self { backend: Arc::new(backend), turns: Arc::default() }
    }

    pub fn status(&self) -> Status {
        match &*self.backend {
            Backend::Absent => Status::Absent,
            Backend::Worker(supervisor) => supervisor.status(),
            Backend::StandIn(card, _) => Status::Ready(card.clone()),
        }
    }

    /// Waits until loading has succeeded or failed.
    pub async fn ready(&self) -> Result<Card, ModelError> {
        match &*self.backend {
            Backend::Absent => Err(ModelError::Absent),
            Backend::Worker(supervisor) => supervisor.ready().await,
            Backend::StandIn(card, _) => Ok(card.clone()),
        }
    }

    pub fn worker_pid(&self) -> Option<u32> {
        match &*self.backend {
            Backend::Worker(supervisor) => supervisor.pid(),
            Backend::Absent | Backend::StandIn(..) => None,
        }
    }

    /// Waits for sole use of the model. Waiting interactive turns always go before background ones.
    pub async fn turn(&self, urgency: Urgency) -> Turn {
        Turn { _exclusive: self.turns.take(urgency).await, backend: Arc::clone(&self.backend) }
    }
}

/// Sole use of the model, until dropped.
pub struct Turn {
    backend: Arc<Backend>,
    _exclusive: OwnedMutexGuard<()>,
}

impl Turn {
    /// A crash or a time-out restarts the worker and retries once. Safe to cancel.
    pub async fn ask(&mut self, request: &Request) -> Result<Reply, ModelError> {
        self.stream(request, watch::Sender::default()).await
    }

    /// As [`Self::ask`], with `text` holding what is written so far. Cancelling stops the worker within a token.
    #[tracing::instrument(name = "generate", skip_all)]
    pub async fn stream(&mut self, request: &Request, text: watch::Sender<String>) -> Result<Reply, ModelError> {
        match &*self.backend {
            Backend::Absent => Err(ModelError::Absent),
            Backend::Worker(supervisor) => supervisor.ask(request.clone(), text).await,
            Backend::StandIn(_, answer) => answer(request),
        }
    }
}
