//! What an author's own ranker is given.

use std::fmt;

use futures_util::future::BoxFuture;

use crate::catalog::Visible;
use crate::{Context, ToolInfo};

/// It gives names, the best first, or the text of its error.
pub type Ranker =
    Box<dyn Fn(Search) -> BoxFuture<'static, Result<Vec<String>, String>> + Send + Sync>;

/// One call of `find_tools`, as a [`rank_tools`](crate::Server::rank_tools) function receives it.
pub struct Search {
    query: String,
    visible: Visible,
    context: Context,
}

impl Search {
    pub(super) fn new(query: &str, visible: &Visible, context: &Context) -> Self {
        Self {
            query: query.to_owned(),
            visible: visible.clone(),
            context: context.clone(),
        }
    }

    /// What the model looks for. It is never empty, and has at most 1,000 characters.
    pub fn query(&self) -> &str {
        &self.query
    }

    /// Every tool that this caller may see, in the order of their names.
    pub fn tools(&self) -> impl Iterator<Item = &ToolInfo> {
        self.visible.iter().map(|entry| &entry.info)
    }

    /// The tools that the built-in ranking finds, the best first.
    pub fn by_words(&self) -> impl Iterator<Item = &ToolInfo> {
        let (entries, _) = self.visible.search(&self.query, usize::MAX, None);
        entries.into_iter().map(|entry| &entry.info)
    }

    /// The caller and its request.
    pub fn context(&self) -> &Context {
        &self.context
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("query", &self.query)
            .finish_non_exhaustive()
    }
}
