//! An on-demand server as a process, in every way of serving.

use serde_json::{Value, json};

use crate::process::*;
use crate::ways::{EVERY_WAY, on};
use crate::wire::{Url, modern_headers};

#[test]
fn a_tool_is_found_and_reaches_its_client_through_a_runner() {
    on(EVERY_WAY, &["on_demand"], |server| {
        server.send(call(1, "find_tools", json!({ "query": "steps" })));
        let found: Value = serde_json::from_str(text(&server.receive())).unwrap();
        let runner = &found["tools"][0]["call_with"];
        let (inner, meta) = (json!({ "name": "steps" }), json!({ "progressToken": "p" }));
        let params = json!({ "name": runner, "arguments": inner, "_meta": meta });
        server.send(request(2, "tools/call", params));
        for step in [1.0, 2.0, 3.0] {
            assert_eq!(server.receive()["params"]["progress"], step);
        }
        assert_eq!(server.receive()["id"], 2);
    });
}

#[test]
fn a_missing_scope_is_a_403_through_a_runner_too() {
    let server = Process::start(&["users", "authenticate", "on_demand", "http=127.0.0.1:0"]);
    let url = Url::of(&server);
    let request = stateless(call(
        1,
        "call_destructive_tool",
        json!({ "name": "scoped" }),
    ));
    for (scopes, status) in [("tasks:read", 403), ("tasks:read tasks:write", 200)] {
        let mut headers = modern_headers(&request);
        headers.extend([("x-user", "ada"), ("x-scopes", scopes)]);
        let response = url.request("POST", &headers, &request.to_string());
        assert_eq!(response.status, status);
    }
}
