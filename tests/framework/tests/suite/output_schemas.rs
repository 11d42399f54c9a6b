//! An output schema is never larger than rmcp's, and admits every result that is sent.

use std::collections::{BTreeMap, BTreeSet};

use jsonschema::Draft;
use rmcp::handler::server::common::schema_for_output;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolguide::{Json, Nullable, mcp_tool};

use crate::sample::validator;
use crate::zoo::{self, All};
use crate::{client, served};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, JsonSchema)] $item)* };
}

types! {
    /// Someone.
    struct User { name: String, email: Option<String>, #[serde(skip_serializing_if = "Option::is_none")] role: Option<Role> }
    enum Role { /** May write. */ Editor, /** May read. */ Viewer }
    /// A long doc on the whole type, which rmcp does not serve, and so one that may not fit.
    struct Terse { a: bool }
    struct Task {
        /// Who made it.
        author: User,
        #[serde(skip_serializing_if = "Option::is_none")] reviewer: Option<User>,
        watchers: Vec<User>,
        #[serde(skip_serializing_if = "Nullable::is_absent")] due: Nullable<String>,
    }
    struct Sparse { a: Option<bool>, b: Option<bool>, c: Option<bool>, d: Option<bool>, e: Option<Value> }
    struct Tree { kids: Vec<Tree> }
    #[serde(untagged)]
    enum Nest { Leaf(bool), List(Vec<Nest>), Map(BTreeMap<String, Nest>) }
    #[serde(tag = "kind")]
    enum Event { Counts(zoo::Labels), Again(zoo::Labels), Empty }
    struct Link {
        #[schemars(url)] url: String,
        #[schemars(regex(pattern = "(?i)^[a-f]+$"))] hex: String,
        #[schemars(regex(pattern = r"^\p{L}+$"))] word: String,
    }
}

macro_rules! results {
    ($($name:ident: $type:ty = $value:tt,)*) => {
        $(
            #[mcp_tool(description = "Returns a value.")]
            fn $name() -> Json<$type> {
                Json(serde_json::from_value(json!($value)).unwrap())
            }
        )*

        fn rmcps() -> Vec<(&'static str, Value)> {
            vec![$((stringify!($name), json!(schema_for_output::<$type>()))),*]
        }
    };
}

results! {
    task: Task = { "author": { "name": "a", "role": "Editor" }, "watchers": [{ "name": "b" }], "due": null },
    tasks: Vec<Task> = [],
    terse: Terse = { "a": true },
    sparse: Sparse = {},
    tree: Tree = { "kids": [{ "kids": [] }] },
    forest: Vec<Tree> = [{ "kids": [{ "kids": [] }] }],
    nest: Nest = [true, { "a": [] }],
    event: Event = { "kind": "Counts", "count": 1, "other": 2 },
    link: Link = { "url": "https://example.com/?ids[]=1", "hex": "aF", "word": "é" },
    words: Vec<String> = ["a"],
    flag: bool = true,
    anything: Value = 1,
    maybe: Option<User> = null,
    pair: (String, bool) = ["a", true],
    set: BTreeSet<String> = ["a"],
    by_id: BTreeMap<u8, Role> = { "1": "Viewer" },
    outcome: Result<bool, String> = { "Ok": true },
    all: All = { "search": { "from": 1, "to": 2 }, "step": { "Up": 1 }, "route": { "id": 1, "address": "a" } },
    nested: zoo::Flattened<zoo::Internal<zoo::Labels>> = { "id": 1, "kind": "Full", "of": { "a": 1 } },
    beside: zoo::Flattened<zoo::Adjacent<bool>> = { "id": 1, "t": "Empty" },
}

#[tokio::test]
async fn it_is_no_larger_than_rmcps_and_admits_the_result() {
    let client = client(here!());
    for (name, rmcps) in rmcps() {
        let schema = &served(&client, name).await["outputSchema"];
        assert_eq!(schema["type"], "object", "{schema}");
        assert!(
            schema.to_string().len() <= rmcps.to_string().len(),
            "{schema}\n{rmcps}"
        );
        let reply = client.call(name, json!({})).await.unwrap();
        assert!(!reply.is_error(), "{}", reply.text());
        let result = reply.0.structured_content.clone().unwrap();
        assert_eq!(result.to_string(), reply.text());
        for draft in [Draft::Draft7, Draft::Draft202012] {
            assert!(
                validator(schema, draft).is_valid(&result),
                "{result}\n{schema}"
            );
        }
    }
}

#[tokio::test]
async fn a_shared_type_is_written_once_and_a_skipped_none_is_no_null() {
    let client = client(here!());
    let user = json!({ "$ref": "#/$defs/User" });
    let role = |name, doc| json!({ "type": "string", "const": name, "description": doc });
    let expected = json!({
        "type": "object",
        "properties": {
            "author": { "$ref": "#/$defs/User", "description": "Who made it." },
            "reviewer": user,
            "watchers": { "type": "array", "items": user },
            "due": { "type": ["string", "null"] },
        },
        "required": ["author", "watchers"],
        "$defs": { "User": {
            "type": "object",
            "properties": {
                "name": { "type": "string" },
                "email": { "type": ["string", "null"] },
                "role": { "anyOf": [role("Editor", "May write."), role("Viewer", "May read.")] },
            },
            "required": ["name", "email"],
            "description": "Someone.",
        } },
    });
    assert_eq!(served(&client, "task").await["outputSchema"], expected);
    let task = client.call("task", json!({})).await.unwrap().json();
    assert_eq!(task.get("due"), Some(&Value::Null));
}
