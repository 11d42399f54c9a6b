//! Places in a document, as JSON Pointers (RFC 6901).

use super::document::{DEEPEST, Node};
use crate::json;

/// The most that a page takes besides its paths and one key: its counts, one cut and a small item.
const PAGE_FRAME: usize = 320;

#[derive(Clone, Debug, Default)]
pub struct Pointer {
    text: String,
    depth: usize,
}

impl Pointer {
    pub fn child(&self, name: &str) -> Self {
        Self {
            text: format!("{}/{}", self.text, escape(name)),
            depth: self.depth + 1,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The bytes that it takes as a JSON string.
    pub fn size(&self) -> usize {
        json::size(&self.text)
    }

    /// Whether a page of `limit` bytes can show any entry of `node`, which is here, and name a
    /// cut in it.
    pub fn can_name_entries(&self, node: Node<'_>, limit: usize) -> bool {
        // A key is written once as itself and once in a path, where escapes can double it.
        self.depth < DEEPEST && 2 * self.size() + 3 * node.longest_key() + PAGE_FRAME <= limit
    }

    /// Whether pages of `limit` bytes give `node`, which is here, by its items or members.
    ///
    /// Where its keys or its path are too long for that, they give its JSON as text.
    pub fn is_read_by_entries(&self, node: Node<'_>, limit: usize) -> bool {
        let fits_whole = self.size() + node.size() + PAGE_FRAME <= limit;
        node.has_entries() && (fits_whole || self.can_name_entries(node, limit))
    }
}

pub fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The names along `pointer`, whose first `/` may be left out.
pub fn names(pointer: &str) -> impl Iterator<Item = String> {
    let tokens = pointer.strip_prefix('/').unwrap_or(pointer).split('/');
    tokens
        .filter(|_| !pointer.is_empty())
        .map(|token| token.replace("~1", "/").replace("~0", "~"))
}
