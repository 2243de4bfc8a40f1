//! How is a service played whose whole contract is one function?

use std::sync::{Arc, Mutex, MutexGuard};

use axum::{
    Json, Router,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::mock::Call;

/// Answers every request from one function and its state, until it is dropped.
pub struct Loopback<S> {
    pub url: String,
    state: Arc<Mutex<S>>,
    _server: AbortOnDropHandle<()>,
}

impl<S: Default + Send + 'static> Loopback<S> {
    pub async fn start(answer: fn(&mut S, &Call) -> Response) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(S::default()));
        let shared = Arc::clone(&state);
        let router =
            Router::new().fallback(move |call: Call| std::future::ready(answer(&mut shared.lock().unwrap(), &call)));
        let server = tokio::spawn(async move { axum::serve(listener, router).await.unwrap() });
        Self { url, state, _server: AbortOnDropHandle::new(server) }
    }

    pub fn state(&self) -> MutexGuard<'_, S> {
        self.state.lock().unwrap()
    }
}

pub fn reply(status: StatusCode, body: Value) -> Response {
    (status, Json(body)).into_response()
}

pub fn throttled(header: &'static str, seconds: &'static str) -> Response {
    (StatusCode::TOO_MANY_REQUESTS, [(header, seconds)]).into_response()
}
