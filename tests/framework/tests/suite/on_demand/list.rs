//! What an on-demand server lists, and how large that is.

use serde_json::json;
use toolguide::{Server, mcp_tool};

use super::{Shelf, reader, tool};
use crate::{assert_says, client, names, refusal, served};

/// Tells the time.
#[mcp_tool(read_only, always_load)]
fn clock() {}

/// Reads a note. <<GUIDE>> Drafts too.
#[mcp_tool(read_only, tags = ["notes"])]
fn read_note() {}

/// Deletes a note.
#[mcp_tool(tags = ["notes"])]
fn delete_note() {}

#[tokio::test]
async fn the_list_has_a_runner_for_each_class_that_exists() {
    let all = client(here!().on_demand());
    let expected = [
        "call_destructive_tool",
        "call_read_tool",
        "clock",
        "find_tools",
        "get_tool_guide",
    ];
    assert_eq!(names(&all).await, expected);
    let description = &served(&all, "find_tools").await["description"];
    assert_says(
        description.as_str().unwrap(),
        &["clock delete_note read_note"],
    );

    let reads = client(here!().on_demand().without_tags(["notes"]));
    assert_eq!(
        names(&reads).await,
        ["call_read_tool", "clock", "find_tools"]
    );
}

#[tokio::test]
async fn groups_are_subjects_and_never_verbs() {
    let many =
        (0..300).map(|n| format!("get_{}_{n}", ["purchase_order", "invoice", "user"][n % 3]));
    let few = [
        "get_time",
        "list_zones",
        "list_racks",
        "write_many",
        "delete_many",
    ];
    let tools = many
        .chain(few.map(String::from))
        .map(|name| reader(&name, "Does it."));
    let client = client(here!().on_demand().wrap(Shelf::of(tools)));
    assert_says(
        served(&client, "find_tools").await["description"]
            .as_str()
            .unwrap(),
        &[
            "invoice(100) purchase_order(100) user(100) notes(2) delete_many get_time clock \
           list_racks list_zones write_many",
        ],
    );
}

#[tokio::test]
async fn each_runner_is_annotated_as_its_class() {
    let adds = tool("add", "Adds.", json!({ "destructiveHint": false }));
    let client = client(here!().on_demand().wrap(Shelf::of([adds])));
    for (runner, read_only, destructive) in [
        ("call_read_tool", true, None),
        ("call_write_tool", false, Some(false)),
        ("call_destructive_tool", false, Some(true)),
    ] {
        let hints = &served(&client, runner).await["annotations"];
        assert_eq!(hints["readOnlyHint"], read_only);
        assert_eq!(hints["destructiveHint"].as_bool(), destructive);
    }
}

#[tokio::test]
async fn the_catalog_is_the_plain_list() {
    let server = || here!().wrap(Shelf::of([reader("old", "Old.")]));
    let catalog = client(server().on_demand()).through_runners().tools().await;
    assert_eq!(catalog.unwrap(), client(server()).tools().await.unwrap());
}

#[test]
fn the_instructions_gain_a_sentence() {
    let said = |server: Server| rmcp::ServerHandler::get_info(&server.into_handler().unwrap());
    let text = said(here!().instructions("Be brief.").on_demand()).instructions;
    assert_says(&text.unwrap(), &["Be brief.\n\n", "find_tools"]);
}

#[test]
fn a_tool_cannot_take_a_built_in_name() {
    let server = || here!().wrap(Shelf::of([reader("Call_Read_Tool", "Mine.")]));
    assert!(server().into_handler().is_ok());
    assert_says(
        &refusal(server().on_demand()),
        &["`call_read_tool` (built in) and `Call_Read_Tool` (wrapped)"],
    );
}

#[test]
fn the_budget_pins_unlisted_tools_and_totals_the_list() {
    let many = (0..200).map(|n| reader(&format!("old_{n}"), "Old."));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("budget.txt");
    std::fs::write(&path, "total 1024\n").unwrap();
    let server = here!().on_demand().wrap(Shelf::of(many));
    let error = server.pin_budget(&path).unwrap_err().to_string();
    assert_says(&error, &["delete_note"]);
    assert!(!error.contains("tool find_tools"), "{error}");
}

#[tokio::test]
async fn our_own_tools_fit_in_1500_tokens_whatever_the_names() {
    const WORDS: &str = "invoice cluster webhook ticket deploy schema ledger quota branch tenant \
                         metric pipeline snapshot replica incident segment";
    let words = Vec::from_iter(WORDS.split_whitespace());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut name = |style: usize, n: usize| match style {
        0 => format!("get_{}_{}_{n}", words[n % 16], words[n / 16 % 16]),
        1 => format!("t{n}"),
        2 => (0..12).map(|_| rng.alphanumeric()).collect(),
        3 => format!("{}_{n}", String::from_iter((0..5).map(|_| rng.lowercase()))),
        _ => (0..4).map(|_| rng.char('一'..='龥')).collect(),
    };
    let hints = [
        json!({ "readOnlyHint": true }),
        json!({ "destructiveHint": false }),
        json!({}),
    ];
    let sizes = (0..5).flat_map(|style| [(style, 64), (style, 1_000)]);
    for (style, size) in sizes.chain([(0, 10_000)]) {
        let tools = (0..size).map(|n| tool(&name(style, n), "Does it.", hints[n % 3].clone()));
        let server = here!()
            .without_tools(["clock"])
            .answer_limit(32_768)
            .on_demand();
        let client = client(server.wrap(Shelf::of(tools)));
        let list = json!({ "tools": client.tools().await.unwrap() });
        let tokens = tiktoken_rs::o200k_base_singleton().count_ordinary(&list.to_string());
        assert!(tokens <= 1_500, "{tokens} tokens: {list}");
        let description = &served(&client, "find_tools").await["description"];
        assert!(description.as_str().unwrap().chars().count() <= 2_000);
    }
}
