//! `toolguide audit`: the tokens for a model and on the wire, and the steps that would save some.

use serde_json::{Value, json};

use crate::support::{column, pipe};

fn audit(tools: &Value) -> Value {
    let run = pipe(tools.to_string(), "audit - --format json");
    run.exits(0).json()
}

/// The tokens for a model, and on the wire.
fn figures(tools: &Value) -> [u64; 2] {
    let summary = &audit(tools)["summary"];
    [&summary["for_model"]["tokens"], &summary["tokens"]].map(|n| n.as_u64().unwrap())
}

fn several(count: usize, tool: impl Fn(String) -> Value) -> Value {
    (0..count).map(|n| tool(format!("t{n}"))).collect()
}

/// A sentence of over 300 characters that no other tool has.
fn long_sentence(name: &str) -> String {
    format!("{}{name}.", "It goes on and ".repeat(21))
}

fn step(tools: &Value, id: &str) -> Option<Value> {
    let steps = audit(tools)["steps"].take();
    let mut steps = steps.as_array().unwrap().iter();
    steps.find(|step| step["id"] == id).cloned()
}

/// Asserts that the step `id` promises what editing `before` into `after` saves, less the `added`
/// tokens of a new tool, and is then no longer advised.
#[track_caller]
fn assert_saves(id: &str, before: &Value, after: &Value, added: u64) {
    let promised = step(before, id).expect("the step is advised");
    let (was, now) = (figures(before), figures(after));
    assert_eq!(
        [&promised["model_tokens"], &promised["wire_tokens"]],
        [was[0] - now[0] - added, was[1] - now[1] - added]
    );
    assert_eq!(promised["lower_bound"], added > 0);
    assert_eq!(step(after, id), None);
}

#[test]
fn a_model_pays_for_the_name_the_description_and_the_input_schema() {
    let schema = json!({"properties": {
        "description": {"description": "One.", "default": {"description": "Data, not words."}},
        "rows": {"items": {"anyOf": [{"description": "Two more."}]}},
    }});
    let seen = json!({"name": "q", "description": "Asks.", "inputSchema": schema});
    let mut tool = seen.clone();
    tool["title"] = json!("Query");
    tool["outputSchema"] = json!({"description": "Not for a model."});
    let reference = tiktoken_rs::o200k_base().unwrap();
    let count = |text: &str| reference.count_ordinary(text);
    let report = audit(&json!([tool]));
    for sizes in [&report["summary"], &report["tools"][0]] {
        assert_eq!(sizes["for_model"]["tokens"], count(&seen.to_string()));
        assert_eq!(sizes["input_schema"]["tokens"], count(&schema.to_string()));
        let described = count("One.") + count("Two more.");
        assert_eq!(sizes["parameter_descriptions"]["tokens"], described);
    }
}

#[test]
fn a_report_leads_with_both_figures_ranks_by_the_first_and_ends_with_steps() {
    let tools = json!([
        {"name": "pictured", "icons": [{"src": "x9".repeat(200)}]},
        {"name": "wordy", "description": "word ".repeat(50)},
    ]);
    let [model, wire] = figures(&tools);
    for line in ["audit -", "audit - --format markdown"] {
        let report = pipe(tools.to_string(), line).stdout;
        let headline = format!("2 tools: {model} tokens for a model, {wire} on the wire");
        let landmarks = [
            &headline,
            "wordy",
            "pictured",
            "Findings",
            "the icons of 1 tool",
        ];
        let places = landmarks.map(|text| report.find(text).expect(text));
        assert!(places[0] < 20 && places.is_sorted(), "{report}");
    }
}

#[test]
fn every_row_of_sizes_adds_up() {
    let mut rng = fastrand::Rng::with_seed(3);
    let pieces = ["a", " ", "\n", "\"", "\\", "é", "执行", "42", "word.", "}"];
    let tools = (0..300).map(|n| {
        let mut text = || -> String {
            (0..rng.usize(..6))
                .filter_map(|_| rng.choice(pieces))
                .collect()
        };
        let mut tool = json!({
            "name": format!("t{n}"), "title": text(), "description": text(),
            "inputSchema": {"description": text(), "properties": {text(): {"description": text()}}},
            "outputSchema": {"title": text()},
        });
        let members = tool.as_object_mut().unwrap();
        members.retain(|key, _| key == "name" || rng.bool());
        tool
    });
    let report = pipe(Value::from_iter(tools).to_string(), "audit - --all").stdout;
    let rows = report.lines().skip_while(|line| *line != "Largest tools");
    for row in rows.skip(2).take(300) {
        let cells = row.split_whitespace().skip(1);
        let n: Vec<usize> = cells.map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(
            [n[1] + n[2] + n[3], n[0] + n[4] + n[5]],
            [n[0], n[6]],
            "{row}"
        );
    }
    assert!(report.contains("Largest tools"));
}

