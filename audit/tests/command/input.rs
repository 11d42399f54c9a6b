//! Saved manifests: their shapes, their encodings, and what is refused.

use serde_json::{Value, json};

use crate::support::{column, pipe, run};

fn schema() -> Value {
    json!({"type": "object", "properties": {"url": {"type": "string", "description": "Où"}}})
}

fn tool(name: &str) -> Value {
    json!({"name": name, "description": "Fetches.", "inputSchema": schema()})
}

fn response(id: u8, result: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string()
}

fn audit(input: impl AsRef<[u8]>) -> Value {
    pipe(input, "audit - --format json").exits(0).json()
}

#[test]
fn a_tool_measures_the_same_in_every_shape() {
    let canonical = tool("fetch").to_string();
    let list = json!({"tools": [tool("fetch")]});
    let openai = json!({"name": "fetch", "description": "Fetches.", "parameters": schema()});
    let message = response(2, list.clone());
    let shapes = [
        list.to_string(),
        message.clone(),
        canonical.clone(),
        format!("[{message}]"),
        format!("{:#}", json!([tool("fetch")])).replace('\n', "\r\n").replace('ù', "\\u00f9"),
        json!({"web": list}).to_string(),
        json!({"web": [tool("fetch")]}).to_string(),
        format!(r#"{{"web": {message}}}"#),
        json!({"web": {"fetch": tool("fetch")}}).to_string(),
        json!({"fetch": {"inputSchema": schema(), "title": null, "description": "Fetches."}}).to_string(),
        json!([{"type": "function", "function": openai}]).to_string(),
        json!([{"type": "function", "name": "fetch", "description": "Fetches.", "parameters": schema()}]).to_string(),
        json!([{"input_schema": schema(), "name": "fetch", "description": "Fetches."}]).to_string(),
        json!([{"function": {"type": "function", "name": "fetch", "description": "Fetches.", "parameters": schema()}}]).to_string(),
format!("\u{feff}{list}"),
format!("```json\n{list:#}\n```\n"),
        format!("HTTP/1.1 200 OK\r\n\r\nid: 0\r\ndata:\r\n\r\nevent: message\r\ndata: {message}\r\n\r\n"),
        format!("data: {}\n\n", message.replacen(',', ",\ndata: ", 2)),
        format!("{}\n{message}\n", response(1, json!({"capabilities": {"tools": {}}}))),
        format!("started with env: dev, command: serve\n<-- {message}\n"),
    ];
    let utf16 = format!("\u{feff}{list}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for shape in shapes.map(String::into_bytes).into_iter().chain([utf16]) {
        let (report, shown) = (audit(&shape), String::from_utf8_lossy(&shape));
        assert_eq!(column(&report["tools"], "name"), ["fetch"], "{shown}");
        assert_eq!(report["summary"]["bytes"], canonical.len(), "{shown}");
        assert_eq!(report["summary"]["chars"], canonical.len() - 1, "{shown}");
    }
}

#[test]
fn the_pages_of_a_transcript_are_joined_and_a_second_listing_replaces_the_first() {
    let first = response(1, json!({"tools": [tool("a")], "nextCursor": "2"}));
    let last = response(2, json!({"tools": [tool("b")]}));
    let report = audit(format!("{first}\n{last}\n{first}\n{last}"));
    assert_eq!(column(&report["tools"], "name"), ["a", "b"]);
    assert_eq!(report["summary"]["lower_bound"], false);
}

#[test]
fn one_page_makes_every_count_a_lower_bound() {
    let page = json!({"tools": [tool("a")], "nextCursor": "2"}).to_string();
    assert_eq!(audit(&page)["summary"]["lower_bound"], true);
    assert_eq!(
        audit(pipe(&page, "list -").stdout)["summary"]["lower_bound"],
        true
    );
    pipe(&page, "audit -")
        .says("At least 1 tool: at least")
        .says("at least 0 findings");
    pipe(&page, "docs -").exits(2).says("one page");
    pipe(&page, "budget b.txt - --update")
        .exits(2)
        .says("one page");

    let request =
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list", "params": {"cursor": "2"}});
    let last_page = format!("{request}\n{}", response(2, json!({"tools": []})));
    assert_eq!(audit(last_page)["summary"]["lower_bound"], true);
}

#[test]
fn list_keeps_each_tools_server() {
    let servers = json!({"a": [tool("x")], "tools": [tool("x")]}).to_string();
    let report = audit(pipe(servers, "list -").stdout);
    assert_eq!(column(&report["tools"], "server"), ["a", "tools"]);
}

#[test]
fn a_client_configuration_is_refused_and_no_value_is_shown() {
    let configurations = [
        r#"{"mcpServers": {"db": {"command": "SECRET", "env": {"KEY": "SECRET"}}}}"#,
        r#"{"mcpServers": {}, "tools": [{"name": "SECRET"}]}"#,
        r#"{"servers": {"db": {"type": "http", "url": "SECRET"}}}"#,
        r#"{"db": {"name": "SECRET", "description": "SECRET", "command": "SECRET"}}"#,
        r#"{"db": {"command": ["SECRET"], "tools": ["*"]}}"#,
        r#"{"db": {"command": {"path": "SECRET", "env": {}}}}"#,
        r#"{"db": {"headers": {"description": "SECRET"}, "name": "SECRET"}}"#,
        r#"{"db": {"name": "SECRET", "command": "SECRET", "parameters": {"a": 1}}}"#,
        r#"[{"name": "SECRET", "headers": {"Authorization": "SECRET"}}]"#,
        r#"{"url": "SECRET"}"#,
        r#"{"db": {"description": "SECRET", "command": "SECRET", "properties": {}}}"#,
        r#"{"icons": {"description": "SECRET", "command": "SECRET"}}"#,
        r#"{"mcpServers": {"db": {"env": {"KEY": SECRET"#,
        "// mine\n{\"db\": {\"command\": \"SECRET\",}}",
        "{'db': {'url': 'SECRET'}}",
        "[mcp_servers.db]\nargs = [\"SECRET\"]",
    ];
    for configuration in configurations {
        for command in ["list -", "audit -", "docs -"] {
            let run = pipe(configuration, command);
            assert!(
                run.stderr.contains("client configuration"),
                "{configuration}: {run:?}"
            );
            run.exits(2).never_says("SECRET");
        }
    }
}

#[test]
fn tools_and_parameters_may_have_the_names_of_configuration_keys() {
    let names = [
        "command",
        "env",
        "url",
        "headers",
        "tools",
        "parameters",
        "name",
        "result",
    ];
    let properties = Value::from_iter(
        names
            .into_iter()
            .chain(["mcpServers"])
            .map(|name| (name, json!({"type": "string"}))),
    );
    let definition = json!({"description": "Runs.", "inputSchema": {"type": "object", "properties": properties}});
    let map = Value::from_iter(names.map(|name| (name, definition.clone())));
    let list = Value::from_iter(names.map(tool));
    let log = format!(
        "{}\n{}",
        response(1, json!({})),
        response(
            2,
            json!({"tools": names.map(|name| json!({"name": name, "inputSchema": definition["inputSchema"]}))})
        )
    );
    for manifest in [
        map.to_string(),
        list.to_string(),
        json!({"command": map}).to_string(),
        json!({"env": list}).to_string(),
        log,
    ] {
        assert_eq!(
            column(&audit(&manifest)["tools"], "name"),
            names,
            "{manifest}"
        );
    }
}

#[test]
fn a_schema_under_an_unknown_key_is_reported_by_that_key() {
    let manifest = json!([{"name": "a", "description": "A.", "jsonSchema": schema()}]).to_string();
    let report = audit(&manifest);
    assert_eq!(column(&report["findings"], "rule"), ["unknown-schema-key"]);
    assert_eq!(column(&report["findings"], "field"), ["jsonSchema"]);
    let by_name = audit(json!({"a": {"jsonSchema": schema()}}).to_string());
    assert_eq!(column(&by_name["findings"], "field"), ["jsonSchema"]);
    pipe(&manifest, "audit -").says("The parameters of 1 tool are under an unknown key");
}

#[test]
fn unusable_input_gets_its_cause() {
    let cut_short = &response(1, json!({"tools": [tool("a")]}))[..60];
    let cases = [
        (" \n".into(), "is empty"),
        ("{}".into(), "the object is empty"),
        (
            r#"{"dependencies": {}}"#.into(),
            "`dependencies` holds neither",
        ),
        ("// mine\n{\"tools\": [\n]}".into(), "line 1, column 1"),
        ("42".into(), "a single value"),
        ("{\n\"tools\": [,]}".into(), "line 2, column 11"),
        (
            format!("{}\n{cut_short}", response(0, json!({}))),
            "cut short at line 2",
        ),
        (
            r#"{"name": "pkg", "version": "1.0"}"#.into(),
            "`name` holds neither",
        ),
        (
            r#"[{"description": "x"}]"#.into(),
            "entry 1 of the list has no `name`",
        ),
        (r#"{"tools": ["a"]}"#.into(), "is not an object"),
        (
            r#"{"tools": [], "guides": 1}"#.into(),
            "`guides` is not a list",
        ),
        (
            r#"{"jsonrpc": "2.0", "error": {"message": "no session"}}"#.into(),
            "no session",
        ),
        (
            response(1, json!({"resources": []})),
            "none of the messages is a tools/list response",
        ),
        ("[".repeat(100_000), "128 levels"),
    ];
    for (input, cause) in cases {
        pipe(input, "audit -").exits(2).says(cause);
    }
    pipe(b"[{\"name\": \"caf\xe9\"}]", "audit -")
        .exits(2)
        .says("save it as UTF-8");
    run("audit nowhere.json")
        .exits(2)
        .says("nowhere.json: no such file");
    run("audit").exits(2).says("expected one source, got 0");
}

#[test]
fn input_of_which_a_part_would_be_lost_or_misread_is_refused() {
    let (a, b) = (json!([tool("a")]), json!([tool("b")]));
    let [list_a, list_b] = [&a, &b].map(|tools| json!({"tools": tools}));
    let twice = format!(r#"{{"tools": {a}, "tools": {b}}}"#);
    let repeated = "the key `tools` has two different values";
    let cases = [
        (twice.clone(), repeated),
        (
            format!(r#"data: {{"jsonrpc": "2.0", "result": {twice}}}"#),
            repeated,
        ),
        (format!(r#"{{"web": {a}, "web": {b}}}"#), "the key `web`"),
        (r#"[{"name": "a", "name": "b"}]"#.into(), "the key `name`"),
        (
            format!("{a}\n{b}"),
            "two documents, or more: the second starts on line 2",
        ),
        (format!("{list_a:#}{list_b:#}"), "two documents"),
        (format!("{list_a}\n{b}"), "two documents"),
        (format!(r#"{{"one": {a}}} {{"two": {b}}}"#), "two documents"),
        (
            format!("{}\n{}", response(1, list_a), response(1, list_b)),
            "two documents",
        ),
        (
            r#"{"prompts":[{"name":"a"}]}"#.into(),
            "a list of `prompts`",
        ),
        (
            r#"{"nextCursor":"2","resources":[]}"#.into(),
            "a list of `resources`",
        ),
        (
            r#"{"web":{"resourceTemplates":[{"name":"a"}]}}"#.into(),
            "`resourceTemplates`",
        ),
        (
            r#"[{"name":"a","arguments":[{"name":"b"}]}]"#.into(),
            "a list of `prompts`",
        ),
        (
            r#"[{"name":"a","uri":"file:///a"}]"#.into(),
            "a list of `resources`",
        ),
    ];
    for (input, cause) in cases {
        pipe(input, "audit -").exits(2).says(cause);
    }
    assert_eq!(
        column(&audit(json!({"prompts": a}).to_string())["tools"], "server"),
        ["prompts"]
    );
    assert_eq!(
        column(&audit(format!("{}\n{}", a[0], b[0]))["tools"], "name"),
        ["a", "b"]
    );
    pipe("[]", "audit -").exits(0).says("has no tools");
}

#[test]
fn a_word_in_a_sentence_does_not_make_a_configuration() {
    for (input, place) in [
        (
            "My server runs a command. Please audit it.",
            "line 1, column 1",
        ),
        (
            "Start it with this command: npx server. See mcpServers.",
            "line 1, column 1",
        ),
        (
            r#"[{"name":"run","description":"Runs a command.",}]"#,
            "line 1, column 48",
        ),
        (
            r#"[{"name":"run","description":"Takes a, url: \"env\": 1",}]"#,
            "line 1",
        ),
    ] {
        pipe(input, "audit -")
            .exits(2)
            .says("not valid JSON")
            .says(place);
    }
}

#[test]
fn a_saved_page_after_an_empty_cursor_is_joined_unless_it_starts_over() {
    let first = response(1, json!({"tools": [tool("a")], "nextCursor": ""}));
    let last = response(2, json!({"tools": [tool("b")]}));
    assert_eq!(
        column(&audit(format!("{first}\n{last}"))["tools"], "name"),
        ["a", "b"]
    );
    assert_eq!(
        column(&audit(format!("{first}\n{first}"))["tools"], "name"),
        ["a"]
    );
}

#[test]
fn input_past_a_limit_is_refused_by_naming_the_limit() {
    let tools = |count| format!("[{}]", vec![r#"{"name":"t"}"#; count].join(","));
    pipe(tools(50_000), "list -").exits(0);
    pipe(tools(50_001), "list -").exits(2).says("50,000 tools");
    pipe(
        format!(r#"{{"a": {0}, "b": {0}}}"#, tools(100_000)),
        "list -",
    )
    .exits(2)
    .says("50,000 tools");
    let numbers = format!(r#"[{{"name":"t","x":[{}0]}}]"#, "0,".repeat(4_000_000));
    pipe(numbers, "list -")
        .exits(2)
        .says("4,000,000 JSON values");
    pipe(vec![b' '; (64 << 20) + 1], "list -")
        .exits(2)
        .says("64 MiB");
}
