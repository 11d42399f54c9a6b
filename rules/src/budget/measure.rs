//! Measures tool definitions as they go over the wire.

use std::io;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{ParamSizes, ToolSizes};

/// The bytes of compact `{"tools":[…]}` around this list of definitions.
pub fn list_bytes(tools: &impl Serialize) -> usize {
    r#"{"tools":}"#.len() + json_bytes(tools)
}

/// The bytes of `value` as compact JSON, which is never held in memory.
pub fn json_bytes(value: &impl Serialize) -> usize {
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
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

impl<'a> ToolSizes<'a> {
    /// Measures one item of `tools/list`.
    pub fn of(definition: &'a Map<String, Value>) -> Self {
        let text = |key| definition.get(key).and_then(Value::as_str);
        let [input, output] = ["inputSchema", "outputSchema"].map(|key| definition.get(key));
        let properties = input.and_then(|schema| schema["properties"].as_object());
        let params = properties.into_iter().flatten();
        let params = params.map(|(name, schema)| ParamSizes {
            name,
            description: schema["description"].as_str(),
            members: schema.as_object().map_or(0, Map::len),
        });
        Self {
            name: text("name").unwrap_or_default(),
            description: text("description").unwrap_or_default(),
            params: params.collect(),
            schema_bytes: input.into_iter().chain(output).map(json_bytes).sum(),
            location: None,
        }
    }
}
