//! How is the AI that Vigie uses kept in check?

pub mod report;
pub mod trials;
