//! How large an answer is.

use rmcp::model::{CallToolResponse, ContentBlock, ResourceContents};

use crate::tool::output::Output;
use crate::{Outcome, json};

/// The bytes of an answer's content, or of its structured content if that is all it has.
pub fn bytes(outcome: &Outcome) -> usize {
    let result = match outcome {
        Ok(CallToolResponse::Complete(result)) => result,
        Ok(_) => return 0,
        Err(error) => return error.message.len(),
    };
    let blocks = result.content.iter().map(|block| match block {
        ContentBlock::Text(block) => block.text.len(),
        ContentBlock::Image(block) => block.data.len(),
        ContentBlock::Audio(block) => block.data.len(),
        ContentBlock::Resource(block) => match &block.resource {
            ResourceContents::TextResourceContents { text, .. } => text.len(),
            ResourceContents::BlobResourceContents { blob, .. } => blob.len(),
            _ => 0,
        },
        _ => 0,
    });
    match (blocks.sum(), &result.structured_content) {
        (0, Some(structured)) => json::size(structured),
        (bytes, _) => bytes,
    }
}

/// About how much memory a tool's output takes until it is written.
pub fn memory(output: &Output) -> usize {
    /// A tree of JSON values takes about this many times the size of its text.
    const TREE: usize = 10;
    match output {
        Output::Structured(text) => text.as_ref().map_or(0, |text| TREE * text.len()),
        Output::Ready(outcome @ Ok(CallToolResponse::Complete(result)))
            if result.structured_content.is_some() =>
        {
            TREE * bytes(outcome)
        }
        Output::Ready(outcome) => bytes(outcome),
        Output::Offered(made) => made.bytes(),
    }
}
