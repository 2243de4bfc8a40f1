//! What did people decide about groups with exactly this key? Nothing looser may lower a priority.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use sqlx::{PgConnection, PgPool};

use super::group::GroupKey;
use crate::domain::{Actor, GroupId, Permission, Result, Timestamp, Verdict};

/// How many of a key's latest verdicts count, which bounds the cost of ranking a group.
const LATEST: usize = 100;

/// How many groups got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally([u32; 3]);

impl Tally {
    pub fn of(self, verdict: Verdict) -> u32 {
        self.0[verdict as usize]
    }

    pub fn total(self) -> u32 {
        self.0.iter().sum()
    }
}

impl FromIterator<Verdict> for Tally {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut tally = Self::default();
        verdicts.into_iter().for_each(|verdict| tally.0[verdict as usize] += 1);
        tally
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let given = Verdict::ALL.iter().filter(|&&verdict| self.of(verdict) > 0);
        f.write_str(&given.map(|&verdict| format!("{} {}", self.of(verdict), verdict.words())).join(", "))
    }
}

#[derive(Debug, Default)]
pub struct Precedents(HashMap<GroupKey, Tally>);

impl Precedents {
    pub fn new<'a>(latest_first: impl IntoIterator<Item = (&'a GroupKey, Verdict)>) -> Self {
        let by_key = latest_first.into_iter().filter(|(key, _)| !key.anchor.is_empty()).into_group_map();
        Self(by_key.into_iter().map(|(key, all)| (key.clone(), all.into_iter().take(LATEST).collect())).collect())
    }

    /// Same source, rule, severity and main entities, none of which an attacker can write.
    pub fn exact(&self, key: &GroupKey) -> Tally {
        self.0.get(key).copied().unwrap_or_default()
    }

    /// What an analyst singled out from a harmless verdict is not lowered by it.
    pub fn for_priority(&self, key: &GroupKey, was_left_open: bool) -> Tally {
        let past = self.exact(key);
        if was_left_open { Tally([past.of(Verdict::TruePositive), 0, 0]) } else { past }
    }
}

pub async fn load(db: &mut PgConnection, keys: HashSet<&GroupKey>) -> Result<Precedents> {
    let keys = Vec::from_iter(keys);
    let (sources, digests): (Vec<_>, Vec<_>) = keys.iter().map(|key| (key.source.as_str(), key.digest())).unzip();
    let rows = sqlx::query!(
        r#"select number as "number!", verdict
           from unnest($1::text[], $2::bigint[]) with ordinality as wanted (name, digest, number) join sources using (name),
           lateral (select verdict from groups join verdicts on group_id = id
                    where source_id = sources.id and key_digest = digest and status = 'closed'
                    order by last_seen desc limit $3) as latest"#,
        sources as _,
        &digests,
        LATEST as i64,
    );
    let rows = rows.fetch_all(db).await?;
    Ok(Precedents::new(rows.iter().map(|row| (keys[row.number as usize - 1], row.verdict))))
}

/// A group that a suggestion points to, as it stands now.
pub struct Cited {
    pub id: GroupId,
    pub title: String,
    pub last_seen: Timestamp,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub decided_by: Option<String>,
}

/// Those of `ids` that `who` may read, in that order.
pub async fn cited(pool: &PgPool, who: &Actor, ids: &[GroupId]) -> Result<Vec<Cited>> {
    who.require(Permission::ReadAlerts)?;
    let cited = sqlx::query_as!(
        Cited,
        r#"select groups.id, title, last_seen, verdict as "verdict?", nullif(reason, '') as reason, name as "decided_by?"
           from groups left join verdicts on group_id = groups.id left join users on users.id = decided_by
           where groups.id = any ($1) and sensitivity <= $2 order by array_position($1, groups.id)"#,
        ids as _,
        who.clearance as _,
    );
    Ok(cited.fetch_all(pool).await?)
}
