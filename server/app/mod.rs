//! How are the parts wired into a running application?

pub mod demo;
