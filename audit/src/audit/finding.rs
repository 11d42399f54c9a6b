//! A finding, and the list that the checks add to.

use serde::Serialize;
use serde_json::Value;

use super::{Rule, clients, names, prose, schemas};
use crate::escape::shorten;
use crate::{Manifest, Tool};

/// One place that breaks a rule.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: Rule,
    /// The tool's name; empty when the finding is about the whole server.
    pub tool: String,
    /// The server, in a map of servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The place in the definition, such as `inputSchema.properties.limit`.
    pub field: String,
    /// What is there.
    pub message: String,
    /// The clients affected.
    pub clients: &'static [&'static str],
    /// What to do.
    pub fix: &'static str,
    /// The tokens that the fix would save, for a repeated sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_saved: Option<usize>,
}

#[derive(Default)]
pub(super) struct Findings(Vec<Finding>);

impl Findings {
    pub fn add(
        &mut self,
        rule: Rule,
        tool: Option<&Tool>,
        field: &str,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.0.push(Finding {
            rule,
            tool: tool.map(Tool::short_name).unwrap_or_default(),
            server: tool.and_then(|tool| tool.server.clone()),
            field: field.to_owned(),
            message: message.into(),
            clients: rule.clients(),
            fix: rule.fix(),
            tokens_saved: None,
        });
        self.0.last_mut().expect("one was just added")
    }
}

pub(super) fn all(manifest: &Manifest) -> Vec<Finding> {
    let mut findings = Findings::default();
    clients::check(manifest, &mut findings);
    names::check(manifest, &mut findings);
    prose::check(manifest, &mut findings);
    manifest
        .tools
        .iter()
        .for_each(|tool| schemas::check(tool, &mut findings));
    findings.0.sort_by_key(|finding| finding.rule);
    findings.0
}

/// The start of `value`, for a message.
pub(super) fn quoted(value: &Value) -> String {
    shorten(&value.to_string(), 80).into_owned()
}
