//! Which model does a command use, and how are models fetched?

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

use crate::model::{self, Embedder, Model, ModelError, catalog};

#[derive(Args)]
#[command(next_help_heading = "Which model")]
pub struct Choice {
    /// Any GGUF chat model [default: the best one installed]
    #[arg(long, global = true, env = "VIGIE_MODEL", value_name = "FILE")]
    model: Option<PathBuf>,
    /// Use no model at all
    #[arg(long, global = true)]
    no_model: bool,
}

impl Choice {
    pub fn file(&self) -> Option<PathBuf> {
        self.model.clone().or_else(catalog::best_installed).filter(|_| !self.no_model)
    }

    /// Returns at once, like [`Self::start`].
    pub fn embedder(&self) -> Result<Embedder> {
        match catalog::embedding().installed().filter(|_| !self.no_model) {
            Some(file) => Ok(Embedder::start(std::env::current_exe()?, file)),
            None => Ok(Embedder::absent()),
        }
    }

    /// Returns at once; the model loads in the background.
    pub fn start(&self) -> Result<Model> {
        match self.file() {
            Some(file) => Ok(Model::start(std::env::current_exe()?, file)),
            None => Ok(Model::absent()),
        }
    }

    /// Fails on a model that does not load, and says so when there is none.
    pub async fn ready(&self) -> Result<Model> {
        let model = self.start()?;
        match model.ready().await {
            Err(ModelError::Absent) if self.no_model => {}
            Err(ModelError::Absent) => {
                eprintln!("No model is installed, so none is used. `vigie model pull` fetches one.")
            }
            outcome => drop(outcome?),
        }
        Ok(model)
    }
}

/// Waits for it to load, and says so if it does not.
pub async fn report_embedder(embedder: &Embedder) {
    if let Err(error @ ModelError::Unavailable(_)) = embedder.ready().await {
        eprintln!("Search is by keyword alone. {error}");
    }
}

#[derive(Subcommand)]
pub enum Models {
    /// Download a model and check its SHA-256
    Pull {
        /// As in `vigie model list` [default: the first, and the embedding model]
        name: Option<String>,
    },
    /// List the models that Vigie knows, best first
    List {
        /// Only those on this machine
        #[arg(long)]
        installed: bool,
    },
}

impl Models {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Pull { name: None } => {
                // Each is of use without the other.
                match model::pull(Some(&catalog::embedding().name)).await {
                    Ok(file) => eprintln!("The embedding model is at {}", file.display()),
                    Err(error) => eprintln!("Search stays by keyword alone: {error:#}"),
                }
                println!("{}", model::pull(None).await?.display());
            }
            Self::Pull { name } => println!("{}", model::pull(name.as_deref()).await?.display()),
            Self::List { installed } => {
                for entry in catalog::all().filter(|entry| !installed || entry.installed().is_some()) {
                    let state = if entry.installed().is_some() { "installed" } else { "-" };
                    println!("{:<10} {state:<10} {:<48} {}", entry.name, entry.file, entry.description);
                }
            }
        }
        Ok(())
    }
}
