//! Puts our attributes on the tools that convert, and on their blocks.

use super::keys;
use super::plan::Plan;
use super::server::Block;
use crate::migrate::imports;
use crate::migrate::source::Source;
use crate::migrate::syntax::attribute;

/// Rewrites the tools that convert, and lists the others.
pub fn rewrite(plans: &[Plan]) {
    let mut blocks: Vec<Block> = Vec::new();
    let mut prefix = "";
    for (plan, tool) in plans
        .iter()
        .flat_map(|plan| plan.tools.iter().map(move |it| (plan, it)))
    {
        let Block { source, item } = tool.block;
        if let Some(reason) = &tool.reason {
            source.stays(tool.attr, &keys::name(tool.method, tool.attr), reason);
            continue;
        }
        if !blocks.contains(&tool.block) {
            let is_first = !blocks.iter().any(|block| block.source.path == source.path);
            prefix = import_attributes(source, is_first);
            if attribute(&item.attrs, "mcp_tools").is_none() {
                let at = tool
                    .block
                    .router()
                    .map_or(0, |attr| source.range(attr).start);
                source.insert(at, format!("#[{prefix}mcp_tools]{}", source.gap(at)));
            }
            blocks.push(tool.block);
        }
        tool.rewrite(&plan.selector, prefix);
    }
}

/// Imports our attributes where rmcp's are imported, and gives what must go before their names.
fn import_attributes(source: &Source, is_first: bool) -> &'static str {
    let theirs: Vec<_> = source
        .names
        .imports
        .iter()
        .filter(|it| it.local == "tool")
        .collect();
    let has = |name| source.names.import(name).is_some();
    match (&theirs[..], has("mcp_tool"), has("mcp_tools")) {
        (_, true, true) => {}
        ([beside], false, false) if is_first => {
            imports::edit(
                source,
                &[],
                &[(beside, "toolguide::{mcp_tool, mcp_tools}".into())],
            );
        }
        ([_], false, false) => {}
        _ => return "toolguide::",
    }
    ""
}
