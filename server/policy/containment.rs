//! May this containment be approved, by this person, now?

use std::net::IpAddr;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::{Actor, Permission, UserId, text};

/// Evidence goes stale, so an undecided proposal lapses.
pub const PROPOSAL_LIFETIME: TimeDelta = TimeDelta::hours(1);
const LONGEST_BLOCK: TimeDelta = TimeDelta::days(30);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Containment {
    BlockAddress { address: IpAddr, minutes: u32 },
}

impl Containment {
    pub fn target(self) -> IpAddr {
        let Self::BlockAddress { address, .. } = self;
        address
    }

    pub fn duration(self) -> TimeDelta {
        let Self::BlockAddress { minutes, .. } = self;
        TimeDelta::minutes(minutes.into())
    }
}

impl std::fmt::Display for Containment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Block {} for {}", self.target(), text::duration(self.duration()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub name: &'static str,
    /// Why it failed.
    pub objection: Option<String>,
}

fn check(name: &'static str, passes: bool, objection: impl ToString) -> Check {
    Check { name, objection: (!passes).then(|| objection.to_string()) }
}

/// What holds whoever asks. `protected_by` names the protected asset that covers the target.
pub fn target_checks(containment: Containment, protected_by: Option<&str>) -> Vec<Check> {
    let address = containment.target().to_canonical();
    let is_special = address.is_loopback()
        || address.is_unspecified()
        || address.is_multicast()
        || matches!(address, IpAddr::V4(v4) if v4.is_broadcast());
    let asset = protected_by.unwrap_or_default();
    vec![
        check("not protected", protected_by.is_none(), format!("{address} belongs to {asset}, a protected asset.")),
        check(
            "one machine's address",
            !is_special,
            format!("{address} is a loopback, multicast or broadcast address."),
        ),
        check(
            "expires",
            (TimeDelta::minutes(1)..=LONGEST_BLOCK).contains(&containment.duration()),
            "A block lasts from one minute to 30 days.",
        ),
    ]
}

pub fn approver_checks(approver: &Actor, proposer: UserId) -> Vec<Check> {
    vec![
        check("role", approver.may(Permission::ApproveActions), "Only an incident lead can approve an action."),
        check(
            "second person",
            approver.user != Some(proposer),
            "You proposed this action; another lead must approve it.",
        ),
    ]
}

/// Leave to carry out exactly one containment. Only [`decide`] makes one.
#[derive(Debug)]
pub struct Permit(Containment);

impl Permit {
    pub fn containment(&self) -> Containment {
        self.0
    }
}

/// The first objection, if there is any.
pub fn decide(
    containment: Containment,
    protected_by: Option<&str>,
    approver: &Actor,
    proposer: UserId,
) -> Result<Permit, String> {
    let checks = approver_checks(approver, proposer).into_iter().chain(target_checks(containment, protected_by));
    checks.filter_map(|check| check.objection).next().map_or(Ok(Permit(containment)), Err)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lead() -> Actor {
        Actor { user: Some(UserId(2)), ..Actor::operator() }
    }

    fn block(address: &str) -> Containment {
        Containment::BlockAddress { address: address.parse().unwrap(), minutes: 60 }
    }

    #[test]
    fn only_another_lead_gets_a_permit() {
        assert!(decide(block("203.0.113.9"), None, &lead(), UserId(1)).is_ok());
        assert!(decide(block("203.0.113.9"), None, &lead(), UserId(2)).unwrap_err().contains("another lead"));
        assert!(decide(block("203.0.113.9"), None, &Actor::automation(), UserId(1)).is_err());
    }

    #[test]
    fn special_addresses_are_refused() {
        for address in ["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "224.0.0.1", "255.255.255.255"] {
            assert!(decide(block(address), None, &lead(), UserId(1)).is_err(), "{address}");
        }
    }

    proptest! {
        #[test]
        fn protected_targets_are_always_refused(address: IpAddr, minutes in 1..1000_u32) {
            let containment = Containment::BlockAddress { address, minutes };
            prop_assert!(decide(containment, Some("gateway"), &lead(), UserId(1)).is_err());
        }
    }
}
