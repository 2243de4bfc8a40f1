//! How Vigie itself is doing.
