//! What did people decide about groups like this one?

use std::collections::HashMap;

use sqlx::{PgConnection, types::Json};

use super::group::GroupKey;
use crate::domain::{Entity, Result, SourceId, Verdict};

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

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let given = Verdict::ALL.iter().filter(|&&verdict| self.of(verdict) > 0);
        let parts: Vec<_> = given.map(|&verdict| format!("{} {}", self.of(verdict), verdict.words())).collect();
        f.write_str(&parts.join(", "))
    }
}

/// Verdicts never cross sources, whose sensitivities may differ.
#[derive(Debug, Default)]
pub struct Precedents {
    by_rule: HashMap<(String, String), Tally>,
    by_anchor: HashMap<(String, String, Vec<Entity>), Tally>,
}

impl Precedents {
    pub fn add(&mut self, source: &str, rule: &str, anchor: &[Entity], verdict: Verdict, times: u32) {
        self.by_rule.entry((source.to_owned(), rule.to_owned())).or_default().0[verdict as usize] += times;
        if !anchor.is_empty() {
            let key = (source.to_owned(), rule.to_owned(), anchor.to_vec());
            self.by_anchor.entry(key).or_default().0[verdict as usize] += times;
        }
    }

    /// Same source, rule and main entities, none of which an attacker can write.
    pub fn exact(&self, key: &GroupKey) -> Tally {
        self.by_anchor.get(&(key.source.clone(), key.rule.clone(), key.anchor.clone())).copied().unwrap_or_default()
    }

    pub fn same_rule(&self, key: &GroupKey) -> Tally {
        self.by_rule.get(&(key.source.clone(), key.rule.clone())).copied().unwrap_or_default()
    }
}

pub async fn load(db: &mut PgConnection, source: SourceId, rules: &[String]) -> Result<Precedents> {
    let rows = sqlx::query!(
        r#"select sources.name, rule, anchor as "anchor: Json<Vec<Entity>>", verdict, count(*)::integer as "times!"
           from verdicts join groups on groups.id = group_id join sources on sources.id = source_id
           where source_id = $1 and rule = any ($2) group by 1, 2, 3, 4"#,
        source.0,
        rules,
    );
    let mut precedents = Precedents::default();
    for row in rows.fetch_all(db).await? {
        precedents.add(&row.name, &row.rule, &row.anchor, row.verdict, row.times.unsigned_abs());
    }
    Ok(precedents)
}
