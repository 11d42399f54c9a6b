//! The builder's methods for a server whose tools are searched, not listed.

use std::fmt::Display;

use futures_util::TryFutureExt;

use crate::{Search, Server};

impl Server {
    /// Lists a search and up to three runners in place of the tools, so that the first request has
    /// the same small size for any number of them.
    ///
    /// The model looks a tool up with `find_tools`, and calls it through `call_read_tool`,
    /// `call_write_tool` or `call_destructive_tool`. No runner runs a tool that may do more than
    /// its name says, and hooks, checks and logs see the real tool. Tools with `always_load` stay
    /// in the list.
    ///
    /// Claude Code, Codex and Cursor defer tools by themselves, and do better without this.
    ///
    /// ```
    /// let server = toolguide::server!().on_demand();
    /// ```
    pub fn on_demand(mut self) -> Self {
        self.style.on_demand = true;
        self
    }

    /// Orders the results of `find_tools` by `rank`, which gives names with the best first. It
    /// needs [`on_demand`](Self::on_demand).
    ///
    /// A name that the caller may not see is dropped, and a tool that the query names exactly
    /// stays first. If `rank` fails, its error is logged and the built-in order is served.
    ///
    /// ```
    /// let server = toolguide::server!().on_demand().rank_tools(|search| async move {
    ///     let mut tools = Vec::from_iter(search.by_words());
    ///     tools.sort_by_key(|tool| tool.has_tag("legacy"));
    ///     Ok::<_, String>(tools.iter().map(|tool| tool.name().to_owned()).collect())
    /// });
    /// ```
    pub fn rank_tools<E, F>(mut self, rank: impl Fn(Search) -> F + Send + Sync + 'static) -> Self
    where
        E: Display + 'static,
        F: Future<Output = Result<Vec<String>, E>> + Send + 'static,
    {
        self.settings.ranker = Some(Box::new(move |search| {
            Box::pin(rank(search).map_err(|error| error.to_string()))
        }));
        self
    }
}