#[test]
fn moving_text_to_guides_pays_for_the_pointers_and_the_guide_tool() {
    const POINTED: &str = "Reads. Reading guide: get_tool_guide.";
    let tool = |name: &str, head: &str, doc: &str| {
        let schema = json!({"properties": {"id": {"description": doc}}});
        json!({"name": name, "description": head, "inputSchema": schema})
    };
    let after = several(9, |name| tool(&name, POINTED, "An id."));
    let long = |first: &str, name: &str| format!("{first} {}", long_sentence(name));
    let heads = several(9, |name| tool(&name, &long("Reads.", &name), "An id."));
    assert_saves("guide-descriptions", &heads, &after, 120);
    let docs = several(9, |name| tool(&name, "Reads.", &long("An id.", &name)));
    assert_saves("guide-parameters", &docs, &after, 120);
}

#[test]
fn generated_keywords_go_but_not_what_a_call_needs() {
    let tools = |schema: Value| several(9, |name| json!({"name": name, "inputSchema": schema}));
    let needed = json!({"type": ["string", "null"], "format": "date"});
    let before = tools(
        json!({"$schema": "x", "title": "Args", "required": ["due"], "properties": {
            "due": needed,
            "title": {"type": ["integer", "null"], "format": "uint32", "default": null},
            "tag": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        }}),
    );
    let after = tools(json!({"required": ["due"], "properties": {
        "due": needed, "title": {"type": "integer"}, "tag": {"type": "string"},
    }}));
    assert_saves("generated-keywords", &before, &after, 0);
}

#[test]
fn only_definitions_that_nothing_reaches_are_called_unused() {
    let tools = |reference: &str, with_unused: bool| {
        let mut definitions = json!({"a b": {"items": {"$ref": "#/$defs/c"}}, "c": {}});
        if with_unused {
            definitions["d"] = json!({"description": long_sentence(""), "$ref": "#/$defs/d"});
        }
        let schema = json!({"properties": {"x": {"$ref": reference}}, "$defs": definitions});
        several(3, |name| json!({"name": name, "inputSchema": schema}))
    };
    let [before, after] = [true, false].map(|unused| tools("#/$defs/a%20b/items", unused));
    assert_saves("unused-definitions", &before, &after, 0);
    assert_eq!(step(&tools("#anchor", true), "unused-definitions"), None);
}

#[test]
fn output_schemas_and_icons_save_only_on_the_wire() {
    // Enough tools to be measured on two threads.
    let after = several(120, |name| json!({"name": name}));
    for (id, key) in [("output-schemas", "outputSchema"), ("icons", "icons")] {
        let before = several(
            120,
            |name| json!({"name": name, key: {"title": long_sentence("")}}),
        );
        assert_saves(id, &before, &after, 0);
    }
}

#[test]
fn a_search_is_advised_only_for_a_long_list() {
    let tools = |count| {
        several(
            count,
            |name| json!({"name": name, "description": long_sentence(&name)}),
        )
    };
    assert_eq!(audit(&tools(100))["steps"], json!([]));
    pipe(tools(100).to_string(), "audit -").says("No step would save much.");
    let steps = &audit(&tools(150))["steps"];
    assert_eq!(column(steps, "id"), ["on-demand"]);
    assert_eq!(steps[0]["model_tokens"], figures(&tools(150))[0] - 1_500);
}

#[test]
fn an_on_demand_server_has_the_figures_of_its_list_and_of_its_catalog() {
    let catalog = several(
        150,
        |name| json!({"name": name, "description": long_sentence(&name)}),
    );
    let listed = json!([{"name": "find_tools"}]);
    let server = json!({"tools": catalog, "onDemand": {"listed": listed}});
    let report = audit(&server);
    assert_eq!(figures(&server), figures(&catalog));
    let [model, _] = figures(&listed);
    assert_eq!(report["summary"]["listed"]["for_model"]["tokens"], model);
    assert_eq!(report["steps"], json!([]));
    pipe(server.to_string(), "audit -")
        .says(&format!("Listed, 1 tool: {model} tokens for a model"))
        .says("Whole catalog, 150 tools");
}
