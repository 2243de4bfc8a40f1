//! `vigie audit`

use anyhow::{Result, bail};
use clap::Subcommand;

use super::Location;
use crate::audit::{self, Verification};

#[derive(Subcommand)]
pub enum Audit {
    /// Check every entry's hash, signature and place in the chain
    Verify,
}

impl Audit {
    pub async fn run(self, location: &Location) -> Result<()> {
        match audit::verify(&location.open().await?.app.store).await? {
            intact @ Verification::Intact { .. } => println!("{intact}"),
            broken => {
                println!("{broken}");
                bail!("the audit log was tampered with or damaged");
            }
        }
        Ok(())
    }
}
