//! Where does one installation keep its files?

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use nix::unistd::geteuid;

const SYSTEM_PATH: &str = "/var/lib/vigie";

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = path.map_or_else(default_path, |path| Ok(path.to_owned()))?;
        fs::create_dir_all(&path).with_context(|| format!("cannot create the data directory {}", path.display()))?;
        Ok(Self(path.canonicalize()?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A folder that only its owner can enter, created on first use.
    pub fn private_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        created.with_context(|| format!("cannot create {}", path.display()))?;
        Ok(path)
    }

    /// A file to take locks on. The kernel releases them when their holder dies, even by `kill -9`.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.private_folder("locks")?.join(name);
        File::create(&path).with_context(|| format!("cannot open {}", path.display()))
    }

    /// Held by the one server that may write this directory's search index.
    pub fn claim_for_serving(&self) -> Result<File> {
        let lock = self.lock_file("serve")?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => bail!(
                "another `vigie serve` is using {}: stop it, or give this one its own --data-dir",
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

fn default_path() -> Result<PathBuf> {
    let (me, owner) = (geteuid(), fs::metadata(SYSTEM_PATH).ok().map(|folder| folder.uid()));
    match owner {
        Some(owner) if owner == me.as_raw() => Ok(SYSTEM_PATH.into()),
        // The service could not read what root leaves there.
        Some(_) if me.is_root() => bail!("{SYSTEM_PATH} is the service's: run this as `sudo -u vigie vigie …`"),
        // Postgres will not run as root, and its own user cannot enter root's home.
        None if me.is_root() => Ok(SYSTEM_PATH.into()),
        _ => Ok(dirs::data_dir().context("there is no home folder: pass --data-dir")?.join("vigie")),
    }
}
