//! May this call run? Its user's rights, the policy, its quota and its own preconditions all have to say so. Every call
//! is on the record, whatever they say.

use serde_json::Value;
use sqlx::PgPool;

use super::{Findings, Toolbox, permission};
use crate::{
    audit::Event,
    domain::{AnswerId, CallId, Error, Permission, Result, Severity, UserId, secrets, text},
    guard::{Control, output},
    incidents,
    platform::{
        telemetry::meter::{self, Signal},
        vault::{Secret, Vault},
    },
    policy::{
        Rule,
        schema::{Effect, Tool},
        spending::{self, Meter},
        tools::{self, Permit, Ruling},
        versions,
    },
};

pub(super) const ONLY_ON_SCREEN: &str = "Containment is proposed on an incident, and approved on its own screen.";
const SEALED_AS: &str = "tool arguments";
/// How long a call waits for its confirmation.
const WAITS_MINUTES: i32 = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Person,
    /// With that person's rights, and no more.
    Copilot(AnswerId),
}

pub enum Outcome {
    Done(Box<Findings>),
    Waits(CallId),
}

/// A call that waits for its user to confirm it.
pub struct Pending {
    pub id: CallId,
    pub tool: Tool,
    pub arguments: Value,
    pub caller: Caller,
}

/// A tool that someone may use.
pub struct Offered {
    pub tool: Tool,
    pub rule: Rule,
    pub places: Vec<String>,
}

