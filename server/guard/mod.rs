//! What may go into a prompt, and what may come out of one? All of it pure.

pub mod claims;
pub mod decoding;
pub mod masking;
