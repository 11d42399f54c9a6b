//! The result of a prompt or a resource, on its way through the stages of a call.

use rmcp::model::{GetPromptResult, ReadResourceResult, ResourceContents};

use crate::json;

pub enum Made {
    Prompt(GetPromptResult),
    /// Contents that still lack the URI that was read, and the declared MIME type.
    Contents(ResourceContents),
    Resource(ReadResourceResult),
    NotFound,
}

impl Made {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Prompt(result) => json::size(result),
            Self::Contents(contents) => json::size(contents),
            Self::Resource(result) => json::size(result),
            Self::NotFound => 0,
        }
    }
}
