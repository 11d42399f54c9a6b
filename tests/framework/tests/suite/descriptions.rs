use serde_json::json;
use toolguide::mcp_tool;

use crate::{client, names, served};

toolguide::topic! {
    const UNITS = { name: "units", summary: "Units.", guide: "Times are in ms." };
}

#[mcp_tool(
    description = " Head. <<GUIDE>> Guide. ",
    title = "Split",
    read_only,
    open_world = false
)]
fn split(
    /// Rows. <<GUIDE>> Counted after filtering.
    limit: u8,
) -> u8 {
    limit
}

#[mcp_tool(description = "  Whole, with Vec<Vec<Guide>>.\n")]
fn r#whole() {}

/// First line.
///
///     indented
///
/// <<GUIDE>>
///
/// - one
///   two
#[mcp_tool]
fn documented() {}

/**
 * Starred.
 *   Indented.
 */
#[mcp_tool]
fn block() {}

const TEXT: &str = concat!("From a constant. ", "<<GUIDE>> Its guide.");
const NAME: &str = "named-by-constant";

#[mcp_tool(description = TEXT, name = NAME, head_says = ["a constant"])]
fn constant() {}

/// Written,
#[doc = concat!("computed. ", "<<GUIDE>> Tail.")]
#[mcp_tool]
fn mixed() {}

/// Has only a topic.
#[mcp_tool(topics = [UNITS], always_load, meta = json!({ "team": "db" }), icons = json!([{ "src": "data:,x" }]))]
fn r#type(#[cfg(false)] absent: Missing, r#match: bool) -> bool {
    r#match
}

/// Never compiled.
#[mcp_tool]
#[cfg(false)]
fn disabled() {}

#[tokio::test]
async fn a_head_is_served_with_the_pointer_and_its_guide_on_request() {
    let client = client(here!());
    let expected = json!({
        "name": "split",
        "title": "Split",
        "description": "Head. Reading guide: get_tool_guide.",
        "inputSchema": {
            "type": "object",
            "properties": { "limit": { "type": "integer", "minimum": 0, "maximum": 255, "description": "Rows." } },
            "required": ["limit"],
        },
        "annotations": { "readOnlyHint": true, "openWorldHint": false },
    });
    assert_eq!(served(&client, "split").await, expected);
    let guide = client.guide("split").await.unwrap().unwrap();
    assert_eq!(
        guide,
        "Guide.\n\nParameters:\n- `limit`: Counted after filtering."
    );
}

#[tokio::test]
async fn every_source_of_a_description_is_read() {
    let client = client(here!());
    for (name, head, guide) in [
        ("whole", "  Whole, with Vec<Vec<Guide>>.\n", None),
        ("block", "Starred.\n  Indented.", None),
        (
            "documented",
            "First line.\n\n    indented",
            Some("- one\n  two"),
        ),
        (NAME, "From a constant.", Some("Its guide.")),
        ("mixed", "Written,\ncomputed.", Some("Tail.")),
        ("type", "Has only a topic.", Some("")),
    ] {
        let pointer = if guide.is_some() {
            " Reading guide: get_tool_guide."
        } else {
            ""
        };
        assert_eq!(
            served(&client, name).await["description"],
            format!("{head}{pointer}")
        );
        assert_eq!(client.guide(name).await.unwrap().as_deref(), guide);
    }
}

#[tokio::test]
async fn the_list_is_sorted_and_follows_cfg() {
    let client = client(here!());
    let expected = [
        "block",
        "documented",
        "get_tool_guide",
        "mixed",
        NAME,
        "split",
        "type",
        "whole",
    ];
    assert_eq!(names(&client).await, expected);
    assert_eq!(
        client
            .call("type", json!({ "match": true }))
            .await
            .unwrap()
            .text(),
        "true"
    );
}

#[tokio::test]
async fn given_members_are_served_as_given() {
    let tool = served(&client(here!()), "type").await;
    assert_eq!(
        tool["_meta"],
        json!({ "team": "db", "anthropic/alwaysLoad": true })
    );
    assert_eq!(tool["icons"], json!([{ "src": "data:,x" }]));
}

#[tokio::test]
async fn full_descriptions_join_everything_and_need_no_guide_tool() {
    let client = client(here!().full_descriptions());
    let split = "Head.\n\nGuide.\n\nParameters:\n- `limit`: Counted after filtering.";
    assert_eq!(served(&client, "split").await["description"], split);
    assert_eq!(
        served(&client, "type").await["description"],
        "Has only a topic.\n\nTimes are in ms."
    );
    assert!(!names(&client).await.contains(&"get_tool_guide".into()));
}

#[tokio::test]
async fn no_marker_is_served_in_any_style() {
    for server in [
        here!(),
        here!().full_descriptions(),
        here!().strip_defaults(),
    ] {
        let list = serde_json::to_string(&client(server).tools().await.unwrap()).unwrap();
        assert!(!list.contains("GUIDE"), "{list}");
    }
}
