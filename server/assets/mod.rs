//! What does the organisation own, and what do attackers do to it?

pub mod attack;
pub mod inventory;
pub mod inventory_csv;
