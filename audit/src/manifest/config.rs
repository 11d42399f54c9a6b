//! Recognises a client's configuration by its keys, before anything in it can be shown.

use std::collections::HashSet;

use regex_automata::meta::Regex;
use serde_json::Value;

use super::Error;
use super::tool::{INPUT_SCHEMA_KEYS, has_input_schema, is_definition, is_schema};

const LIST_KEYS: [&str; 3] = ["mcpServers", "mcp_servers", "context_servers"];
const ENTRY_KEYS: [&str; 6] = ["command", "env", "url", "headers", "serverUrl", "httpUrl"];

/// Members of a tool or a result whose keys are the server's to choose.
const FREE_FORM_KEYS: [&str; 4] = ["_meta", "annotations", "icons", "outputSchema"];

/// Fails if a list of servers, or a server's entry, is anywhere in `value` outside a tool.
pub(super) fn refuse(value: &Value) -> Result<(), Error> {
    let members = match value {
        Value::Array(items) => return items.iter().try_for_each(refuse),
        Value::Object(members) => members,
        _ => return Ok(()),
    };
    if let Some(key) = LIST_KEYS.into_iter().find(|&key| members.contains_key(key)) {
        return Err(Error::ClientConfig { key });
    }
    let is_entry = is_definition(value);
    let is_setting = |key, member| is_entry || !holds_tools(key, member);
    let entry_key = ENTRY_KEYS.into_iter().find(|&key| {
        members
            .get(key)
            .is_some_and(|member| is_setting(key, member))
    });
    // A tool may link to its documentation, but has no use for an environment.
    let is_tool = is_entry
        && (value["inputSchema"].is_object()
            || INPUT_SCHEMA_KEYS.iter().any(|key| is_schema(&value[key])));
    let secrets = ["env", "headers"]
        .into_iter()
        .find(|&key| members.contains_key(key));
    match if is_tool { secrets } else { entry_key } {
        Some(key) => Err(Error::ClientConfig { key }),
        // Parameters may have any name. A schema's own keys were judged above, like any object's.
        None if is_tool || value["type"] == "object" => Ok(()),
        None => members
            .iter()
            .try_for_each(|(key, member)| match (key.as_str(), member) {
                (key, _)
                    if FREE_FORM_KEYS.contains(&key) && (is_entry || value["tools"].is_array()) =>
                {
                    Ok(())
                }
                ("properties", Value::Object(params)) if params.values().all(Value::is_object) => {
                    params.values().try_for_each(refuse)
                }
                _ => refuse(member),
            }),
    }
}

/// Whether the member `key` is a tool or a server that happens to have that name.
fn holds_tools(key: &str, member: &Value) -> bool {
    let is_tool = |value: &Value| has_input_schema(value) || value["description"].is_string();
    is_tool(member)
        || member["name"] == key
        || member["tools"].is_array()
        || member["result"]["tools"].is_array()
        || is_tool(&member[0])
        || is_tool(&member["function"])
}

/// The same verdict for text that does not parse, from the keys that can be made out.
pub(super) fn refuse_text(text: &str) -> Result<(), Error> {
    let keys = keys_in(text);
    let has_key = |key: &str| keys.contains(key);
    // Of a transcript only the tools are kept, and those are judged once they are parsed.
    if has_key("jsonrpc") {
        return Ok(());
    }
    let entry_key = || {
        let has_tools = INPUT_SCHEMA_KEYS
            .into_iter()
            .chain(["properties"])
            .any(has_key);
        ENTRY_KEYS
            .into_iter()
            .find(|key| !has_tools && has_key(key))
    };
    match LIST_KEYS
        .into_iter()
        .find(|key| has_key(key))
        .or_else(entry_key)
    {
        Some(key) => Err(Error::ClientConfig { key }),
        None => Ok(()),
    }
}

/// The words that stand where JSON, JavaScript, YAML or TOML has a key. The same word in a
/// sentence or inside a string is not one.
fn keys_in(text: &str) -> HashSet<&str> {
    const STRING: usize = 3;
    let tokens = Regex::new_many(&[
        r#"["'“][A-Za-z_]{1,20}["'”][ \t]*[:=]"#,
        r"(?m)(?:^|[{,])[ \t]*(?:- )?[A-Za-z_]{1,20}[ \t]*[:=]",
        r"(?m)^[ \t]*\[*[a-z]{1,10}(?:_servers|Servers)[.\]]",
        r#""(?:[^"\\\n]|\\.)*""#,
    ]);
    let tokens = tokens.expect("the patterns are valid");
    let keys = tokens
        .find_iter(text)
        .filter(|token| token.pattern().as_usize() != STRING);
    keys.map(|key| text[key.range()].trim_matches(|c: char| !c.is_ascii_alphabetic()))
        .collect()
}
