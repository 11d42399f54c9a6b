//! `guide_first`: the key that only a tool's guide states, and that a call must bring.

use std::sync::Arc;

use rmcp::model;
use serde_json::{Value, json};

use crate::Topic;

/// The argument that holds the key.
pub const GUIDE_KEY: &str = "guide_key";

/// A short digest of a guide, so that a key which was read before the guide changed is refused.
///
/// It is FNV-1a, which every replica and every version of Rust work out alike.
pub fn digest(name: &str, guide: &str, topics: &[Topic]) -> String {
    let texts = [name, guide].into_iter();
    let texts = texts.chain(topics.iter().map(|topic| topic.guide));
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = texts.flat_map(str::bytes).fold(0x811c_9dc5, mix);
    // The letter keeps a model from sending it as a number.
    format!("k{:06x}", hash >> 8)
}

/// The line of the guide that states the key.
pub fn statement(key: &str) -> String {
    format!("To call it, pass `{GUIDE_KEY}`: \"{key}\".")
}

/// Adds the argument to a tool's schema. It is optional there, so that a client which checks
/// arguments still lets a first call through, to be answered with the guide.
pub fn add_to_schema(tool: &mut model::Tool) -> Result<(), String> {
    let schema = Arc::make_mut(&mut tool.input_schema);
    let property =
        json!({ "type": "string", "description": "Needed. This tool's guide states it." });
    let properties = schema.entry("properties").or_insert_with(|| json!({}));
    match properties {
        Value::Object(properties) if !properties.contains_key(GUIDE_KEY) => {
            properties.insert(GUIDE_KEY.into(), property);
            Ok(())
        }
        _ => Err(format!(
            "`guide_first` adds an argument named `{GUIDE_KEY}`; rename the parameter"
        )),
    }
}
