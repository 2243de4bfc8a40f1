//! What does the audit log need done on a schedule?

use super::App;

pub async fn run(_app: &App) {}
