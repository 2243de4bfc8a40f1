//! Someone with the run of the database tampers with the log.

use futures_util::future::try_join_all;
use vigie::{
    audit::{self, Event, Store, Verification},
    domain::{Actor, Sensitivity},
    platform::DataDir,
};

use crate::harness::{Vigie, assert_refused};

async fn with_entries(count: u32) -> Vigie {
    let (vigie, operator) = (Vigie::start().await, Actor::operator());
    let writes = (0..count).map(|number| vigie.store.record(&operator, Event::new("test.noted", number)));
    try_join_all(writes).await.unwrap();
    vigie
}

#[tokio::test]
async fn writers_at_once_raise_no_alarm() {
    let vigie = with_entries(100).await;
    assert_eq!(audit::verify(&vigie.store).await.unwrap(), Verification::Intact { entries: 100 });
}

#[tokio::test]
async fn the_table_refuses_changes() {
    let vigie = with_entries(1).await;
    for statement in ["update audit_log set hash = ''", "delete from audit_log", "truncate audit_log"] {
        let refusal = sqlx::query(statement).execute(&vigie.pool).await.unwrap_err();
        assert!(refusal.to_string().contains("append-only"), "{statement}");
    }
}

#[tokio::test]
async fn tampering_is_named() {
    let edit = "update audit_log set entry = replace(entry, '@operator', 'ana') where seq = 3";
    let rehash = format!("{edit}; update audit_log set hash = sha256(convert_to(entry, 'UTF8'))");
    let swap =
        "update audit_log set seq = 17 - seq where seq in (3, 4); update audit_log set seq = seq - 10 where seq > 9";
    for (tampering, finding) in [
        (edit, "Entry 3 does not match its hash"),
        (&rehash, "Entry 3 has a bad signature"),
        ("delete from audit_log where seq = 3", "Entry 3 is missing"),
        ("delete from audit_log where seq = 1", "Entry 1 is missing"),
        (swap, "Entry 3 is out of place"),
    ] {
        let vigie = with_entries(5).await;
        vigie.sql(&format!("alter table audit_log disable trigger all; {tampering}")).await;
        let outcome = vigie.binary().run(&["audit", "verify"]).await;
        assert!(outcome.code == Some(1) && outcome.stdout.contains(finding), "{finding}: {outcome:?}");
    }
}

#[tokio::test]
async fn a_chain_is_not_continued_with_another_key() {
    let (vigie, elsewhere) = (with_entries(1).await, tempfile::tempdir().unwrap());
    let opened = Store::open(vigie.pool.clone(), &DataDir::open(Some(elsewhere.path())).unwrap()).await;
    assert!(opened.is_err_and(|error| error.to_string().contains("signed with a key that is not at")));
}

#[tokio::test]
async fn reading_it_takes_the_permission_and_details_take_clearance() {
    let vigie = Vigie::start().await;
    let (auditor, admin) = (vigie.user("aud", "auditor").await, vigie.user("root", "admin").await);
    let event = Event::new("test.noted", "a\0b").sensitivity(Sensitivity::Restricted).with("who", "the CFO");
    vigie.store.record(&admin, event).await.unwrap();
    let details = async |who: &Actor| {
        audit::search(&vigie.store, who, "test:a\0b", None, 9).await.map(|found| found[0].event.details.len())
    };
    assert_refused(details(&admin).await, "read audit");
    assert_eq!(details(&auditor).await.unwrap(), 1);
    assert_eq!(details(&Actor { clearance: Sensitivity::Internal, ..auditor }).await.unwrap(), 0);
}
