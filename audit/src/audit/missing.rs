//! The tools and parameters that have no description.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::{Tool, params};

/// A tool or a parameter with no description, or a blank one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// The tool's name.
    pub tool: String,
    /// Its server, in a map of servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The parameter's path, such as `filter.tags[].name`; `None` for the tool itself.
    pub param: Option<String>,
}

pub(super) fn in_tool(tool: &Tool) -> impl Iterator<Item = Missing> {
    let itself = tool
        .head()
        .is_none_or(|head| head.trim().is_empty())
        .then_some(None);
    let params = tool.input_schema().map(undescribed).unwrap_or_default();
    let params = params.into_iter().map(Some);
    itself.into_iter().chain(params).map(|param| Missing {
        tool: tool.short_name(),
        server: tool.server.clone(),
        param,
    })
}

/// The paths that no declaration describes. A tag needs no words: it has only one value.
fn undescribed(root: &Value) -> Vec<String> {
    let params = params::all(root);
    let (described, bare): (Vec<_>, Vec<_>) =
        params.iter().partition(|param| param.is_described(root));
    let mut settled: HashSet<_> = described.iter().map(|param| &param.path).collect();
    bare.iter()
        .filter(|param| param.tag(root).is_none() && settled.insert(&param.path))
        .map(|param| param.path.clone())
        .collect()
}
