//! Measures a manifest for the budget file, which [`Pinned`] reads, checks and updates.

use serde_json::Value;
pub use toolguide_rules::budget::{Difference, Error, Pinned, Sizes};
use toolguide_rules::budget::{ParamSizes, ToolSizes};

use crate::manifest::NotOneServer;
use crate::{Manifest, Tool};

/// The sizes that `manifest` serves.
pub fn sizes(manifest: &Manifest) -> Result<Sizes<'_>, NotOneServer> {
    manifest.require_one_server()?;
    let list =
        serde_json::json!({"tools": Value::from_iter(manifest.tools.iter().map(Tool::as_sent))});
    Ok(Sizes {
        total: list.to_string().len(),
        instructions: manifest.instructions.as_deref().unwrap_or_default(),
        tools: manifest.tools.iter().map(tool_sizes).collect(),
    })
}

fn tool_sizes(tool: &Tool) -> ToolSizes<'_> {
    let properties = tool
        .input_schema()
        .and_then(|schema| schema["properties"].as_object());
    let params = properties
        .into_iter()
        .flatten()
        .map(|(name, schema)| ParamSizes {
            name,
            description: schema["description"].as_str(),
            members: schema.as_object().map_or(0, |members| members.len()),
        });
    let unknown = tool
        .unknown_schema_keys()
        .map(|key| &tool.definition()[key]);
    let schemas = tool
        .input_schema()
        .into_iter()
        .chain(tool.output_schema())
        .chain(unknown);
    ToolSizes {
        name: tool.name(),
        description: tool.description().unwrap_or_default(),
        params: params.collect(),
        schema_bytes: schemas.map(|schema| schema.to_string().len()).sum(),
        location: None,
    }
}
