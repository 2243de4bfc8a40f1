//! Where may a log's earlier lines have gone?

use std::{
    fs::{self, Metadata},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use itertools::Itertools;

use super::log::{identity, is_packed};

/// Some compressors and file systems round a file's time down.
const TIME_ROUNDING: Duration = Duration::from_secs(2);
/// The log is still written to while its copy is flushed to disk.
const COPY_BEFORE_TRUNCATION: Duration = Duration::from_secs(3600);

/// A log and the files that it was rotated into.
pub struct Family {
    pub live: PathBuf,
    elsewhere: Option<PathBuf>,
}

impl Family {
    pub fn of(live: PathBuf, elsewhere: Option<PathBuf>) -> Self {
        Self { live, elsewhere }
    }

    /// Whether this is the file that now bears the log's name.
    pub fn is_live(&self, file: &Metadata) -> bool {
        fs::metadata(&self.live).is_ok_and(|live| identity(&live) == identity(file))
    }

    /// The files that are named like rotations of the log, oldest first.
    pub fn rotations(&self, since: SystemTime) -> impl Iterator<Item = PathBuf> {
        self.neighbours(since - TIME_ROUNDING).filter(|path| is_rotation(name(&self.live), name(path)))
    }

    /// The files that may hold what the log held at that time, under any name, fullest first.
    pub fn possible_copies(&self, since: SystemTime) -> impl Iterator<Item = PathBuf> {
        self.neighbours(since - COPY_BEFORE_TRUNCATION).rev()
    }

    fn neighbours(&self, since: SystemTime) -> impl DoubleEndedIterator<Item = PathBuf> {
        let is_year = |folder: &PathBuf| name(folder).len() == 4 && name(folder).parse::<u16>().is_ok();
        // Wazuh links its log to 2026/Mar/ossec-alerts-02.json, and compresses that after midnight.
        let months = self.live.parent().into_iter().flat_map(entries).filter(is_year).flat_map(|year| entries(&year));
        let folders = self.live.parent().map(Path::to_owned).into_iter().chain(self.elsewhere.clone()).chain(months);
        let files = folders.flat_map(|folder| entries(&folder)).filter_map(|path| {
            let file = fs::metadata(&path).ok().filter(Metadata::is_file)?;
            let written = file.modified().ok().filter(|&written| written >= since)?;
            let is_being_packed = is_packed(&path) && path.with_extension("").exists();
            (!is_being_packed && !self.is_live(&file)).then_some((written, path))
        });
        files.sorted().map(|(_, path)| path)
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Strict, because a file that passes is sent whole, and the folder may hold other logs.
fn is_rotation(log: &str, other: &str) -> bool {
    let is_stamp = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_digit() || "._-:TZ".contains(c))
    };
    let other = other.strip_suffix(".gz").unwrap_or(other);
    let (stem, extension) = log.split_at(log.rfind('.').unwrap_or(log.len()));
    let after_name = other.strip_prefix(log).filter(|stamp| stamp.starts_with(['.', '-', '_']));
    // Not after a dot: eve.2.json is the log of Suricata's second thread.
    let within_name = (other.strip_prefix(stem).or_else(|| other.strip_prefix("ossec-")?.strip_prefix(stem)))
        .and_then(|rest| rest.strip_suffix(extension))
        .filter(|stamp| stamp.starts_with(['-', '_']));
    after_name.into_iter().chain(within_name).any(is_stamp)
}

#[cfg(test)]
mod tests {
    use super::is_rotation;

    #[test]
    fn only_numbered_or_dated_namesakes_are_rotations() {
        for name in
            ["alerts.json.1", "alerts.json-20260302.gz", "alerts-2026-03-02.json", "ossec-alerts-02-001.json.gz"]
        {
            assert!(is_rotation("alerts.json", name), "{name}");
        }
        for name in ["alerts.log.1", "alerts.2.json", "alerts-eu1.json", "ossec-alerts-02.json.sum", "alerts.json2"] {
            assert!(!is_rotation("alerts.json", name), "{name}");
        }
    }
}
