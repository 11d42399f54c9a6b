//! The types that clients require of the members of a tool, and of the result around the tools.

use serde_json::Value;

use super::{ALL, Clients, PYTHON, Rule, Sink, TYPESCRIPT, TYPESCRIPT_1, TYPESCRIPT_2, quoted};
use crate::Tool;
use crate::manifest::Flaw;
use crate::subschemas::Place;
use Shape::{Boolean, List, Object, OneOf, Properties, Text};

enum Shape {
    Text,
    Boolean,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// An object, and the shapes of those members that clients know.
    Object(Members),
    /// An object of schemas.
    Properties,
}

type Members = &'static [(&'static str, Shape)];

const TOOL: Members = &[
    ("title", Text),
    ("description", Text),
    ("inputSchema", Object(SCHEMA)),
    ("outputSchema", Object(SCHEMA)),
    ("annotations", Object(ANNOTATIONS)),
    ("icons", List(&Object(ICON))),
    (
        "execution",
        Object(&[("taskSupport", OneOf(&["forbidden", "optional", "required"]))]),
    ),
    ("_meta", Object(&[])),
];
const SCHEMA: Members = &[
    ("$schema", Text),
    ("properties", Properties),
    ("required", List(&Text)),
];
const ANNOTATIONS: Members = &[
    ("title", Text),
    ("readOnlyHint", Boolean),
    ("destructiveHint", Boolean),
    ("idempotentHint", Boolean),
    ("openWorldHint", Boolean),
];
const ICON: Members = &[
    (ICON_SOURCE, Text),
    ("mimeType", Text),
    ("sizes", List(&Text)),
    ("theme", OneOf(&["light", "dark"])),
];
/// The one member of these tables that may not be left out.
const ICON_SOURCE: &str = "src";

/// What Python reads as a boolean, in any letter case.
const LAX_BOOLEANS: [&str; 12] = [
    "0", "1", "f", "t", "n", "y", "no", "yes", "off", "on", "false", "true",
];

pub(super) fn check_result(flaws: &[Flaw], sink: &mut Sink) {
    for Flaw { member, found } in flaws {
        let wanted = match member.as_str() {
            "nextCursor" => "a string, or left out",
            "_meta" => "an object, or left out",
            "resultType" => r#""complete""#,
            "ttlMs" => "a whole number from 0",
            "cacheScope" => r#""public" or "private""#,
            _ => "under this key, not under a chat API's",
        };
        let clients = match (member.as_str(), found.as_str()) {
            ("nextCursor" | "_meta", "null") => TYPESCRIPT,
            ("ttlMs", "negative") => &[TYPESCRIPT_2],
            ("resultType" | "ttlMs" | "cacheScope", _) => &[TYPESCRIPT_2, PYTHON],
            _ => ALL,
        };
        sink.add(
            Rule::InvalidMember,
            clients,
            &Place::Top(member),
            format!("it is {found}; it must be {wanted}"),
        );
    }
}

pub(super) fn check_tool(tool: &Tool, sink: &mut Sink) {
    for (key, value) in tool.sent_members() {
        let has_own_rule = match key {
            "inputSchema" => !value.is_object(),
            "outputSchema" => !value.is_object() && !value.is_null(),
            _ => false,
        };
        if let Some((_, shape)) = TOOL
            .iter()
            .find(|(known, _)| *known == key && !has_own_rule)
        {
            check(shape, value, &Place::Top(key), sink);
        }
    }
}

fn check(shape: &Shape, value: &Value, place: &Place, sink: &mut Sink) {
    match (shape, value) {
        (Text, Value::String(_)) | (Boolean, Value::Bool(_)) => {}
        (OneOf(allowed), Value::String(text)) if allowed.contains(&text.as_str()) => {}
        (List(shape), Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                check(shape, item, &Place::Item(place, index), sink);
            }
        }
        (Object(known), Value::Object(members)) => {
            for (key, shape) in *known {
                let place = &Place::Member(place, key);
                match members.get(*key) {
                    Some(member) => check(shape, member, place, sink),
                    None if *key == ICON_SOURCE => {
                        sink.add(Rule::InvalidMember, ALL, place, "it is missing".into())
                    }
                    None => {}
                }
            }
        }
        (Properties, Value::Object(properties)) => {
            for (name, schema) in properties {
                let clients: Clients = match schema {
                    // A boolean has a rule of its own.
                    Value::Object(_) | Value::Bool(_) => continue,
                    Value::Array(_) => &[PYTHON],
                    _ if is_lax_boolean(schema) => &[TYPESCRIPT_1],
                    _ => &[TYPESCRIPT_1, PYTHON],
                };
                let message = format!("it is {}; it must be a schema", quoted(schema));
                sink.add(
                    Rule::InvalidMember,
                    clients,
                    &Place::Member(place, name),
                    message,
                );
            }
        }
        _ => {
            let message = format!("it is {}; it must be {}", quoted(value), shape.in_words());
            sink.add(
                Rule::InvalidMember,
                rejecting(shape, value, place),
                place,
                message,
            );
        }
    }
}

/// The clients that reject `value`, which does not have the `shape` that `place` needs.
fn rejecting(shape: &Shape, value: &Value, place: &Place) -> Clients {
    let is_optional = !matches!(place, Place::Item(..) | Place::Member(_, ICON_SOURCE));
    let python_accepts =
        (value.is_null() && is_optional) || (matches!(shape, Boolean) && is_lax_boolean(value));
    match (matches!(place, Place::Member(_, "$schema")), python_accepts) {
        (true, true) => &[TYPESCRIPT_2],
        (true, false) => &[TYPESCRIPT_2, PYTHON],
        (false, true) => TYPESCRIPT,
        (false, false) => ALL,
    }
}

fn is_lax_boolean(value: &Value) -> bool {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_lowercase);
    LAX_BOOLEANS.contains(&text.as_str())
}

impl Shape {
    fn in_words(&self) -> String {
        match self {
            Text => "a string".into(),
            Boolean => "a boolean".into(),
            OneOf(allowed) => format!("one of {}", allowed.join(", ")),
            List(_) => "an array".into(),
            Object(_) | Properties => "an object".into(),
        }
    }
}
