//! Where do logs and traces go?

use std::io::{self, IsTerminal};

use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[group(id = "telemetry")]
pub struct Options {}

pub struct Telemetry;

pub fn start(_options: &Options) -> anyhow::Result<Telemetry> {
    let filter = EnvFilter::try_from_env("VIGIE_LOG").unwrap_or_else(|_| "error,vigie=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();
    Ok(Telemetry)
}
