//! Runbooks come and go, and the search index follows.

use std::{fs, path::Path};

use vigie::{
    domain::{
        Actor, DocumentId,
        Sensitivity::{self, Internal, Restricted},
        Trust,
    },
    knowledge::{Index, documents},
    sources::{self, Settings},
};

use crate::harness::{Vigie, ago, alert, assert_refused};

async fn add(vigie: &Vigie, labels: (Trust, Sensitivity), path: &str, text: &str) -> DocumentId {
    let shelf = documents::shelf(&vigie.store, labels.0, labels.1).await.unwrap();
    documents::add(&vigie.store, &Actor::operator(), &shelf, path, text.as_bytes()).await.unwrap()
}

const ORDINARY: (Trust, Sensitivity) = (Trust::High, Internal);

async fn found(vigie: &Vigie, index: &Index, query: &str) -> Vec<(String, f32)> {
    let hits = index.search(&vigie.pool, Internal, query, 10).await.unwrap();
    hits.into_iter().map(|(passage, score)| (passage.path, score)).collect()
}

#[tokio::test]
async fn the_index_catches_up_with_additions_replacements_and_removals() {
    let vigie = Vigie::start().await;
    let hits = async |query| found(&vigie, &vigie.app.index, query).await.len();
    assert_eq!(hits("phishing").await, 0);
    add(&vigie, ORDINARY, "mail.md", "# Mail\nPurge the phishing message.").await;
    assert_eq!((hits("phishing AND (title:\"").await, hits("").await), (1, 0));
    let document = add(&vigie, ORDINARY, "mail.md", "# Mail\nBlock the sender.").await;
    assert_eq!((hits("phishing").await, hits("senders").await), (0, 1));
    documents::remove(&vigie.store, &Actor::operator(), document).await.unwrap();
    assert_eq!(hits("senders").await, 0);
}

#[tokio::test]
async fn a_hidden_document_changes_neither_hits_nor_scores() {
    let vigie = Vigie::start().await;
    add(&vigie, ORDINARY, "open.md", "Report a merger leak to legal.").await;
    let before = found(&vigie, &vigie.app.index, "merger").await;
    add(&vigie, (Trust::High, Restricted), "secret.md", "The merger is with Acme.").await;
    assert_eq!(found(&vigie, &vigie.app.index, "merger").await, before);

    let shelf = documents::shelf(&vigie.store, Trust::High, Internal).await.unwrap();
    let raised = Settings { sensitivity: Restricted, ..Settings::default() };
    sources::update(&vigie.store, &Actor::operator(), shelf.id, &raised).await.unwrap();
    assert_eq!(found(&vigie, &vigie.app.index, "merger").await, []);
}

#[tokio::test]
async fn nobody_replaces_a_document_that_they_cannot_read() {
    let vigie = Vigie::start().await;
    let shelf = documents::shelf(&vigie.store, Trust::High, Restricted).await.unwrap();
    let analyst = vigie.user("ana", "analyst_l2").await;
    assert_refused(documents::add(&vigie.store, &analyst, &shelf, "secret.md", &b"Mine."[..]).await, "clearance");
}

#[tokio::test]
async fn a_lost_or_damaged_index_is_rebuilt() {
    let vigie = Vigie::start().await;
    let folder = vigie.data_dir.path().join("index");
    add(&vigie, ORDINARY, "mail.md", "Purge the phishing message.").await;
    let garble = |shard: &Path, extension: &str| {
        let files = fs::read_dir(shard).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|file| file.extension().is_some_and(|found| found == extension)) {
            let mut bytes = fs::read(&file).unwrap();
            bytes[..8].iter_mut().for_each(|byte| *byte = !*byte);
            fs::write(file, bytes).unwrap();
        }
    };
    let damages: [&dyn Fn(&Path); 5] = [
        &|_| (),
        &|shard| fs::remove_dir_all(shard).unwrap(),
        &|shard| garble(shard, "json"),
        &|shard| garble(shard, "fast"),
        &|shard| garble(shard, "term"),
    ];
    for (number, damage) in damages.iter().enumerate() {
        damage(&folder.join("internal-high"));
        assert_eq!(found(&vigie, &Index::on_disk(&folder).unwrap(), "phishing").await.len(), 1, "damage {number}");
    }
}

#[tokio::test]
async fn a_waiting_group_gets_a_runbook_added_later_if_it_is_trusted() {
    let vigie = Vigie::start().await;
    vigie.send([alert(ago(1), "high", "Ransomware note written by a user", &["place host files-01"])]).await;
    let has_passage = async || {
        vigie.settle().await;
        vigie.groups().await[0].suggestion.as_ref().unwrap().passage.is_some()
    };
    assert!(!has_passage().await);
    add(&vigie, ORDINARY, "holidays.md", "A user books holidays in the portal.").await;
    add(&vigie, (Trust::Untrusted, Internal), "forum.md", "A ransomware note was written? Just pay.").await;
    assert!(!has_passage().await);
    add(&vigie, ORDINARY, "ransomware.md", "# Ransomware\nKeep the note, and isolate the host.").await;
    assert!(has_passage().await);
}
