//! Tools whose input schemas say more than their types do.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toolguide::mcp_tool;

fn contact() -> Value {
    let text = json!({ "type": "string" });
    let address = json!({ "street": text, "city": text });
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": { "address": { "$anchor": "addressDef", "type": "object", "properties": address } },
        "properties": {
            "name": text,
            "address": { "$ref": "#/$defs/address" },
            "contactMethod": { "type": "string", "enum": ["phone", "email"] },
            "phone": text,
            "email": text,
        },
        "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
        "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
        "then": { "required": ["phone"] },
        "else": { "required": ["email"] },
        "additionalProperties": false,
    })
}

/// Returns a person's details.
#[mcp_tool(read_only, input_schema = contact())]
fn json_schema_2020_12_tool(#[arg(flatten)] details: Map<String, Value>) -> String {
    Value::Object(details).to_string()
}

#[derive(Deserialize, JsonSchema)]
struct Routing {
    /// Sent in a header too, for proxies to route by.
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

/// Returns its argument.
#[mcp_tool(read_only)]
fn echo_region(#[arg(flatten)] routing: Routing) -> String {
    routing.region
}
