//! Which format is this record in?

use serde_json::Value;

use super::{Context, Reading, native, node::Node, suricata, wazuh};

type Format = (fn(&Node) -> bool, fn(&Node, &Context) -> Reading);

const FORMATS: [Format; 3] =
    [(wazuh::matches, wazuh::read), (suricata::matches, suricata::read), (native::matches, native::read)];

/// Keys under which a search index or a webhook wraps one record.
const WRAPPERS: [&str; 2] = ["_source", "all_fields"];

pub fn record(value: &Value, context: &Context) -> Reading {
    known(value, context).unwrap_or_else(|| unknown(value))
}

pub fn known(value: &Value, context: &Context) -> Option<Reading> {
    let outer = Node::root(value);
    let inner = WRAPPERS.iter().find_map(|key| value.get(key)).map_or_else(|| outer.clone(), Node::root);
    FORMATS.iter().find(|(matches, _)| value.is_object() && matches(&inner)).map(|(_, read)| read(&inner, context))
}

pub fn unknown(_value: &Value) -> Reading {
    Reading::Rejected("Vigie does not know this shape of record. An admin can map its fields for this source.".into())
}

/// Whether it tells of something that happened, as an envelope does not.
pub fn is_an_event(value: &Value, _context: &Context) -> bool {
    Node::root(value).has_any(&["time", "timestamp", "@timestamp"])
}
