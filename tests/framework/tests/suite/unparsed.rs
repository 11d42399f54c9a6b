//! A `Json` result that stays text reaches a client just as one that a hook has seen as a tree.

use fastrand::Rng;
use serde_json::json;

use crate::process::*;
use crate::sample::near;
use crate::ways::*;

#[test]
fn its_text_is_its_structured_content_on_every_way() {
    on(EVERY_WAY, &["claims"], |server| {
        let rows =
            json!([{ "grade": "\"", "id": 1, "by_name": { "\n🦀": [true, { "unparsed": 1 }] } }]);
        let answer = server.ask(call(1, "claim_rows", json!({ "rows": rows })));
        let expected = json!({ "result": rows });
        assert_eq!(answer["result"]["structuredContent"], expected);
        assert_eq!(answer["result"]["content"][0]["text"], expected.to_string());
    });
}

#[test]
fn it_is_judged_as_its_tree_is() {
    let mut as_text = Served::start(Way::Stdio, &["claims"]);
    let mut as_tree = Served::start(Way::Stdio, &["claims", "panicking_hook"]);
    let list = as_text.ask(request(0, "tools/list", json!({})));
    let mut tools = list["result"]["tools"].as_array().unwrap().iter();
    let tool = tools.find(|tool| tool["name"] == "claim_rows").unwrap();
    let row = &tool["outputSchema"]["properties"]["result"]["items"];

    let (mut rng, mut valid) = (Rng::with_seed(17), 0);
    for id in 1..=1_000 {
        let rows = json!([near(&mut rng, row, row, 0)]);
        let call = call(id, "claim_rows", json!({ "rows": rows }));
        let answer = as_text.ask(call.clone());
        assert_eq!(answer, as_tree.ask(call), "{rows}");
        valid += usize::from(answer["result"]["isError"] != true);
    }
    assert!((50..950).contains(&valid), "{valid} were valid");
}
