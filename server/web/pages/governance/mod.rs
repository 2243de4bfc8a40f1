//! The AI inventory.
