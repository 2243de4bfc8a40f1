//! How is each kind of entity spelt, so that two tools' spellings of one thing are equal?

use super::EntityKind;

pub fn form(kind: EntityKind, value: &str) -> Option<(EntityKind, String)> {
    let value = value.trim().to_lowercase();
    (!value.is_empty()).then_some((kind, value))
}
