//! Pages, guides, and the catalog of an on-demand server.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::{Mock, Request};
use crate::support::{Folder, column, pipe, run};

fn tool(name: &str) -> Value {
    json!({"name": name, "description": "Does.", "inputSchema": {"type": "object", "properties": {}}})
}

fn page(names: &str, next: Option<&str>) -> Value {
    let mut page = json!({"tools": Value::from_iter(names.split_whitespace().map(tool))});
    if let Some(next) = next {
        page["nextCursor"] = next.into();
    }
    page
}

#[test]
fn an_empty_cursor_is_followed_until_a_page_repeats() {
    // A null page is a refusal.
    let cases = [
        (vec![page("a", Some("")), page("b", None)], "a b"),
        (vec![page("", Some("")), page("a", None)], "a"),
        (
            vec![page("a", Some("")), page("b", Some("")), page("c", None)],
            "a b c",
        ),
        (vec![page("a b", Some("")), page("b a", Some(""))], "a b"),
        (
            vec![
                page("a", Some("2")),
                page("b", Some("")),
                page("a", Some("2")),
            ],
            "a b",
        ),
        (vec![page("a", Some("")), page("", Some(""))], "a"),
        (vec![page("a", Some("")), Value::Null], "a"),
        (vec![page("a", Some("2")), page("a", None)], "a a"),
    ];
    for (pages, expected) in cases {
        let mut pages = pages.into_iter();
        let mock = Mock::mcp(move |request| match pages.next().unwrap() {
            Value::Null => request.refuse(-32602),
            page => request.answer(page),
        });
        let manifest = run(&format!("list {}", mock.url)).exits(0).json();
        assert_eq!(column(&manifest["tools"], "name").join(" "), expected);
    }
}

#[test]
fn a_live_list_with_two_tools_members_is_refused() {
    let mock = Mock::mcp(|request| request.answer(r#"{"tools":[{"name":"a"}],"tools":[]}"#));
    run(&format!("list {}", mock.url))
        .exits(2)
        .says("`tools` has two different values");
}

/// A server with 120 tools, whose `get_tool_guide` answers with `guide`.
fn with_guides(mut guide: impl FnMut(&Value) -> Value + Send + 'static) -> Mock {
    Mock::mcp(move |request: &Request| {
        if request.method() == "tools/call" {
            let text = guide(&request.body["params"]["arguments"]).to_string();
            return request.answer(json!({"content": [{"type": "text", "text": text}]}));
        }
        let mut tools = Vec::from_iter((0..120).map(|n| tool(&format!("t{n}"))));
        tools.push(json!({"name": "get_tool_guide", "inputSchema": {"properties": {"tools": {}, "topics": {}}}}));
        request.answer(json!({"tools": tools}))
    })
}

#[test]
fn guides_are_read_many_at_once_and_those_deferred_are_asked_for_again() {
    let names = || (0..120).map(|n| format!("t{n}"));
    let mock = with_guides(move |arguments| match arguments["tools"].as_array() {
        None => json!({"tools_with_guides": Vec::from_iter(names())}),
        Some(asked) => {
            let fitting = asked
                .iter()
                .take(30)
                .map(|name| json!({"name": name, "guide": name}));
            json!({"tools": Value::from_iter(fitting)})
        }
    });
    let manifest = run(&format!("list {}", mock.url)).exits(0).json();
    assert_eq!(
        column(&manifest["guides"], "guide"),
        Vec::from_iter(names())
    );
    let calls = mock
        .requests()
        .into_iter()
        .filter(|request| request.method() == "tools/call");
    assert_eq!(calls.count(), 1 + 4);
}

#[test]
fn all_the_guides_share_one_timeout_and_one_size_limit() {
    let endless = |pause, bytes| {
        with_guides(move |arguments| match &arguments["topics"][0] {
            Value::Null => {
                let topics = (0..1_000).map(|n| json!({"name": n.to_string()}));
                json!({"tools_with_guides": [], "topics": Value::from_iter(topics)})
            }
            name => {
                thread::sleep(Duration::from_millis(pause));
                json!({"topics": [{"name": name, "guide": "x".repeat(bytes)}]})
            }
        })
    };
    run(&format!("list {} --timeout 1", endless(100, 1).url))
        .exits(2)
        .says("all its guides within 1s");
    run(&format!("list {} --timeout 600", endless(0, 4 << 20).url))
        .exits(2)
        .says("64 MiB");
}

fn on_demand(catalog: &'static str) -> Mock {
    Mock::mcp(move |request| {
        let params = &request.body["params"];
        let mut result = match (
            params["_meta"]["toolguide/catalog"] == true,
            params["cursor"].as_str(),
        ) {
            (false, _) => return request.answer(page("pinned find_tools call_read_tool", None)),
            (true, None) => page("pinned", Some("2")),
            (true, Some(_)) => page(catalog, None),
        };
        result["_meta"] = json!({"toolguide/catalog": true});
        request.answer(result)
    })
}

#[test]
fn every_command_sees_the_catalog_of_an_on_demand_server_live_or_saved() {
    let url = on_demand("hidden other").url;
    let listed = run(&format!("list {url}")).exits(0);
    let manifest = listed.json();
    assert_eq!(
        column(&manifest["tools"], "name"),
        ["pinned", "hidden", "other"]
    );
    let short = &manifest["onDemand"]["listed"];
    assert_eq!(
        column(short, "name"),
        ["pinned", "find_tools", "call_read_tool"]
    );
    assert_eq!(pipe(&listed.stdout, "list -").stdout, listed.stdout);

    let folder = Folder::new().with("saved", &listed.stdout);
    let total = json!({"tools": short}).to_string().len();
    for source in [&url, "saved"] {
        let report = folder.run(&format!("audit {source} --format json")).json();
        assert_eq!(report["summary"]["tools"], 3);
        folder
            .run(&format!("docs {source}"))
            .exits(0)
            .says("hidden");
        folder
            .run(&format!("diff {source} {}", on_demand("other").url))
            .exits(1)
            .says("hidden");
        folder
            .run(&format!("budget b {source} --update"))
            .exits(0)
            .says(&format!("3 tools, {total} bytes"));
        assert!(
            folder.read("b").contains("tool hidden 5") && !folder.read("b").contains("find_tools")
        );
    }
}

#[test]
fn another_makers_find_tools_is_an_ordinary_tool() {
    let mock = Mock::mcp(|request| request.answer(page("find_tools", None)));
    assert_eq!(
        run(&format!("list {}", mock.url)).exits(0).json(),
        page("find_tools", None)
    );
}
