//! Who is this, and how do they prove it?

mod passwords;
pub mod preferences;
pub mod sessions;
pub mod setup;
mod throttle;
pub mod tokens;
pub mod users;

pub use passwords::generate as generate_password;
