//! What a server serves, in the form that a budget measures.

use rmcp::model;
use serde_json::Value;
use toolguide_rules::budget::{Sizes, ToolSizes, list_bytes};

use crate::catalog::Entry;

/// Every tool that any caller could be served, and the instructions.
pub struct Served {
    tools: Vec<ServedTool>,
    /// The bytes of `tools/list`, which on demand has only some of them.
    total: usize,
    instructions: String,
}

struct ServedTool {
    definition: Value,
    location: String,
}

impl Served {
    pub fn new<'a>(
        entries: impl IntoIterator<Item = &'a Entry>,
        list: &[model::Tool],
        instructions: String,
    ) -> Self {
        let tool = |entry: &Entry| ServedTool {
            definition: serde_json::json!(entry.info.definition),
            location: entry.location(),
        };
        Self {
            tools: entries.into_iter().map(tool).collect(),
            total: list_bytes(&list),
            instructions,
        }
    }

    pub(super) fn sizes(&self) -> Sizes<'_> {
        let tools = self.tools.iter().filter_map(|tool| {
            Some(ToolSizes {
                location: Some(&tool.location),
                ..ToolSizes::of(tool.definition.as_object()?)
            })
        });
        Sizes {
            total: self.total,
            instructions: &self.instructions,
            tools: tools.collect(),
        }
    }
}
