//! What is noted of each request?

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};

use super::Site;

pub async fn observe(State(_site): State<Site>, request: Request, next: Next) -> Response {
    next.run(request).await
}
