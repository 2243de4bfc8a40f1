//! The operator's short commands.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;

use super::{Location, files, poll::Poll};
use crate::{
    assets::{self, attack, inventory_csv},
    audit::{self, Verification},
    domain::{Actor, Sensitivity, Trust, text},
    identity::{tokens, users},
    sources::{self, Kind, Settings},
};

#[derive(Subcommand)]
pub enum User {
    /// Create a user. The password comes from a prompt, or from standard input
    Add {
        name: String,
        /// analyst_l1, analyst_l2, incident_lead, admin or auditor. Repeat it for several
        #[arg(long, required = true, value_delimiter = ',')]
        role: Vec<String>,
    },
    /// Set a user's password, and end their sessions
    Password { name: String },
}

impl User {
    pub async fn run(self, location: &Location) -> Result<()> {
        let (password, operator) = (read_password()?, Actor::operator());
        let installation = location.open().await?;
        let store = &installation.app.store;
        match self {
            Self::Add { name, role } => users::create(store, &operator, &name, &password, &role).await.map(drop)?,
            Self::Password { name } => users::set_password(store, &operator, &name, &password).await?,
        }
        Ok(())
    }
}

fn read_password() -> Result<String> {
    if !io::stdin().is_terminal() {
        return Ok(io::stdin().lines().next().context("give the password on standard input")??);
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Again: ")?, "the passwords differ");
    Ok(password)
}

#[derive(Subcommand)]
pub enum Token {
    /// Print a new API token with a user's rights
    Add { user: String },
    /// Print a new token for the blocklist feed, which ends the old one
    Feed,
}

impl Token {
    pub async fn run(self, location: &Location) -> Result<()> {
        let installation = location.open().await?;
        let (store, operator) = (&installation.app.store, Actor::operator());
        let token = match self {
            Self::Add { user } => tokens::issue_for_user(store, &operator, &user).await?,
            Self::Feed => tokens::rotate_feed(store, &operator).await?,
        };
        println!("{token}");
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Source {
    /// Create an alert source, and print its ingest token
    Add {
        name: String,
        /// public, internal, confidential or restricted
        #[arg(long, default_value = "internal")]
        sensitivity: Sensitivity,
        /// untrusted, medium or high
        #[arg(long, default_value = "medium")]
        trust: Trust,
        /// For times written without one, such as Europe/Paris
        #[arg(long, default_value = "UTC")]
        zone: String,
    },
    /// Fetch a source's alerts from Elasticsearch, OpenSearch or the Wazuh indexer
    Poll(Box<Poll>),
}

impl Source {
    pub async fn run(self, location: &Location) -> Result<()> {
        let (name, sensitivity, trust, zone) = match self {
            Self::Add { name, sensitivity, trust, zone } => (name, sensitivity, trust, zone),
            Self::Poll(poll) => return poll.run(location).await,
        };
        let (installation, settings) =
            (location.open().await?, Settings { sensitivity, trust, zone, ..Settings::default() });
        let (_, token) =
            sources::create(&installation.app.store, &Actor::operator(), &name, Kind::Alerts, &settings).await?;
        println!("{token}");
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Inventory {
    /// Add the assets of a CSV file, replacing those of the same name
    Import { file: PathBuf },
}

impl Inventory {
    pub async fn run(self, location: &Location) -> Result<()> {
        let Self::Import { file } = self;
        let assets = files::read_with(&file, inventory_csv::read)?;
        assets::import_inventory(&location.open().await?.app.store, &Actor::operator(), &assets).await?;
        println!("{}", text::count(assets.len() as i64, "asset"));
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Attack {
    /// Replace the techniques with those of a STIX bundle
    Import { file: PathBuf },
}

impl Attack {
    pub async fn run(self, location: &Location) -> Result<()> {
        let Self::Import { file } = self;
        let techniques = files::read_with(&file, attack::read)?;
        assets::import_attack(&location.open().await?.app.store, &Actor::operator(), &techniques).await?;
        println!("{}", text::count(techniques.len() as i64, "technique"));
        Ok(())
    }
}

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
