//! How often does Vigie look at itself?

use super::App;

pub async fn run(_app: &App) {}
