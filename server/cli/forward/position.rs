//! How far has the log been delivered, and how is that remembered across a crash?

use std::{
    collections::VecDeque,
    fmt,
    fs::{self, File, TryLockError},
    io::{ErrorKind, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Position {
    /// In the file being read. None between two files.
    pub mark: Option<Mark>,
    /// When the log had last been written to, the last time that it was read under its own name. Rotated files older
    /// than this have been dealt with.
    pub since: SystemTime,
    /// The openings of the files that were read to their end, latest last.
    pub finished: VecDeque<String>,
}

/// A place in a file, known by the text before it. Unlike an inode, that survives copying and compression, and is not
/// handed to the next file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub offset: u64,
    pub preceded_by: String,
}

/// Held by one process at a time.
pub struct StateFile {
    path: PathBuf,
    _lock: File,
}

impl StateFile {
    pub fn claim(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let lock = File::create(path.with_added_extension("lock"));
        let lock = lock.with_context(|| format!("cannot keep the position in {}", path.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                bail!("another `vigie forward` is using {}: stop it, or give this one its own --state", path.display())
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    pub fn load(&self) -> Result<Option<Position>> {
        match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => {
                serde_json::from_slice(&bytes.with_context(|| format!("cannot read {self}"))?).with_context(|| {
                    format!(
                        "{self} is not a position: choose another --state, or delete it to send the log from its start"
                    )
                })
            }
        }
    }

    /// A power cut may bring the position before this one back, which only repeats lines.
    pub fn save(&self, position: &Position) -> Result<()> {
        let draft = self.path.with_added_extension("new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(position)?)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().with_context(|| format!("cannot save the position in {self}"))
    }

    /// Keeps a line that the server will never take, so that it neither holds up the rest nor is lost.
    pub fn set_aside(&self, line: &[u8], reason: &str) -> Result<()> {
        let path = self.path.with_added_extension("refused");
        let file = File::options().create(true).append(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(line).and_then(|()| file.sync_all()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        tracing::warn!("the server refused a line, which is kept in {}: {reason}", path.display());
        Ok(())
    }
}

impl fmt::Display for StateFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
