//! `vigie knowledge`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use itertools::Itertools;
use serde_json::json;

use super::{Location, files};
use crate::{
    domain::{Actor, Sensitivity, Trust, text},
    knowledge::documents,
};

#[derive(Subcommand)]
pub enum Knowledge {
    /// Add Markdown or text files, or the folders that hold them
    Add {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// untrusted, medium or high
        #[arg(long, default_value = "medium")]
        trust: Trust,
        /// public, internal, confidential or restricted
        #[arg(long, default_value = "internal")]
        sensitivity: Sensitivity,
    },
    /// Print the documents that match best
    Search {
        query: String,
        /// Print an array of {"path", "title", "excerpt", "score"}
        #[arg(long)]
        json: bool,
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
    },
}

impl Knowledge {
    pub async fn run(self, location: &Location) -> Result<()> {
        let installation = location.open().await?;
        let (store, index, operator) = (&installation.app.store, &installation.app.index, Actor::operator());
        match self {
            Self::Add { paths, trust, sensitivity } => {
                let shelf = documents::shelf(store, trust, sensitivity).await?;
                let paths: Vec<_> = paths.iter().map(|path| files_under(path)).flatten_ok().try_collect()?;
                ensure!(!paths.is_empty(), "there is no Markdown or text file (.md, .markdown or .txt) to add");
                let add = async |path: &Path| {
                    anyhow::Ok(
                        documents::add(store, &operator, &shelf, &path.to_string_lossy(), files::open(path)?).await?,
                    )
                };
                let mut failures = 0;
                for path in &paths {
                    if let Err(error) = add(path).await {
                        failures += 1;
                        eprintln!("{error:#}");
                    }
                }
                eprintln!("Added {}.", text::count(paths.len() as i64 - failures, "document"));
                ensure!(failures == 0, "{} could not be added", text::count(failures, "file"));
            }
            Self::Search { query, json, limit } => {
                let hits = index.search(&store.pool, operator.clearance, &query, limit.into()).await?;
                if json {
                    let hits = hits.iter().map(
                        |(it, score)| json!({"path": it.path, "title": it.title, "excerpt": it.text, "score": score}),
                    );
                    println!("{}", serde_json::Value::from_iter(hits));
                    return Ok(());
                }
                for (passage, _) in hits {
                    let [path, title, excerpt] =
                        [passage.path, passage.title, passage.text].map(|it| it.replace(char::is_control, " "));
                    println!("{title} ({path})\n    {}", text::clip(&excerpt, 200));
                }
            }
        }
        Ok(())
    }
}

/// A file itself, or the supported files below a folder.
fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_dir() || documents::is_supported(&entry.path()) {
            found.extend(files_under(&entry.path())?);
        }
    }
    found.sort();
    Ok(found)
}
