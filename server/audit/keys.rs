//! Which key signs the log?
//!
//! It is a file, so that someone who controls the database alone cannot forge an entry.

use std::{fs, io::Write};

use anyhow::{Context, Result, ensure};
use ed25519_dalek::{Signature, Signer, SigningKey};
use sha2::{Digest, Sha256};

use crate::platform::DataDir;

pub struct Keys {
    signing: SigningKey,
}

impl Keys {
    pub fn open(data_dir: &DataDir, chain_has_begun: bool) -> Result<Self> {
        let folder = data_dir.private_folder("keys")?;
        let path = folder.join("audit.key");
        let lock = data_dir.lock_file("keys")?;
        lock.lock()?;
        if !path.exists() {
            ensure!(
                !chain_has_begun,
                "this database's audit log was signed with a key that is not at {}: pass the --data-dir that was \
                 first used with it, or copy that directory's keys/ folder here",
                path.display()
            );
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            writeln!(draft, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
        }
        let mut seed = [0; 32];
        hex::decode_to_slice(fs::read_to_string(&path)?.trim(), &mut seed)
            .with_context(|| format!("{} is not an audit key", path.display()))?;
        Ok(Self { signing: SigningKey::from_bytes(&seed) })
    }

    pub fn id(&self) -> String {
        hex::encode(&Sha256::digest(self.signing.verifying_key())[..8])
    }

    pub fn sign(&self, hash: &[u8]) -> [u8; 64] {
        self.signing.sign(hash).to_bytes()
    }

    pub fn has_signed(&self, hash: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|signature| self.signing.verify_strict(hash, &signature).is_ok())
    }
}
