//! What does every feature stand on: the data directory, Postgres and the job queue?

mod backoff;
mod data_dir;
pub mod database;
pub mod jobs;
mod private_postgres;

pub use backoff::Backoff;
pub use data_dir::DataDir;
pub use database::Database;

/// Chooses the cryptography that HTTPS clients use. Calling it again changes nothing.
pub fn install_tls() {
    #[allow(deprecated, reason = "sqlx already links ring; the alternative is a second library that needs a C build")]
    rustls::crypto::ring::default_provider().install_default().ok();
}
