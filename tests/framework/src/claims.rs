//! Tools that return whatever they are sent, under the schema of another type.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toolguide::{Json, mcp_tool};

#[derive(Serialize, JsonSchema)]
struct Row {
    id: u8,
    #[schemars(length(max = 1))]
    grade: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 2))]
    scores: Vec<Option<f64>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    by_name: BTreeMap<String, (bool, Value)>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    set: BTreeSet<u8>,
}

#[derive(Serialize, JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
enum Kind {
    A,
    B,
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Claimed(#[schemars(with = "Vec<Row>")] Value);

/// Returns its argument as rows.
#[mcp_tool(read_only, tags = ["claims"])]
async fn claim_rows(rows: Value) -> Json<Claimed> {
    Json(Claimed(rows))
}
