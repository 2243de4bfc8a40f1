//! Watching Vigie itself.

use super::{Access::*, Route, get};
use crate::web::operations;

pub fn all() -> Vec<Route> {
    vec![get("/metrics", Anyone, operations::metrics)]
}
