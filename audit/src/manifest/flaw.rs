//! What is wrong with a `tools/list` result around its tools.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json;
use super::tool::has_input_schema;

/// A member of a `tools/list` result that the protocol does not allow, and that no [`Tool`](super::Tool)
/// shows. It is saved with the manifest, so that a later audit still finds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flaw {
    /// The member's key.
    pub member: String,
    /// What is there: `missing`, `null`, `a number` and so on.
    pub found: String,
}

type Allows = fn(&Value) -> bool;

const OPTIONAL: [(&str, Allows); 2] = [
    ("nextCursor", Value::is_string),
    ("_meta", Value::is_object),
];

/// What every list of 2026-07-28 must have.
const STATELESS: [(&str, Allows); 3] = [
    ("resultType", Value::is_string),
    ("ttlMs", |ttl| {
        ttl.as_f64()
            .is_some_and(|ms| ms >= 0.0 && ms.fract() == 0.0)
    }),
    ("cacheScope", |scope| {
        scope == "public" || scope == "private"
    }),
];

/// The flaw of a live list whose `tools` have a chat API's shape. Reading them hides it.
pub(crate) fn chat_shape(tools: &[Value]) -> Option<Flaw> {
    let has_it = |tool: &Value| {
        tool["inputSchema"].is_null() && (has_input_schema(tool) || tool["function"].is_object())
    };
    tools.iter().any(has_it).then(|| Flaw {
        member: "tools[].inputSchema".into(),
        found: "missing".into(),
    })
}

/// Adds the flaws of one `page` that are not yet in `flaws`.
pub(crate) fn note_flaws(page: &Value, is_stateless: bool, flaws: &mut Vec<Flaw>) {
    let present = OPTIONAL.iter().filter(|(key, _)| page.get(key).is_some());
    let required = STATELESS.iter().filter(|_| is_stateless);
    for &(member, allows) in present.chain(required) {
        if !allows(&page[member]) && flaws.iter().all(|flaw| flaw.member != member) {
            flaws.push(Flaw {
                member: member.into(),
                found: match page.get(member) {
                    None => "missing",
                    Some(value) if value.as_f64().is_some_and(|number| number < 0.0) => "negative",
                    Some(value) => json::kind(value),
                }
                .into(),
            });
        }
    }
}
