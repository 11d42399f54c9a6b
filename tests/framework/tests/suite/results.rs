use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use rmcp::ErrorData;
use rmcp::model::ImageContent;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use toolguide::{Context, Json, State, mcp_tool, mcp_tools};

use crate::{assert_says, client, served};

/// One disk.
#[derive(Serialize, JsonSchema)]
struct Disk {
    /// Null when not measured.
    celsius: Option<f64>,
    /// Share in use. <<GUIDE>> From 0 to 1.
    used: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

/// Reads a disk.
#[mcp_tool]
fn disk(used: f64, size: f64) -> Result<Json<Disk>, String> {
    Ok(Json(Disk {
        celsius: None,
        used: used / size,
        label: None,
    }))
}

/// Lists numbers.
#[mcp_tool]
async fn list() -> Json<Vec<u8>> {
    Json(vec![1, 2])
}

/// Draws.
#[mcp_tool]
async fn image() -> ImageContent {
    ImageContent::new("AAAA", "image/png")
}

struct Chained;

impl fmt::Display for Chained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if f.alternate() {
            "outer: cause"
        } else {
            "outer"
        })
    }
}

/// Fails for the model to read.
#[mcp_tool]
async fn chained() -> Result<(), Chained> {
    Err(Chained)
}

/// Fails with an error that is not `Send`.
#[mcp_tool]
async fn boxed() -> Result<u8, Box<dyn std::error::Error>> {
    Ok("x".parse()?)
}

/// Fails for the client to read.
#[mcp_tool]
fn protocol() -> Result<String, ErrorData> {
    Err(ErrorData::invalid_request("no", None))
}

#[derive(Default)]
struct Counter(AtomicU32);

#[mcp_tools]
impl Counter {
    const STEP: u32 = 2;

    /// Adds.
    #[mcp_tool]
    async fn add(
        &self,
        #[arg(default = Self::STEP)] step: u32,
        unit: State<&'static str>,
        context: Context,
    ) -> String {
        assert!(!context.is_cancelled());
        format!(
            "{} {}",
            self.0.fetch_add(step, Ordering::Relaxed) + step,
            *unit
        )
    }

    /// Reads.
    #[mcp_tool]
    fn total(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }

    /// Needs no receiver.
    #[mcp_tool]
    fn step() -> u32 {
        Self::STEP
    }

    /// Never compiled.
    #[mcp_tool]
    #[cfg(false)]
    fn disabled(&self) {}
}

fn server() -> toolguide::Server {
    here!()
        .state(std::sync::Arc::new(Counter::default()))
        .state("items")
}

#[tokio::test]
async fn a_structured_result_keeps_its_nulls_and_its_docs_go_to_the_guide() {
    let client = client(server());
    let reply = client
        .call("disk", json!({ "used": 1, "size": 4 }))
        .await
        .unwrap();
    assert_eq!(reply.text(), r#"{"celsius":null,"used":0.25}"#);
    assert_eq!(
        reply.0.structured_content,
        Some(json!({ "celsius": null, "used": 0.25 }))
    );

    let expected = json!({
        "type": "object",
        "properties": { "celsius": { "type": ["number", "null"] }, "used": { "type": "number" }, "label": { "type": "string" } },
        "required": ["celsius", "used"],
    });
    assert_eq!(served(&client, "disk").await["outputSchema"], expected);
    let guide = "Result:\n- `*`: One disk.\n- `celsius`: Null when not measured.\n- `used`: Share in use. From 0 to 1.";
    assert_eq!(client.guide("disk").await.unwrap().unwrap(), guide);
}

#[tokio::test]
async fn a_value_that_is_no_object_goes_under_result() {
    let client = client(server());
    assert_eq!(
        client.call("list", json!({})).await.unwrap().text(),
        r#"{"result":[1,2]}"#
    );
    assert_eq!(
        served(&client, "list").await["outputSchema"]["required"],
        json!(["result"])
    );
}

#[tokio::test]
async fn a_result_that_breaks_its_schema_is_not_sent() {
    let reply = client(server())
        .call("disk", json!({ "used": 0, "size": 0 }))
        .await
        .unwrap();
    assert!(reply.is_error() && reply.0.structured_content.is_none());
    assert_says(
        &reply.text(),
        &["`disk` ran", "`used`: expected a number, got null"],
    );
}

#[tokio::test]
async fn content_and_errors_reach_the_right_reader() {
    let client = client(server());
    let call = async |name| client.call(name, json!({})).await;
    assert_eq!(
        call("image").await.unwrap().0.content[0]
            .as_image()
            .unwrap()
            .mime_type,
        "image/png"
    );
    for (name, text) in [
        ("chained", "outer: cause"),
        ("boxed", "invalid digit found in string"),
    ] {
        let reply = call(name).await.unwrap();
        assert_eq!((reply.is_error(), &*reply.text()), (true, text));
    }
    assert_eq!(
        call("protocol").await.unwrap_err(),
        ErrorData::invalid_request("no", None)
    );
}

#[tokio::test]
async fn methods_share_their_receiver_and_stay_callable() {
    let client = client(server());
    assert_eq!(
        client.call("add", json!({})).await.unwrap().text(),
        "2 items"
    );
    assert_eq!(client.call("total", json!({})).await.unwrap().text(), "2");
    assert_eq!(client.call("step", json!({})).await.unwrap().text(), "2");
    let properties = &served(&client, "add").await["inputSchema"]["properties"];
    assert!(properties.as_object().unwrap().keys().eq(["step"]));
    let direct = Counter::default()
        .add(5, State::new("m"), toolguide::testing::context())
        .await;
    assert_eq!(direct, "5 m");
}
