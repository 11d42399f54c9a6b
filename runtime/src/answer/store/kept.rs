//! One answer as it is kept, and its form in a shared store.

use serde::{Deserialize, Serialize};

use crate::answer::document::Document;
use crate::answer::read::{self, Query};

/// What an answer takes in memory besides its text, about.
const OVERHEAD: usize = 512;

/// Who may read an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Owner {
    /// That of the caller's identity, if it had one.
    pub subject: Option<String>,
    /// The tool that answered, which the reader must still be able to see. A name that no list
    /// has cannot be hidden, and is not noted.
    pub tool: Option<String>,
    /// Whether the call changed nothing, so that it is safe to repeat.
    pub read_only: bool,
}

pub struct Kept {
    document: Document,
    header: Header,
    /// The bytes that it holds.
    pub weight: usize,
}

#[derive(Serialize, Deserialize)]
struct Header {
    owner: Owner,
    default_path: String,
    page_bytes: usize,
}

impl Kept {
    pub fn new(document: Document, default_path: String, page_bytes: usize, owner: Owner) -> Self {
        let header = Header {
            owner,
            default_path,
            page_bytes,
        };
        Self::with(document, header)
    }

    fn with(mut document: Document, header: Header) -> Self {
        Self {
            weight: document.shrink() + header.default_path.len() + OVERHEAD,
            document,
            header,
        }
    }

    pub fn owner(&self) -> &Owner {
        &self.header.owner
    }

    /// The page that `query` asks for, or a refusal.
    pub fn page(&self, query: &Query) -> Result<String, String> {
        let header = &self.header;
        read::page(
            &self.document,
            &header.default_path,
            query,
            header.page_bytes,
        )
    }

    /// The text, then a line of JSON that says whose it is and whether the text is JSON.
    pub(super) fn encode(&self) -> Vec<u8> {
        let trailer = serde_json::json!((&self.header, self.document.is_json()));
        [self.document.as_str(), "\n", &trailer.to_string()]
            .concat()
            .into()
    }

    /// `None` if these bytes are not from [`encode`](Self::encode).
    pub(super) fn decode(bytes: Vec<u8>) -> Option<Self> {
        let mut text = String::from_utf8(bytes).ok()?;
        let end = text.rfind('\n')?;
        let (header, is_json): (Header, bool) = serde_json::from_str(&text[end..]).ok()?;
        text.truncate(end);
        let document = match is_json {
            true => Some(Document::new(text)).filter(Document::is_json)?,
            false => Document::plain(text),
        };
        Some(Self::with(document, header))
    }
}
