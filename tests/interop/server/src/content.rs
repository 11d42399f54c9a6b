//! Tools that return each kind of content, fail, log and report progress.

use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{ContentBlock, ProtocolVersion};
use tokio::time::sleep;
use toolguide::{Context, mcp_tool};

use crate::wire;

/// One red pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
/// Two samples of silence.
const WAV: &str = "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQQAAAAAAAAA";
const PAUSE: Duration = Duration::from_millis(50);

/// Returns text.
#[mcp_tool(read_only)]
fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

/// Returns an image.
#[mcp_tool(read_only)]
pub fn test_image_content() -> ContentBlock {
    ContentBlock::image(PNG, "image/png")
}

/// Returns a sound.
#[mcp_tool(read_only)]
fn test_audio_content() -> ContentBlock {
    ContentBlock::audio(WAV, "audio/wav")
}

/// Returns a resource.
#[mcp_tool(read_only)]
fn test_embedded_resource() -> ContentBlock {
    ContentBlock::embedded_text(
        "test://embedded-resource",
        "This is an embedded resource content.",
    )
}

/// Returns text, an image and a resource.
#[mcp_tool(read_only)]
fn test_multiple_content_types() -> Vec<ContentBlock> {
    vec![
        ContentBlock::text("Three kinds:"),
        test_image_content(),
        test_embedded_resource(),
    ]
}

/// Always fails.
#[mcp_tool(read_only)]
fn test_error_handling() -> Result<(), &'static str> {
    Err("This tool intentionally returns an error for testing")
}

/// Reports progress three times.
#[mcp_tool(read_only)]
async fn test_tool_with_progress(context: Context) -> &'static str {
    for done in [0.0, 50.0, 100.0] {
        context.progress(done, Some(100.0), None).await;
        sleep(PAUSE).await;
    }
    "Done."
}

/// Logs three messages.
#[mcp_tool(read_only)]
async fn test_tool_with_logging(context: Context) -> Result<&'static str, ServiceError> {
    for message in [
        "Tool execution started",
        "Tool processing data",
        "Tool execution completed",
    ] {
        let message = wire!({ "level": "info", "data": message });
        context.peer().notify_logging_message(message).await?;
        sleep(PAUSE).await;
    }
    Ok("Done.")
}

/// Logs, unless a 2026-07-28 request sets no log level.
#[mcp_tool(read_only)]
async fn test_logging_tool(context: Context) -> Result<&'static str, ServiceError> {
    let must_ask = context.request().protocol_version() >= Some(ProtocolVersion::V_2026_07_28);
    if must_ask && context.meta().log_level().is_none() {
        return Ok("No log was asked for.");
    }
    test_tool_with_logging(context).await
}
