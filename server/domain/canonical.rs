//! How is each kind of entity spelt, so that two tools' spellings of one thing are equal?

use std::{
    net::{IpAddr, SocketAddr},
    sync::LazyLock,
};

use regex::{Captures, Regex};
use url::Url;

use super::{EntityKind, text};

/// Well within what a Postgres index holds. A longer value is dropped, since a part of it would name something else.
const MAX_BYTES: usize = 1000;

/// What tools write when they have no value.
const PLACEHOLDERS: [&str; 14] = [
    "any",
    "empty",
    "n/a",
    "nan",
    "nil",
    "none",
    "not available",
    "not_available",
    "null",
    "s-1-0-0",
    "undefined",
    "unknown",
    "unset",
    "xxx",
];

/// The value's one spelling, and its true kind: an address in a host field is an address.
pub fn form(kind: EntityKind, value: &str) -> Option<(EntityKind, String)> {
    let value = text::storable(value);
    let value = unwrapped(&value);
    let (kind, value) = match kind {
        EntityKind::Ip => (kind, address(&refanged(value))?),
        EntityKind::Host | EntityKind::Domain => {
            let value = refanged(value);
            let name = machine_name(kind, &value);
            match ip(&value).or_else(|| ip(name.as_deref()?)) {
                Some(found) => (EntityKind::Ip, address(&found.to_string())?),
                None => (kind, name?),
            }
        }
        EntityKind::Account => (kind, account(value)),
        EntityKind::Url => (kind, url(&refanged(value))?),
        EntityKind::Hash => (kind, hash(value)?),
        EntityKind::Mailbox => (kind, mailbox(&refanged(value))?),
        EntityKind::Resource => (kind, resource(value)),
    };
    (value.len() <= MAX_BYTES && !is_placeholder(&value)).then_some((kind, value))
}

fn unwrapped(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || "\"'<>".contains(c))
}

fn is_placeholder(value: &str) -> bool {
    let word = value.trim_matches(['(', ')', '[', ']']);
    !word.chars().any(char::is_alphanumeric) || PLACEHOLDERS.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// Undoes what analysts do to keep an indicator from being clicked: `hxxp://bad[.]example`.
fn refanged(value: &str) -> String {
    static FANGS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^hxxp|[\[({]+(\.|dot|@|at|:|://)[\])}]+").expect("the pattern is valid"));
    let restore = |found: &Captures| match found.get(1).map(|mark| mark.as_str().to_lowercase()).as_deref() {
        None => "http".to_owned(),
        Some("dot") => ".".to_owned(),
        Some("at") => "@".to_owned(),
        Some(mark) => mark.to_owned(),
    };
    FANGS.replace_all(value, restore).into_owned()
}

fn ip(value: &str) -> Option<IpAddr> {
    let bare = value.strip_suffix("/32").filter(|v4| !v4.contains(':')).or(value.strip_suffix("/128")).unwrap_or(value);
    let bare = bare.trim_matches(['[', ']']);
    let bare = bare.split_once('%').filter(|(v6, _)| v6.contains(':')).map_or(bare, |(v6, _interface)| v6);
    bare.parse().or_else(|_| value.parse().map(|socket: SocketAddr| socket.ip())).ok()
}

fn address(value: &str) -> Option<String> {
    let address = ip(value)?.to_canonical();
    (!address.is_unspecified()).then(|| address.to_string())
}

fn machine_name(kind: EntityKind, value: &str) -> Option<String> {
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let name = value.split_once(':').filter(|(_, port)| is_port(port)).map_or(value, |(name, _)| name);
    let name = name.rsplit('\\').next()?.trim_end_matches(|c: char| ".$".contains(c) || c.is_whitespace());
    let name = unwrapped(name).to_lowercase();
    match kind {
        // The ASCII form shows a look-alike for what it is.
        EntityKind::Domain if !name.is_ascii() => url::Host::parse(&name).ok().map(|host| host.to_string()),
        EntityKind::Domain if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.*".contains(&byte)) => None,
        _ => Some(name),
    }
}

/// Most tools give no Windows domain, so it is left out. A principal name (`ana@corp.example`) stays whole.
fn account(value: &str) -> String {
    unwrapped(value.rsplit('\\').next().unwrap_or(value)).to_lowercase()
}

fn url(value: &str) -> Option<String> {
    let parsed = if value.contains("://") { Url::parse(value) } else { Url::parse(&format!("http://{value}")) };
    let mut url = parsed.ok().filter(|url| url.has_host() && !value.starts_with('/') && !is_placeholder(value))?;
    if url.as_str().len() > MAX_BYTES {
        url.set_query(None);
        url.set_fragment(None);
    }
    Some(url.into())
}

/// MD5, SHA-1, SHA-256 or SHA-512.
fn hash(value: &str) -> Option<String> {
    let digits = value.rsplit([':', '=']).next()?;
    let is_hash = [32, 40, 64, 128].contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hash && digits.bytes().any(|byte| byte != b'0')).then(|| digits.to_ascii_lowercase())
}

fn mailbox(value: &str) -> Option<String> {
    let address = unwrapped(value.rsplit(['<', ':']).next()?).to_lowercase();
    let (name, domain) = address.rsplit_once('@')?;
    (!name.is_empty() && !domain.is_empty() && !address.contains(char::is_whitespace)).then_some(address)
}

/// Azure ignores the case of its ids, and its tools disagree on it. Elsewhere case matters.
fn resource(value: &str) -> String {
    let lower = value.to_lowercase();
    if lower.starts_with("/subscriptions/") { lower } else { value.to_owned() }
}
