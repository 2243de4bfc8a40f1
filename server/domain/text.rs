//! Small things done to text everywhere.

/// At most `limit` characters, ending in an ellipsis when some were cut.
pub fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// Postgres stores no NUL in text or JSON, so it becomes its visible symbol.
pub fn storable(text: &str) -> String {
    text.replace('\0', "␀")
}

/// `1 alert`, `7,105 alerts`.
pub fn count(number: impl Into<i128>, noun: &str) -> String {
    let number = number.into();
    let suffix = match (number, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{} {noun}{suffix}", thousands(number))
}

pub fn thousands(number: impl Into<i128>) -> String {
    indicatif::HumanCount(u64::try_from(number.into()).unwrap_or_default()).to_string()
}
