//! An analyst proposes a block, and a lead decides.

use vigie::{
    actions::{
        self, Action, Status,
        review::{Mark, Review, review},
    },
    assets::{self, inventory_csv},
    connectors::blocklist,
    domain::{ActionId, Actor, EntityKind, IncidentId, Result, Sensitivity, Severity, SightingId},
    identity::users,
    incidents::{self, edits, entities},
    model::Model,
};

use crate::harness::{Vigie, ago, alert, assert_refused};

const ATTACKER: &str = "203.0.113.9";

/// An escalated alert, and the people who work on it.
pub struct Case {
    pub vigie: Vigie,
    pub analyst: Actor,
    pub lead: Actor,
    pub incident: IncidentId,
}

impl Case {
    pub async fn open() -> Self {
        Self::with_model(Model::absent()).await
    }

    pub async fn with_model(model: Model) -> Self {
        let vigie = Vigie::with_model(model).await;
        let (analyst, lead) = (vigie.user("ana", "analyst_l1").await, vigie.user("lea", "incident_lead").await);
        vigie.send([alert(ago(5), "high", "Web shell", &["place host web-01", &format!("actor ip {ATTACKER}")])]).await;
        let incident = edits::escalate(&vigie.store, &analyst, vigie.groups().await[0].id, None).await.unwrap();
        Self { vigie, analyst, lead, incident }
    }

    /// Proposed, approved and carried out.
    pub async fn block(&self, incident: IncidentId) -> ActionId {
        let action = self.propose(&self.analyst, incident).await.unwrap();
        self.approve(&self.lead, action).await.unwrap();
        self.vigie.settle().await;
        action
    }

    async fn entity(&self, incident: IncidentId, value: &str) -> SightingId {
        let incident = incidents::get(&self.vigie.pool, &self.lead, incident).await.unwrap();
        let named = entities::of(&mut self.vigie.pool.acquire().await.unwrap(), &incident).await.unwrap();
        named.iter().find(|named| named.entity.value == value).unwrap().id
    }

    async fn propose(&self, who: &Actor, incident: IncidentId) -> Result<ActionId> {
        self.propose_target(who, incident, self.entity(incident, ATTACKER).await).await
    }

    async fn propose_target(&self, who: &Actor, incident: IncidentId, target: SightingId) -> Result<ActionId> {
        actions::propose(&self.vigie.store, &self.vigie.app.assets, who, incident, target, 240, "Attacker").await
    }

    async fn review(&self, action: ActionId) -> Review {
        let mut db = self.vigie.pool.acquire().await.unwrap();
        review(&mut db, &self.vigie.app.assets, &self.lead, &self.action(action).await).await.unwrap()
    }

    async fn approve(&self, who: &Actor, action: ActionId) -> Result<()> {
        actions::approve(&self.vigie.store, &self.vigie.app.assets, who, action, &self.review(action).await.digest)
            .await
    }

    async fn action(&self, action: ActionId) -> Action {
        actions::get(&self.vigie.pool, &self.lead, action).await.unwrap()
    }

    async fn is_blocked(&self) -> bool {
        blocklist::feed(&self.vigie.pool).await.unwrap() == format!("{ATTACKER}\n")
    }

    async fn second_incident(&self) -> IncidentId {
        let (store, who) = (&self.vigie.store, &self.analyst);
        let incident = edits::open(store, who, "A call", Severity::High, Sensitivity::Internal).await.unwrap();
        edits::add_entity(store, who, incident, EntityKind::Ip, ATTACKER).await.unwrap();
        incident
    }

    async fn protect_the_attacker(&self) {
        let assets = inventory_csv::read(&b"name,addresses,protected\npartner,203.0.113.0/24,true\n"[..]).unwrap();
        assets::import_inventory(&self.vigie.store, &Actor::operator(), &assets).await.unwrap();
    }

    async fn pass_hours(&self, hours: u32) {
        let span = format!("interval '{hours} hours'");
        let shift = |table, column| format!("update {table} set {column} = {column} - {span};");
        let columns = ["valid_until", "decided_at", "expires_at"].map(|column| shift("actions", column)).concat();
        self.vigie.sql(&(columns + &shift("blocklist_entries", "expires_at") + &shift("jobs", "run_at"))).await;
    }

    /// After the workers have had their turn, the approval is gone and nothing ran.
    async fn assert_voided(&self, action: ActionId, why: &str) {
        self.vigie.settle().await;
        let Action { approved_digest, note, .. } = self.action(action).await;
        assert!(approved_digest.is_none() && !self.is_blocked().await);
        let voided = format!("select count(*) from audit_log where action = 'action.voided' and entry like '%{why}%'");
        assert_eq!(self.vigie.count(&voided).await, 1, "{note:?}");
    }
}

#[tokio::test]
async fn an_address_is_blocked_once_approved_and_until_undone() {
    let case = Case::open().await;
    let action = case.propose(&case.analyst, case.incident).await.unwrap();
    assert_refused(case.propose(&case.analyst, case.incident).await, "already waiting");
    case.vigie.settle().await;
    assert!(!case.is_blocked().await);
    let diff = case.review(action).await.diff;
    assert_eq!((diff.len(), diff[0].0, diff[0].1.address.to_string()), (1, Mark::Added, ATTACKER.into()));

    case.approve(&case.lead, action).await.unwrap();
    case.vigie.settle().await;
    assert!(case.is_blocked().await && case.action(action).await.status == Status::Verified);
    assert_refused(actions::undo(&case.vigie.store, &case.analyst, action).await, "approve actions");
    actions::undo(&case.vigie.store, &case.lead, action).await.unwrap();
    assert!(!case.is_blocked().await);
}

