//! With no database URL, commands share a Postgres of their own.

use std::{fs, path::Path};

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use tempfile::TempDir;

use super::WAZUH;
use crate::harness::{Binary, Outcome};

/// The process id of the running Postgres.
fn postmaster(data_dir: &Path) -> Option<String> {
    Some(fs::read_to_string(data_dir.join("postgres/postmaster.pid")).ok()?.lines().next()?.to_owned())
}

#[tokio::test]
async fn first_commands_at_once_share_it_and_the_last_one_out_stops_it() {
    let data_dir =
        TempDir::with_prefix(format!("a path with spaces, too long for a socket {}", "x".repeat(90))).unwrap();
    let vigie = Binary::new(data_dir.path(), None);
    let imports = join_all((0..4).map(|_| vigie.run(&["import", WAZUH]))).await;
    let accepted = imports.into_iter().flat_map(Outcome::json_lines).map(|counts| counts["accepted"].as_i64().unwrap());
    assert_eq!((accepted.sum::<i64>(), postmaster(data_dir.path())), (6, None));

    let server = vigie.serve(&["--no-model"]).await;
    let running = postmaster(data_dir.path()).unwrap();
    assert_eq!(vigie.run(&["import", WAZUH]).await.json_lines()[0]["duplicates"], 6);
    assert_eq!(postmaster(data_dir.path()), Some(running));
    assert_eq!((server.stop(Signal::SIGTERM).await, postmaster(data_dir.path())), (Some(0), None));
}

#[tokio::test]
async fn one_left_running_by_a_killed_server_is_adopted() {
    let data_dir = TempDir::new().unwrap();
    let vigie = Binary::new(data_dir.path(), None);
    vigie.serve(&["--no-model"]).await.stop(Signal::SIGKILL).await;
    let orphan = postmaster(data_dir.path()).unwrap();
    let server = vigie.serve(&["--no-model"]).await;
    assert_eq!(postmaster(data_dir.path()), Some(orphan));
    assert_eq!((server.stop(Signal::SIGINT).await, postmaster(data_dir.path())), (Some(0), None));
}

#[tokio::test]
async fn data_of_another_major_version_is_refused_with_upgrade_steps() {
    let data_dir = TempDir::new().unwrap();
    fs::create_dir(data_dir.path().join("postgres")).unwrap();
    fs::write(data_dir.path().join("postgres/PG_VERSION"), "10\n").unwrap();
    let outcome = Binary::new(data_dir.path(), None).run(&["audit", "verify"]).await;
    outcome.assert_failed(1, "holds Postgres 10 data");
    outcome.assert_failed(1, "pg_upgrade");
}
