//! The content blocks that a model reads as text, and how several become one text to cut.

use std::mem;

use rmcp::model::{ContentBlock, ResourceContents};

use super::document::Document;
use crate::json;

/// The bytes of `blocks` that count towards a limit.
pub fn size(blocks: &[ContentBlock]) -> usize {
    blocks.iter().filter_map(size_of).sum()
}

/// `None` for a block that passes untouched.
fn size_of(block: &ContentBlock) -> Option<usize> {
    match block {
        ContentBlock::Text(block) => Some(block.text.len()),
        ContentBlock::Resource(block) => match &block.resource {
            ResourceContents::TextResourceContents { text, .. } => Some(text.len()),
            _ => None,
        },
        ContentBlock::ResourceLink(link) => Some(json::size(link)),
        _ => None,
    }
}

fn text_of(block: &mut ContentBlock) -> Option<&mut String> {
    match block {
        ContentBlock::Text(block) => Some(&mut block.text),
        ContentBlock::Resource(block) => match &mut block.resource {
            ResourceContents::TextResourceContents { text, .. } => Some(text),
            _ => None,
        },
        _ => None,
    }
}

/// A result's blocks, with the text that is too long taken out of them.
pub struct Blocks {
    blocks: Vec<ContentBlock>,
    /// The block that the text goes back into. No block before it has any text.
    emptied: usize,
}

impl Blocks {
    /// Takes the one large text out of `blocks`, or all of them as one if there is no such.
    pub fn take_text(mut blocks: Vec<ContentBlock>, limit: usize) -> (Self, Document) {
        let first = blocks.iter().position(|block| size_of(block).is_some());
        let first = first.expect("only blocks with text are too long");
        let largest = (first..blocks.len()).max_by_key(|&at| size_of(&blocks[at]));
        let largest = largest.unwrap_or(first);
        let others = size(&blocks) - size(&blocks[largest..=largest]);
        let document = match text_of(&mut blocks[largest]) {
            Some(text) if others <= limit / 4 => {
                let document = Document::new(mem::take(text));
                // A notice is read only if it comes first.
                blocks[first..=largest].rotate_right(1);
                document
            }
            _ => {
                let texts = blocks.extract_if(.., |block| size_of(block).is_some());
                let document = joined(texts.map(as_document).collect());
                blocks.insert(first, ContentBlock::text(""));
                document
            }
        };
        let emptied = first;
        (Self { blocks, emptied }, document)
    }

    /// The bytes of the text that they still have.
    pub fn size(&self) -> usize {
        size(&self.blocks)
    }

    pub fn with_text(mut self, text: String) -> Vec<ContentBlock> {
        *text_of(&mut self.blocks[self.emptied]).expect("the text came from it") = text;
        self.blocks
    }
}

/// Makes each JSON text in `blocks` compact, if that has a chance to bring them within `limit`.
pub fn compact(blocks: &mut [ContentBlock], limit: usize) {
    let texts = blocks.iter_mut().filter_map(text_of);
    let mut solid = texts.flat_map(|text| text.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    if solid.nth(limit).is_none() {
        for text in blocks.iter_mut().filter_map(text_of) {
            *text = Document::new(mem::take(text)).into_string();
        }
    }
}

/// A resource or a link is given as its JSON, which keeps its address.
fn as_document(block: ContentBlock) -> Document {
    match block {
        ContentBlock::Text(block) => Document::new(block.text),
        other => Document::json(serde_json::json!(other).to_string()),
    }
}

/// An array if each part is JSON, and otherwise text with each part on a line of its own.
fn joined(parts: Vec<Document>) -> Document {
    let texts = Vec::from_iter(parts.iter().map(Document::as_str));
    match parts.iter().all(Document::is_json) {
        true => Document::json(format!("[{}]", texts.join(","))),
        false => Document::plain(texts.join("\n")),
    }
}
