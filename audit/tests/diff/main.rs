//! The diff, through the library.

mod entries;
mod generated;
mod keywords;
mod limits;
mod results;
mod sentences;
mod tools;
mod unions;

use serde_json::{Value, json};
use toolguide_audit::Manifest;
use toolguide_audit::diff::Diff;

fn manifest(value: Value) -> Manifest {
    Manifest::from_value(value).unwrap()
}

fn diff(old: Value, new: Value) -> Diff {
    Diff::between(&manifest(old), &manifest(new))
}

/// The diff of one tool with these input schemas.
fn diff_schemas(old: &Value, new: &Value) -> Diff {
    let [old, new] = [old, new].map(|schema| json!([{"name": "t", "inputSchema": schema}]));
    diff(old, new)
}

/// The diff of one tool with these output schemas.
fn diff_results(old: &Value, new: &Value) -> Diff {
    let [old, new] = [old, new].map(|schema| json!([{"name": "t", "outputSchema": schema}]));
    diff(old, new)
}

/// Each change as `kind field`.
fn lines(diff: &Diff) -> Vec<String> {
    let lines = diff
        .changes
        .iter()
        .map(|c| format!("{} {}", c.kind, c.field));
    lines.map(|line| line.trim_end().into()).collect()
}
