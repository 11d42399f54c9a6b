//! Measures a manifest for the budget file, which [`Pinned`] reads, checks and updates.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
pub use toolguide_rules::budget::{Difference, Error, Pinned, Sizes};
use toolguide_rules::budget::{ParamSizes, ToolSizes};

use crate::manifest::{AsSent, NotOneServer};
use crate::{Manifest, Tool};

/// The sizes that `manifest` serves. Of an on-demand server, the catalog is pinned and the total
/// is its short list.
pub fn sizes(manifest: &Manifest) -> Result<Sizes<'_>, NotOneServer> {
    manifest.require_one_server()?;
    Ok(Sizes {
        total: compact_bytes(&BTreeMap::from([("tools", AsSent(manifest.listed()))])),
        instructions: manifest.instructions.as_deref().unwrap_or_default(),
        tools: manifest.tools.iter().map(tool_sizes).collect(),
    })
}

/// The length of `value` as compact JSON, which is never held in memory.
fn compact_bytes(value: &impl Serialize) -> usize {
    struct Counter(usize);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("JSON values always serialize");
    counter.0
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
        schema_bytes: schemas.map(compact_bytes).sum(),
        location: None,
    }
}
