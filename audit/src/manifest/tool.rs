//! One tool's definition, in the canonical form that every measurement uses.

use serde_json::{Map, Value};

/// The keys that lead the canonical form. The others follow, sorted.
const LEADING_KEYS: [&str; 6] = [
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
    "annotations",
];

/// Where MCP, Anthropic and OpenAI keep the input schema.
pub(super) const INPUT_SCHEMA_KEYS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];

/// One tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// The server's name, when the manifest is a map of servers.
    pub server: Option<String>,
    /// What `get_tool_guide` serves for this tool.
    pub guide: Option<String>,
    /// The names of the topics that come with the guide.
    pub topics: Vec<String>,
    definition: Map<String, Value>,
    sent_keys: Vec<String>,
}

impl Tool {
    /// Reads an MCP, OpenAI or Anthropic definition. `key` names one that has no name of its own.
    pub(super) fn new(value: Value, key: Option<&str>) -> Result<Self, &'static str> {
        let Value::Object(mut members) = value else {
            return Err("is not an object, so it cannot be a tool definition");
        };

        if !members.contains_key("name")
            && let Some(Value::Object(function)) = members.get_mut("function")
        {
            let mut function = std::mem::take(function);
            members.shift_remove("function");
            function.append(&mut members);
            members = function;
        }
        if members.get("type").is_some_and(|kind| kind == "function") {
            members.shift_remove("type");
        }
        match (members.get("name"), key) {
            (Some(Value::String(_)), _) => {}
            (None | Some(Value::Null), Some(key)) => {
                members.shift_insert(0, "name".into(), key.into());
            }
            (None | Some(Value::Null), None) => return Err("has no `name`; every tool needs one"),
            (Some(_), _) => return Err("has a `name` that is not a string"),
        }
        let schema_key = INPUT_SCHEMA_KEYS
            .into_iter()
            .find(|&key| members.get(key).is_some_and(|schema| !schema.is_null()));
        if let Some(alias) = schema_key.filter(|&key| key != "inputSchema") {
            members.shift_remove("inputSchema");
            let rename = |key| {
                if key == alias {
                    "inputSchema".into()
                } else {
                    key
                }
            };
            members = members
                .into_iter()
                .map(|(key, value)| (rename(key), value))
                .collect();
        }

        let sent_keys = members.keys().cloned().collect();
        let mut members: Vec<_> = members.into_iter().filter(|(_, v)| !v.is_null()).collect();
        let rank = |key: &str| {
            LEADING_KEYS
                .iter()
                .take_while(|&&leading| leading != key)
                .count()
        };
        members.sort_by(|(a, _), (b, _)| (rank(a), a).cmp(&(rank(b), b)));
        Ok(Self {
            server: None,
            guide: None,
            topics: Vec::new(),
            definition: members.into_iter().collect(),
            sent_keys,
        })
    }

    /// The name.
    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    /// The name as reports show it: `server/name` in a map of servers.
    pub fn label(&self) -> String {
        match &self.server {
            Some(server) => format!("{server}/{}", self.name()),
            None => self.name().to_owned(),
        }
    }

    /// The name, cut short if it is absurd: a report may repeat it many thousand times.
    pub(crate) fn short_name(&self) -> String {
        crate::escape::shorten(self.name(), 256).into_owned()
    }

    /// The description as served, guide pointer included.
    pub fn description(&self) -> Option<&str> {
        self.text("description")
    }

    /// The description without the pointer to its guide.
    pub fn head(&self) -> Option<&str> {
        let served = self.description()?;
        Some(
            served
                .strip_suffix(toolguide_rules::POINTER)
                .unwrap_or(served),
        )
    }

    /// The input schema, under whichever known key it came.
    pub fn input_schema(&self) -> Option<&Value> {
        self.definition.get("inputSchema")
    }

    /// The output schema.
    pub fn output_schema(&self) -> Option<&Value> {
        self.definition.get("outputSchema")
    }

    /// The unknown key that seems to hold the parameters, which are then unread, not absent.
    pub fn unread_schema_key(&self) -> Option<&str> {
        self.unknown_schema_keys()
            .next()
            .filter(|_| self.input_schema().is_none())
    }

    /// The unknown keys that hold what looks like a schema.
    pub(crate) fn unknown_schema_keys(&self) -> impl Iterator<Item = &str> {
        let unread = |key: &str, value: &Value| {
            let named_like_one = || {
                let key = key.to_ascii_lowercase();
                ["schema", "param", "arg", "input"]
                    .iter()
                    .any(|word| key.contains(word))
            };
            let could_be_one = value.is_object() || value.is_array() || value.is_string();
            is_schema(value) || (self.input_schema().is_none() && could_be_one && named_like_one())
        };
        self.definition
            .iter()
            .filter(|(key, _)| !LEADING_KEYS.contains(&key.as_str()) && *key != "_meta")
            .filter(move |(key, value)| unread(key, value))
            .map(|(key, _)| key.as_str())
    }

    /// The whole definition in canonical key order, without null members.
    pub fn definition(&self) -> &Map<String, Value> {
        &self.definition
    }

    /// The definition as compact JSON: the text that sizes are measured on.
    pub fn canonical_json(&self) -> String {
        serde_json::to_string(&self.definition).expect("JSON values always serialize")
    }

    /// The definition with its keys in the order received, null members included.
    pub fn as_sent(&self) -> Value {
        let members = self.sent_members();
        Value::from_iter(members.map(|(key, value)| (key, value.clone())))
    }

    /// The members of [`as_sent`](Self::as_sent), without copying them.
    pub(crate) fn sent_members(&self) -> impl Iterator<Item = (&str, &Value)> {
        let value = |key| self.definition.get(key).unwrap_or(&Value::Null);
        self.sent_keys
            .iter()
            .map(move |key| (key.as_str(), value(key)))
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.definition.get(key)?.as_str()
    }
}

/// Whether `value` looks like the JSON Schema of an object.
pub(super) fn is_schema(value: &Value) -> bool {
    value["type"] == "object" || value["properties"].is_object()
}

/// Whether `value` has a schema where a tool keeps one.
pub(super) fn has_input_schema(value: &Value) -> bool {
    INPUT_SCHEMA_KEYS.iter().any(|key| value[key].is_object())
}

/// Whether `value` is a tool's definition, rather than something that holds tools.
pub(super) fn is_definition(value: &Value) -> bool {
    let described = |value: &Value| value["name"].is_string() || value["description"].is_string();
    // In a map of tools, `parameters` and `function` may be the names of tools.
    let schema = INPUT_SCHEMA_KEYS.iter().any(|key| {
        let member = &value[key];
        is_schema(member) || (member.is_object() && !described(member) && !has_input_schema(member))
    });
    let unknown_schema = value
        .as_object()
        .is_some_and(|all| all.values().any(|member| member["type"] == "object"));
    let wrapped = value["type"] == "function" && value["function"].is_object();
    !value["tools"].is_array() && (described(value) || schema || unknown_schema || wrapped)
}
