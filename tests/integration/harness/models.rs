//! The real test model, and stand-ins that do what no real model can be made to do on demand.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use vigie::model::{Card, Model, Reply, Request, catalog};

use super::binary::PROGRAM;

pub fn test_model() -> PathBuf {
    let entry = catalog::entries().iter().find(|entry| entry.test_only).expect("the catalog has a test model");
    entry.installed().expect("the test model is missing: run `python models/convert.py`")
}

/// A worker takes every core, so two at once are much slower than one after the other.
pub async fn one_at_a_time() -> tokio::sync::MutexGuard<'static, ()> {
    static CPU: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    CPU.lock().await
}

/// Hold [`one_at_a_time`] while using it.
pub fn real_model() -> Model {
    Model::start(PROGRAM.into(), test_model())
}

/// All that a stand-in was sent.
#[derive(Clone, Default)]
pub struct Prompts(Arc<Mutex<String>>);

impl Prompts {
    pub fn text(&self) -> String {
        self.0.lock().unwrap().clone()
    }
}

/// It claims to be large, so it is sent the fullest prompts, and it ignores any grammar.
pub fn stand_in(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Model, Prompts) {
    let card = Card { name: "stand-in".into(), sha256: "0".repeat(64), parameters: 8_000_000_000, test_only: false };
    let prompts = Prompts::default();
    let sent = prompts.clone();
    let model = Model::stand_in(card, move |request| {
        *sent.0.lock().unwrap() += &format!("{request:?}\n");
        Ok(answer(request))
    });
    (model, prompts)
}
