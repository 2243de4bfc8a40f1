//! `vigie user` and `vigie token`

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use super::Location;
use crate::{
    domain::Actor,
    identity::{tokens, users},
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
