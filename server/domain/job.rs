//! Which work is done later, by whichever replica is free?

use serde::{Deserialize, Serialize};

use super::{ActionId, GroupId, RunId, vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Job {
    /// Link recent groups into incidents.
    Link,
    /// Recompute every open group's priority and suggestion, after the inventory, a list or a source changed.
    Reprioritise,
    /// Find every open group's runbook passage again, after the documents changed.
    MatchRunbooks,
    /// Give a new or changed group its suggestion, without the model.
    Suggest {
        group: GroupId,
    },
    /// Bring open groups' suggestions up to date with the latest verdicts.
    Reconsider,
    /// Ask the model what it makes of a group.
    Read {
        group: GroupId,
    },
    Narrate {
        run: RunId,
    },
    Execute {
        action: ActionId,
    },
    Expire {
        action: ActionId,
    },
}

vocabulary! {
    /// Each lane has its own worker, so a backlog in one never delays another.
    pub enum Lane as "job_lane" { Containment, Correlation, Interactive, Background, Suggestion }
}

impl Job {
    pub fn lane(self) -> Lane {
        match self {
            Self::Execute { .. } | Self::Expire { .. } => Lane::Containment,
            Self::Link | Self::Reprioritise => Lane::Correlation,
            Self::Narrate { .. } => Lane::Interactive,
            Self::Read { .. } | Self::MatchRunbooks => Lane::Background,
            Self::Suggest { .. } | Self::Reconsider => Lane::Suggestion,
        }
    }
}
