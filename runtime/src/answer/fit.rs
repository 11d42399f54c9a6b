//! Brings a result within its limit: keeps what is too long, and puts its first part in its place.

use std::mem;

use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde_json::Value;

use super::blocks::{self, Blocks};
use super::document::Document;
use super::first_part::{FirstPart, Limit};
use super::store::{Keeper, Kept, Owner};
use super::{size, work};
use crate::json::Object;
use crate::tool::output::Outcome;

/// Cuts the answer to one call.
pub struct Fitter<'a> {
    pub keeper: &'a Keeper,
    pub limit: Limit,
    pub owner: Owner,
    /// The output schema that is served, which a first part must satisfy.
    pub schema: Option<&'a Object>,
}

impl Fitter<'_> {
    pub async fn outcome(&self, outcome: Outcome) -> Outcome {
        match outcome {
            Ok(CallToolResponse::Complete(result)) => Ok(self.result(result).await.into()),
            Ok(other) => Ok(other),
            Err(error) => Err(self.error(error).await),
        }
    }

    /// For a result whose one text is a JSON object, which is to be its structured content too.
    pub async fn unparsed(&self, mut result: CallToolResult) -> CallToolResult {
        let Some(ContentBlock::Text(block)) = result.content.first_mut() else {
            return result;
        };
        let text = mem::take(&mut block.text);
        let object = work::on_bytes(text.len(), || Document::json(text)).await;
        let (text, value) = self.structured(object, self.limit.bytes).await;
        (block.text, result.structured_content) = (text, Some(value));
        result
    }

    async fn result(&self, mut result: CallToolResult) -> CallToolResult {
        let (limit, bytes) = (self.limit.bytes, blocks::size(&result.content));
        // If the text is not what is too long, the size is not known yet.
        let weight = if bytes > limit { bytes } else { usize::MAX };
        let (mut result, text, structured) = work::on_bytes(weight, move || {
            if bytes > limit {
                blocks::compact(&mut result.content, limit);
            }
            let text = (blocks::size(&result.content) > limit).then(|| {
                let (blocks, text) = Blocks::take_text(mem::take(&mut result.content), limit);
                (blocks, text.into_object())
            });
            let structured = take_long(&mut result.structured_content, limit);
            (result, text, structured)
        })
        .await;

        match (text, structured) {
            // The usual case: the text is the structured content, so one copy serves both.
            (Some((blocks, text)), Some(structured)) if text.as_str() == structured.as_str() => {
                drop(text);
                let (text, value) = self.structured(structured, limit - blocks.size()).await;
                (result.content, result.structured_content) = (blocks.with_text(text), Some(value));
            }
            (text, structured) => {
                if let Some((blocks, text)) = text {
                    let text = self.text(text, limit - blocks.size()).await;
                    result.content = blocks.with_text(text);
                }
                if let Some(structured) = structured {
                    result.structured_content = Some(self.structured(structured, limit).await.1);
                }
            }
        }
        result
    }

    async fn error(&self, mut error: ErrorData) -> ErrorData {
        let limit = self.limit.bytes;
        if error.message.len() > limit {
            let message = Document::plain(mem::take(&mut error.message).into_owned());
            error.message = self.text(message, limit).await.into();
        }
        if let Some(data) = take_long(&mut error.data, limit) {
            error.data = Some(self.structured(data, limit).await.1);
        }
        error
    }

    async fn text(&self, text: Document, bytes: usize) -> String {
        let limit = Limit {
            bytes,
            ..self.limit
        };
        let (part, text) = work::on_bytes(text.as_str().len(), move || {
            (FirstPart::of_text(&text, limit), text)
        })
        .await;
        part.text(&self.keep(text, &part).await)
    }

    /// The first part of `object`, as text and as a value.
    async fn structured(&self, object: Document, bytes: usize) -> (String, Value) {
        let limit = Limit {
            bytes,
            ..self.limit
        };
        let schema = self.schema.cloned().map_or(Value::Null, Value::Object);
        let ((part, members), object) = work::on_bytes(object.as_str().len(), move || {
            (FirstPart::of_structured(&object, limit, &schema), object)
        })
        .await;
        let mut notice = self.keep(object, &part).await;
        let text = part.text(&notice);
        notice.extend(members);
        (text, notice.into())
    }

    /// Keeps `whole` if it can, and gives the notice that says so.
    async fn keep(&self, whole: Document, part: &FirstPart) -> Object {
        let (path, owner) = (part.largest_cut().to_owned(), self.owner.clone());
        let kept = Kept::new(whole, path, self.limit.page_bytes, owner);
        part.notice(self.keeper.keep(kept).await.as_ref(), !self.owner.read_only)
    }
}

/// Takes the value out if it is too long, as an object.
fn take_long(value: &mut Option<Value>, limit: usize) -> Option<Document> {
    let value = value.take_if(|value| !size::fits(value, limit))?;
    let text = serde_json::to_string(&value).expect("a `Value` serializes");
    Some(Document::json(text).into_object())
}
