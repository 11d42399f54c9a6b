//! Tools that send the client a request in mid-call, as revisions before 2026-07-28 do.

use rmcp::ServiceError;
use serde_json::{Value, json};
use toolguide::{Context, mcp_tool};

use crate::wire;

type Answer = Result<String, ServiceError>;

/// The parameters of an elicitation in which every field is required.
pub fn form(message: &str, fields: Value) -> Value {
    let required: Vec<_> = fields
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
        .collect();
    let schema = json!({ "type": "object", "properties": fields, "required": required });
    json!({ "message": message, "requestedSchema": schema })
}

/// The parameters of a sampling request.
pub fn prompt(text: &str) -> Value {
    let message = json!({ "role": "user", "content": { "type": "text", "text": text } });
    json!({ "messages": [message], "maxTokens": 100 })
}

async fn elicit(context: Context, message: &str, fields: Value) -> Answer {
    let answer = context
        .peer()
        .create_elicitation(wire!(form(message, fields)))
        .await?;
    Ok(format!("User response: {}", json!(answer)))
}

/// Asks the client's model.
#[mcp_tool(read_only)]
async fn test_sampling(
    /// What to ask.
    prompt: &str,
    context: Context,
) -> Answer {
    let answer = context
        .peer()
        .create_message(wire!(self::prompt(prompt)))
        .await?;
    Ok(format!("LLM response: {}", json!(answer.message.content)))
}

/// Asks the user for a name and an address.
#[mcp_tool(read_only)]
async fn test_elicitation(
    /// What to show the user.
    message: &str,
    context: Context,
) -> Answer {
    let fields = json!({ "username": { "type": "string" }, "email": { "type": "string" } });
    elicit(context, message, fields).await
}

/// Shows a form with a default of every type.
#[mcp_tool(read_only)]
async fn test_elicitation_sep1034_defaults(context: Context) -> Answer {
    let fields = json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    });
    elicit(context, "Check these.", fields).await
}

/// Shows a form with every kind of choice.
#[mcp_tool(read_only)]
async fn test_elicitation_sep1330_enums(context: Context) -> Answer {
    let untitled = json!({ "type": "string", "enum": ["option1", "option2", "option3"] });
    let titled =
        [1, 2, 3].map(|n| json!({ "const": format!("value{n}"), "title": format!("Value {n}") }));
    let fields = json!({
        "untitledSingle": untitled,
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"] },
        "untitledMulti": { "type": "array", "items": untitled },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    });
    elicit(context, "Choose.", fields).await
}
