//! Who is acting, and what may they do and see?

use std::collections::BTreeSet;

use super::{Error, Result, SessionId, UserId, vocabulary};

vocabulary! {
    pub enum Sensitivity as "sensitivity" { Public, Internal, Confidential, Restricted }
}

vocabulary! {
    pub enum Trust as "trust" { Untrusted, Medium, High }
}

vocabulary! {
    /// Code asks for these; a role is a named set of them.
    pub enum Permission as "text" {
        ReadAlerts,
        Triage,
        ImportAlerts,
        ExportAlerts,
        ManageIncidents,
        WriteSuppressions,
        ApproveSuppressions,
        ReadDocuments,
        SubmitDocuments,
        ReadInventory,
        ProposeActions,
        ApproveActions,
        ManageUsers,
        ManageSources,
        ManageSystem,
        ReadAudit,
    }
}

/// The highest sensitivity that someone may read.
pub type Clearance = Sensitivity;

#[derive(Clone, Debug)]
pub struct Actor {
    pub name: String,
    pub user: Option<UserId>,
    /// Set only for a person signed in through a browser, never for a token.
    pub session: Option<SessionId>,
    pub permissions: BTreeSet<Permission>,
    pub clearance: Clearance,
}

impl Actor {
    /// Whoever runs the command line.
    pub fn operator() -> Self {
        Self { permissions: Permission::ALL.iter().copied().collect(), ..Self::machine("operator") }
    }

    /// Vigie's own background work, which holds no permission: it cannot close or approve anything.
    pub fn automation() -> Self {
        Self::machine("vigie")
    }

    /// A tool that pushes or is polled for one source.
    pub fn sender(source: &str) -> Self {
        Self { permissions: [Permission::ImportAlerts].into(), ..Self::machine(&format!("source:{source}")) }
    }

    /// Someone who has not signed in.
    pub fn stranger() -> Self {
        Self { clearance: Sensitivity::Public, ..Self::machine("nobody") }
    }

    /// The `@` cannot occur in a user name, so no user can pass for one of these in the audit log.
    fn machine(name: &str) -> Self {
        let (name, permissions) = (format!("@{name}"), BTreeSet::new());
        Self { name, user: None, session: None, permissions, clearance: Sensitivity::Restricted }
    }

    /// For gathering the inputs of something that will be labelled `label`.
    pub fn up_to(&self, label: Sensitivity) -> Self {
        Self { clearance: self.clearance.min(label), ..self.clone() }
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.permissions.contains(&permission)
    }

    /// For decisions that must carry a user's name, which the operator and Vigie itself have not.
    pub fn person_with(&self, permission: Permission) -> Result<UserId> {
        self.require(permission)?;
        self.user.ok_or_else(|| Error::Forbidden("Only a user can do this.".into()))
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.may(permission) {
            return Ok(());
        }
        Err(Error::Forbidden(format!("None of your roles has the permission “{}”.", permission.words())))
    }
}
