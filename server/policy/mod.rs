//! Is this allowed? Decisions are pure, and each comes with the checks that made it.

pub mod containment;