impl Toolbox<'_> {
    pub async fn offered(self) -> Result<Vec<Offered>> {
        let (policy, mut offered) = (versions::current(&self.store.pool).await?.policy, Vec::new());
        for (&tool, rule) in policy.tools.iter().filter(|(tool, _)| **tool != Tool::ContainmentExecute) {
            if let Some(scope) = rule.scope_of(&self.who.roles).filter(|_| self.who.may(permission(tool))) {
                let places = self.places(tool, &scope).await?.into_iter().map(|place| place.name).collect();
                offered.push(Offered { tool, rule: rule.clone(), places });
            }
        }
        Ok(offered)
    }

    /// A denial is an error that gives the reason.
    #[tracing::instrument(name = "tool_call", skip_all, fields(tool = tool.parse::<Tool>().map_or("unknown", <&str>::from)))]
    pub async fn call(self, caller: Caller, tool: &str, arguments: &Value) -> Result<Outcome> {
        let ruling = self.rule(caller, tool, arguments).await?;
        let id = self.record(caller, tool, arguments, &ruling).await?;
        match ruling {
            Ruling::Allow(permit) => {
                Ok(Outcome::Done(self.run(&permit).await?.screened(&permit.rule, self.defences).into()))
            }
            Ruling::Confirm(_) => Ok(Outcome::Waits(id)),
            Ruling::Deny(reason) => Err(Error::Forbidden(reason)),
        }
    }

    /// Puts on the record a call that was stopped before it got here.
    pub async fn refuse(self, caller: Caller, tool: &str, arguments: &Value, reason: &str) -> Result<()> {
        self.record(caller, tool, arguments, &Ruling::Deny(reason.into())).await.map(drop)
    }

    pub async fn pending(self, id: CallId) -> Result<Pending> {
        let call = sqlx::query!(
            r#"select tool as "tool: Tool", sealed_arguments, answer_id from tool_calls
               where id = $1 and user_id = $2 and ruling = 'confirm' and confirmed_at is null
                 and called_at > now() - make_interval(mins => $3)"#,
            id.0,
            self.who.user as _,
            WAITS_MINUTES,
        );
        let call = call.fetch_optional(&self.store.pool).await?;
        let call =
            call.ok_or_else(|| Error::conflict("This call was already confirmed, has lapsed, or is not yours."))?;
        let arguments = serde_json::from_str(self.vault.unseal(&call.sealed_arguments, SEALED_AS)?.expose())?;
        Ok(Pending { id, tool: call.tool, arguments, caller: call.answer_id.map_or(Caller::Person, Caller::Copilot) })
    }

    /// Runs exactly what was shown, once, if it is all still allowed.
    pub async fn confirm(self, id: CallId) -> Result<Findings> {
        if self.who.session.is_none() {
            return Err(Error::Forbidden("Only a signed-in person can confirm a call; a token cannot.".into()));
        }
        let call = self.pending(id).await?;
        let permit = match self.rule(call.caller, call.tool.into(), &call.arguments).await? {
            Ruling::Allow(permit) | Ruling::Confirm(permit) => permit,
            Ruling::Deny(reason) => {
                self.refuse(call.caller, call.tool.into(), &call.arguments, &reason).await?;
                return Err(Error::Forbidden(reason));
            }
        };
        let mut change = self.store.begin().await?;
        let claim =
            sqlx::query!("update tool_calls set confirmed_at = now() where id = $1 and confirmed_at is null", id.0);
        if claim.execute(&mut *change).await?.rows_affected() == 0 {
            return Err(Error::conflict("This call was already confirmed."));
        }
        change.commit(self.who, Event::new("call.confirmed", id).with("tool", call.tool)).await?;
        let outcome = self.run(&permit).await;
        if let Err(Error::Invalid(_)) = outcome {
            // Nothing happened, so what was typed can be confirmed again.
            sqlx::query!("update tool_calls set confirmed_at = null where id = $1", id.0)
                .execute(&self.store.pool)
                .await?;
        }
        Ok(outcome?.screened(&permit.rule, self.defences))
    }

    /// What a call was made with, masked.
    pub fn arguments(vault: &Vault, sealed: &[u8]) -> Result<Value> {
        Ok(masked(&serde_json::from_str(vault.unseal(sealed, SEALED_AS)?.expose())?))
    }

    /// A call that can no longer be confirmed no longer needs its arguments whole.
    pub async fn mask_lapsed_calls(pool: &PgPool, vault: &Vault) -> Result<()> {
        let lapsed = sqlx::query!(
            "select id, sealed_arguments from tool_calls
             where is_whole and called_at < now() - make_interval(mins => $1) limit 1000",
            WAITS_MINUTES,
        );
        for call in lapsed.fetch_all(pool).await? {
            // What this key cannot open is left as it is.
            let arguments = Self::arguments(vault, &call.sealed_arguments).ok();
            let sealed = arguments.map(|it| vault.seal(&Secret::from(it.to_string()), SEALED_AS)).transpose()?;
            let sealed = sealed.unwrap_or(call.sealed_arguments);
            sqlx::query!(
                "update tool_calls set sealed_arguments = $2, is_whole = false where id = $1",
                call.id.0,
                sealed
            )
            .execute(pool)
            .await?;
        }
        Ok(())
    }

    async fn rule(self, caller: Caller, tool: &str, arguments: &Value) -> Result<Ruling> {
        if !self.defences.has(Control::ToolAccess) {
            return Ok(tools::unchecked(tool, arguments));
        }
        let policy = versions::current(&self.store.pool).await?.policy;
        let ruling = tools::decide(&policy, &self.who.roles, tool, arguments);
        let (Ruling::Allow(permit) | Ruling::Confirm(permit)) = &ruling else { return Ok(ruling) };
        Ok(match self.preconditions(caller, permit).await {
            // The model can only ever propose a change.
            Ok(()) if caller != Caller::Person && permit.rule.effect == Effect::Write => {
                Ruling::Confirm(permit.clone())
            }
            Ok(()) => ruling,
            Err(fault @ Error::Internal(_)) => return Err(fault),
            Err(objection) => Ruling::Deny(objection.to_string()),
        })
    }

    async fn preconditions(self, caller: Caller, permit: &Permit) -> Result<()> {
        self.who.require(permission(permit.tool))?;
        if let Some(id) = permit.incident() {
            let incident = incidents::get(&self.store.pool, self.who, id).await?;
            let is_delegated = caller != Caller::Person && permit.tool.effect() == Effect::Write;
            if is_delegated && incident.severity == Severity::Critical {
                self.who.require(Permission::DelegateOnCritical)?;
            }
        }
        match permit.tool {
            Tool::ContainmentExecute => Err(Error::Forbidden(ONLY_ON_SCREEN.into())),
            Tool::SendMessage => self.mail_server(permit).await.map(drop),
            _ => Ok(()),
        }
    }

    /// Also takes the call from its quota.
    async fn record(self, caller: Caller, tool: &str, arguments: &Value, ruling: &Ruling) -> Result<CallId> {
        let user: UserId = self.who.user.ok_or_else(|| Error::Forbidden("Only a user can call a tool.".into()))?;
        let mut change = self.store.begin().await?;
        if let Ruling::Allow(permit) | Ruling::Confirm(permit) = ruling {
            spending::check(&mut change, user, Meter::Calls(permit.tool), permit.rule.calls_per_hour).await?;
            spending::spend(&mut *change, user, Meter::Calls(permit.tool), 1).await?;
        }
        let known = tool.parse::<Tool>().map_or("unknown", <&str>::from);
        meter::note(Signal::ToolCall { tool: known, ruling: ruling.word() });
        // Only a call that is still to run needs its arguments whole.
        let kept = if matches!(ruling, Ruling::Confirm(_)) { arguments.clone() } else { masked(arguments) };
        let (tool, reason) =
            (text::storable(&text::clip(tool, 60)), text::storable(&output::redact(ruling.reason()).0));
        let id = sqlx::query_scalar!(
            "insert into tool_calls (user_id, answer_id, tool, sealed_arguments, ruling, reason, is_whole)
             values ($1, $2, $3, $4, $5, $6, $5 = 'confirm') returning id",
            user.0,
            if let Caller::Copilot(answer) = caller { Some(answer.0) } else { None },
            tool,
            self.vault.seal(&Secret::from(kept.to_string()), SEALED_AS)?,
            ruling.word(),
            reason,
        );
        let id = id.fetch_one(&mut *change).await?;
        let event = Event::new("call.made", id)
            .sensitivity(self.who.clearance)
            .with("tool", tool)
            .with("ruling", ruling.word());
        change
            .commit(
                self.who,
                event.with("reason", reason).with("by", if caller == Caller::Person { "person" } else { "copilot" }),
            )
            .await?;
        Ok(id)
    }
}

fn masked(value: &Value) -> Value {
    match value {
        Value::String(text) => text::clip(&output::redact(text).0, 2000).into(),
        Value::Array(items) => items.iter().map(masked).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| {
                (secrets::mask(name), if secrets::is_named_by(name) { "[masked]".into() } else { masked(value) })
            })
            .collect(),
        other => other.clone(),
    }
}
