//! Who is calling.

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};

/// An authenticated caller, as [`Context::identity`](crate::Context::identity) gives it.
///
/// Sessions, kept answers, approvals and rate limits each belong to one subject.
///
/// ```
/// let ada = toolguide::Identity::new("ada").with_scopes(["tasks:write"]);
/// assert!(ada.has_scope("tasks:write"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Identity(Arc<Inner>);

#[derive(Clone, PartialEq, Eq)]
struct Inner {
    subject: String,
    scopes: Vec<String>,
    claims: Map<String, Value>,
}

impl Identity {
    /// A caller with no scopes. `subject` must tell it from every other caller.
    pub fn new(subject: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            subject: subject.into(),
            scopes: Vec::new(),
            claims: Map::new(),
        }))
    }

    /// Grants these scopes too.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        let granted = &mut Arc::make_mut(&mut self.0).scopes;
        granted.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Adds whatever else is known of the caller.
    #[must_use]
    pub fn with_claims(mut self, claims: Map<String, Value>) -> Self {
        Arc::make_mut(&mut self.0).claims.extend(claims);
        self
    }

    /// The caller's unique name, such as a token's `sub`.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// The scopes that it was granted.
    pub fn scopes(&self) -> &[String] {
        &self.0.scopes
    }

    /// Whether it was granted `scope`.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.scopes.iter().any(|granted| granted == scope)
    }

    /// Whatever else is known of it. With OAuth, these are the token's claims.
    pub fn claims(&self) -> &Map<String, Value> {
        &self.0.claims
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Claims can hold secrets, and `Debug` ends up in logs.
        f.debug_struct("Identity")
            .field("subject", &self.0.subject)
            .field("scopes", &self.0.scopes)
            .finish_non_exhaustive()
    }
}
