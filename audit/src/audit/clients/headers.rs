//! Where `x-mcp-header` may stand, and what it may name.

use std::collections::HashSet;

use serde_json::Value;
use ureq::http::HeaderName;

use super::{Rule, Sink, quoted};
use crate::subschemas::{Place, each_within};

const KEYWORD: &str = "x-mcp-header";

pub(super) fn check(root: &Value, sink: &mut Sink) {
    let mut taken = HashSet::new();
    each_within(root, &Place::Top("inputSchema"), &mut |schema, place| {
        let Some(header) = schema.get(KEYWORD) else {
            return;
        };
        let name = header
            .as_str()
            .and_then(|name| name.parse::<HeaderName>().ok());
        let kind = schema.get("type").and_then(Value::as_str);
        let problem = if !is_plain_property(place) {
            "is not on a property that `properties` alone leads to"
        } else if name.is_none() {
            "is not a header's name"
        } else if !matches!(kind, Some("string" | "integer" | "boolean")) {
            "is on a property that is not a string, an integer or a boolean"
        } else if !taken.insert(name) {
            "is on another property too"
        } else {
            return;
        };
        let rule = Rule::HeaderParam;
        sink.add(
            rule,
            rule.clients(),
            place,
            format!("{} {problem}", quoted(header)),
        );
    });
}

fn is_plain_property(place: &Place) -> bool {
    match place {
        Place::Member(Place::Member(Place::Top(_), "properties"), _) => true,
        Place::Member(Place::Member(outer, "properties"), _) => is_plain_property(outer),
        _ => false,
    }
}
