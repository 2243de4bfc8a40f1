//! What does every feature stand on: the data directory, Postgres and the job queue?

mod data_dir;
pub mod database;
pub mod jobs;
mod private_postgres;

pub use data_dir::DataDir;
pub use database::Database;
