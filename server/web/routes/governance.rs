//! The AI inventory and its register of incidents.

use super::Route;

pub fn all() -> Vec<Route> {
    vec![]
}
