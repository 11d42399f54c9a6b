//! The rules on tools' names and number.

use std::collections::HashMap;

use toolguide_rules::{Mistake, chars, check_tool_name};

use super::Rule;
use super::finding::Findings;
use crate::Manifest;
use crate::render::number;

const CURSOR_NAME_LIMIT: usize = 60;
const ANTIGRAVITY_TOOLS: usize = 100;
const VS_CODE_TOOLS: usize = 128;

pub(super) fn check(manifest: &Manifest, findings: &mut Findings) {
    let (mut in_server, mut anywhere) = (HashMap::new(), HashMap::new());
    for tool in &manifest.tools {
        let name = tool.name();
        let mut add = |rule, message| {
            findings.add(rule, Some(tool), "name", message);
        };
        if let Some(message) = check_tool_name(name).err().and_then(what_is_wrong) {
            add(Rule::ToolName, message);
        }
        let length = chars(name) + tool.server.as_deref().map_or(0, chars);
        if length >= CURSOR_NAME_LIMIT {
            let counting = if tool.server.is_some() {
                "with"
            } else {
                "even without"
            };
            add(
                Rule::LongName,
                format!("{length} characters {counting} the server's name"),
            );
        }
        let first = *anywhere.entry(name).or_insert(tool);
        if let Some(earlier) = in_server.insert((&tool.server, name.to_lowercase()), tool) {
            add(
                Rule::DuplicateName,
                format!("an earlier tool is named `{}`", earlier.short_name()),
            );
        } else if first.server != tool.server {
            let server = first.server.as_deref().unwrap_or_default();
            add(
                Rule::SharedName,
                format!("the server `{server}` has a tool of this name"),
            );
        }
    }

    // Clients count the tools of all their servers together.
    let tools = manifest.tools.len();
    if tools > ANTIGRAVITY_TOOLS {
        let message = format!("there are {} tools", number(tools));
        let finding = findings.add(Rule::TooManyTools, None, "tools", message);
        if tools <= VS_CODE_TOOLS {
            finding.clients = &["Antigravity"];
        }
    }
}

/// The guide tool's name is reserved for authors, but is right on the wire.
pub(super) fn what_is_wrong(mistake: Mistake) -> Option<String> {
    match mistake {
        Mistake::ReservedName => None,
        Mistake::NameLength(length) => Some(format!("the name is {} characters", number(length))),
        _ => Some("the name has a character that is not allowed".into()),
    }
}