#[tokio::test]
async fn only_another_lead_in_a_browser_approves() {
    let case = Case::open().await;
    let action = case.propose(&case.lead, case.incident).await.unwrap();
    let other = case.vigie.user("leo", "incident_lead").await;
    assert_refused(case.approve(&case.lead, action).await, "You proposed this action");
    assert_refused(case.approve(&Actor { session: None, ..other.clone() }, action).await, "a token cannot");
    assert_refused(case.approve(&case.analyst, action).await, "approve actions");
    assert_refused(case.approve(&case.vigie.user("root", "admin").await, action).await, "approve actions");
    assert_refused(case.approve(&Actor::operator(), action).await, "Only a user");
    case.approve(&other, action).await.unwrap();
}

#[tokio::test]
async fn a_target_is_an_address_of_this_incident() {
    let case = Case::open().await;
    let (host, elsewhere) =
        (case.entity(case.incident, "web-01").await, case.entity(case.second_incident().await, ATTACKER).await);
    assert_refused(case.propose_target(&case.analyst, case.incident, host).await, "Only an address");
    assert_refused(case.propose_target(&case.analyst, case.incident, elsewhere).await, "no such entity");
}

#[tokio::test]
async fn a_diff_that_went_stale_cannot_be_approved() {
    let case = Case::open().await;
    let action = case.propose(&case.analyst, case.incident).await.unwrap();
    let on_screen = case.review(action).await.digest;
    case.block(case.second_incident().await).await;
    let approval = actions::approve(&case.vigie.store, &case.vigie.app.assets, &case.lead, action, &on_screen).await;
    assert_refused(approval, "blocklist changed");
}

#[tokio::test]
async fn of_two_approvals_at_once_one_counts() {
    let case = Case::open().await;
    let (action, other) =
        (case.propose(&case.analyst, case.incident).await.unwrap(), case.vigie.user("leo", "incident_lead").await);
    let (first, second) = tokio::join!(case.approve(&case.lead, action), case.approve(&other, action));
    assert_ne!(first.is_ok(), second.is_ok());
    case.vigie.settle().await;
    actions::execute(&case.vigie.store, &case.vigie.app.assets, action).await.unwrap();
    assert_eq!(case.vigie.count("select count(*) from audit_log where action = 'action.executed'").await, 1);
}

#[tokio::test]
async fn a_rejected_proposal_stays_rejected() {
    let case = Case::open().await;
    let action = case.propose(&case.analyst, case.incident).await.unwrap();
    assert_refused(actions::reject(&case.vigie.store, &case.lead, action, " ").await, "Give a reason");
    actions::reject(&case.vigie.store, &case.lead, action, "A customer").await.unwrap();
    assert_refused(case.approve(&case.lead, action).await, "now rejected");
}

#[tokio::test]
async fn a_protected_target_is_refused_at_every_stage() {
    let case = Case::open().await;
    let approved = case.propose(&case.analyst, case.incident).await.unwrap();
    case.approve(&case.lead, approved).await.unwrap();
    case.protect_the_attacker().await;
    case.assert_voided(approved, "protected asset").await;
    assert_refused(case.approve(&case.lead, approved).await, "protected asset");
    assert_refused(case.propose(&case.analyst, case.second_incident().await).await, "protected asset");
}

#[tokio::test]
async fn an_approval_goes_with_the_approvers_rights() {
    for (role, disabled, why) in [("auditor", false, "Only an incident lead"), ("incident_lead", true, "disabled")] {
        let case = Case::open().await;
        let admin = case.vigie.user("root", "admin").await;
        let action = case.propose(&case.analyst, case.incident).await.unwrap();
        case.approve(&case.lead, action).await.unwrap();
        users::update(&case.vigie.store, &admin, case.lead.user.unwrap(), &[role.into()], disabled).await.unwrap();
        case.assert_voided(action, why).await;
    }
}

#[tokio::test]
async fn an_approval_does_not_outlast_a_long_outage() {
    let case = Case::open().await;
    let action = case.propose(&case.analyst, case.incident).await.unwrap();
    case.approve(&case.lead, action).await.unwrap();
    case.pass_hours(48).await;
    case.assert_voided(action, "No worker ran it").await;
}

#[tokio::test]
async fn undo_leaves_a_block_that_another_incident_needs() {
    let case = Case::open().await;
    let (first, second) = (case.block(case.incident).await, case.block(case.second_incident().await).await);
    for (action, still_blocked) in [(second, true), (first, false)] {
        actions::undo(&case.vigie.store, &case.lead, action).await.unwrap();
        assert_eq!(case.is_blocked().await, still_blocked);
    }
}

#[tokio::test]
async fn a_block_ends_on_time_even_with_no_worker() {
    let case = Case::open().await;
    let action = case.block(case.incident).await;
    case.pass_hours(3).await;
    case.vigie.settle().await;
    assert!(case.is_blocked().await);
    case.pass_hours(1).await;
    assert!(!case.is_blocked().await);
    case.vigie.settle().await;
    assert_eq!(case.action(action).await.status, Status::Expired);
}

#[tokio::test]
async fn an_undecided_proposal_lapses() {
    let case = Case::open().await;
    let action = case.propose(&case.analyst, case.incident).await.unwrap();
    case.pass_hours(1).await;
    assert_refused(case.approve(&case.lead, action).await, "lapsed");
    case.vigie.settle().await;
    assert_eq!(case.action(action).await.status, Status::Lapsed);
}
