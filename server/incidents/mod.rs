//! Which groups tell one story, and what is being done about it?

pub mod linking;
