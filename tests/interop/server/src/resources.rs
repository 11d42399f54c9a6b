//! The resources that the suite asks for.

use rmcp::model::ResourceContents;
use serde_json::{Value, json};
use toolguide::{Json, mcp_resource};

use crate::content::PNG;

/// A sentence.
#[mcp_resource(uri = "test://static-text")]
fn text() -> &'static str {
    "This is the content of the static text resource."
}

/// An image.
#[mcp_resource(uri = "test://static-binary", mime_type = "image/png")]
fn binary() -> ResourceContents {
    ResourceContents::blob(PNG, "test://static-binary").with_mime_type("image/png")
}

/// The data of one id.
#[mcp_resource(uri = "test://template/{id}/data")]
fn data(id: &str) -> Json<Value> {
    Json(json!({ "id": id }))
}
