//! Measures a manifest for the budget file, which [`Pinned`] reads, checks and updates.

pub use toolguide_rules::budget::{Difference, Error, Pinned, Sizes};
use toolguide_rules::budget::{ToolSizes, json_bytes, list_bytes};

use crate::manifest::{AsSent, NotOneServer};
use crate::{Manifest, Tool};

/// The sizes that `manifest` serves. Of an on-demand server, the catalog is pinned and the total
/// is its short list.
pub fn sizes(manifest: &Manifest) -> Result<Sizes<'_>, NotOneServer> {
    manifest.require_one_server()?;
    Ok(Sizes {
        total: list_bytes(&AsSent(manifest.listed())),
        instructions: manifest.instructions.as_deref().unwrap_or_default(),
        tools: manifest.tools.iter().map(tool_sizes).collect(),
    })
}

fn tool_sizes(tool: &Tool) -> ToolSizes<'_> {
    let mut sizes = ToolSizes::of(tool.definition());
    // A schema under a key that we do not know costs a model as much as any other.
    for key in tool.unknown_schema_keys() {
        sizes.schema_bytes += json_bytes(&tool.definition()[key]);
    }
    sizes
}
