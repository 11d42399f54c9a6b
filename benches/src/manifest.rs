//! The files that the `toolguide` command is timed on.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::project::folder;
use crate::prose::{self, Tool};

/// Writes `old.json`, `new.json` in which one tool in four has changed, and `traps.toml` with a
/// trap for one tool in ten. Returns their folder.
pub fn write(size: usize) -> Result<PathBuf> {
    let folder = folder(&format!("manifests/{size}"))?;
    let tools = prose::tools(size);
    let old: Vec<_> = tools.iter().map(definition).collect();
    let mut new = old.clone();
    for (turn, (definition, tool)) in new.iter_mut().zip(&tools).step_by(4).enumerate() {
        change(definition, tool, turn);
    }
    fs::write(folder.join("old.json"), json!({"tools": old}).to_string())?;
    fs::write(folder.join("new.json"), json!({"tools": new}).to_string())?;
    let traps: String = tools.iter().step_by(10).map(trap).collect();
    fs::write(folder.join("traps.toml"), traps)?;
    Ok(folder)
}

fn definition(tool: &Tool) -> Value {
    let [target, filter, limit, flag, detail] = &tool.docs;
    json!({
        "name": tool.name,
        "description": format!("{} {}", tool.head, tool.guide),
        "inputSchema": {
            "type": "object",
            "properties": {
                &tool.target: {"type": "string", "description": target},
                &tool.filter: {"type": "string", "description": filter},
                "limit": {"type": "integer", "minimum": 1, "default": 20, "description": limit},
                &tool.flag: {"type": "boolean", "description": flag},
                "detail": {"type": "string", "enum": ["brief", "normal", "full"], "description": detail},
                "sort": {"type": "array", "items": {
                    "type": "object",
                    "properties": {"field": {"type": "string"}, "descending": {"type": "boolean"}},
                    "required": ["field"],
                }},
            },
            "required": [tool.target],
        },
        "annotations": {"readOnlyHint": true},
    })
}

fn change(definition: &mut Value, tool: &Tool, turn: usize) {
    let properties = &mut definition["inputSchema"]["properties"];
    match turn % 7 {
        0 => properties["limit"]["maximum"] = json!(100),
        1 => properties["detail"]["enum"] = json!(["brief", "full"]),
        2 => properties["sort"]["items"]["properties"]["field"]["pattern"] = json!("^[a-z]+$"),
        3 => properties["cursor"] = json!({"type": "string"}),
        4 => definition["inputSchema"]["required"] = json!([tool.target, tool.filter]),
        5 => definition["description"] = json!(tool.head),
        _ => definition["name"] = json!(format!("{}_now", tool.name)),
    }
}

fn trap(tool: &Tool) -> String {
    format!(
        "[[trap]]\ntools = [{:?}]\nquestion = \"It returned nothing. Is all well?\"\n\
         choices = [\"Yes\", \"No\"]\nanswer = \"No\"\n\n",
        tool.name
    )
}
