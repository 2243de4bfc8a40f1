//! How does this replica follow the inventory?

use super::App;

pub async fn run(_app: &App) {}
