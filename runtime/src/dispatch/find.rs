//! Stage one: the tools that a caller may know of, and the one that it names.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{self, JsonObject, ListToolsResult};

use super::Dispatcher;
use crate::catalog::Entry;
use crate::lifecycle::warn;
use crate::{Context, text};

pub struct Found {
    pub entry: Arc<Entry>,
    /// False for a name that only the wrapped handler might answer to.
    pub is_known: bool,
}

impl Dispatcher {
    /// The tool that this caller may call by `name`.
    pub(super) async fn find(&self, name: &str, context: &Context) -> Result<Found, ErrorData> {
        let known = |entry| Found {
            entry,
            is_known: true,
        };
        let is_guide_tool = name == self.catalog.guide_tool.info.name();
        if !is_guide_tool && let Some(entry) = self.named(name) {
            return match self.shows(&entry, context)? {
                true => Ok(known(entry)),
                false => Err(Box::pin(self.unknown(name, context)).await),
            };
        }
        let visible = Box::pin(self.visible(context)).await?;
        if let Some(entry) = visible.iter().find(|entry| entry.info.name() == name) {
            return Ok(known(entry.clone()));
        }
        // A wrapped handler may answer to names that it does not list. If nothing is hidden, let it.
        if self.wrapped.is_none() || self.hides_tools() || is_guide_tool {
            return Err(unknown_among(name, &visible));
        }
        let tool = model::Tool::new_with_raw(name.to_owned(), None, JsonObject::new());
        Ok(Found {
            entry: Entry::unsplit(tool).into(),
            is_known: false,
        })
    }

    /// The tool called `name`, whoever asks, if that can be told without listing the wrapped handler.
    pub fn named(&self, name: &str) -> Option<Arc<Entry>> {
        self.catalog.get(name).cloned().or_else(|| {
            let tool = self.inner().get_tool(name)?;
            self.catalog.wrapped(tool, &mut Vec::new()).map(Arc::new)
        })
    }

    fn hides_tools(&self) -> bool {
        !self.catalog.edition.selectors.is_empty() || !self.settings.visible_if.is_empty()
    }

    pub fn shows(&self, entry: &Entry, context: &Context) -> Result<bool, ErrorData> {
        let mut predicates = self.settings.visible_if.iter();
        let all = AssertUnwindSafe(|| predicates.all(|shows| shows(&entry.info, context)));
        catch_unwind(all).map_err(|_| ErrorData::internal_error("`visible_if` panicked", None))
    }

    /// The tools that this caller may know of. Lists, guides and suggestions all start here.
    pub(super) async fn visible(
        &self,
        context: &Context,
    ) -> Result<Cow<'_, [Arc<Entry>]>, ErrorData> {
        let wrapped = self.wrapped_tools(context).await?;
        self.visible_with(wrapped.tools, context)
    }

    async fn wrapped_tools(&self, context: &Context) -> Result<ListToolsResult, ErrorData> {
        match &self.wrapped {
            Some(wrapped) => wrapped.all_tools(context.request()).await,
            None => Ok(ListToolsResult::default()),
        }
    }

    fn visible_with(
        &self,
        wrapped: Vec<model::Tool>,
        context: &Context,
    ) -> Result<Cow<'_, [Arc<Entry>]>, ErrorData> {
        let mut entries = Cow::Borrowed(&self.catalog.entries[..]);
        if !wrapped.is_empty() {
            let mut mistakes = Vec::new();
            entries = self.catalog.with_wrapped(wrapped, &mut mistakes).into();
            // One bad tool in a list that changes must not take the others with it.
            for mistake in mistakes {
                warn(format_args!("a tool is left out: {mistake}"));
            }
        }
        if !self.settings.visible_if.is_empty() {
            let mut shown = Vec::new();
            for entry in entries.iter() {
                if !entry.is_built_in() && self.shows(entry, context)? {
                    shown.push(entry.clone());
                }
            }
            entries = self.catalog.completed(shown).into();
        }
        Ok(entries)
    }

    /// The answer to `tools/list`. Where it has no cache hints, rmcp adds "private, and stale at once".
    pub(super) async fn list(&self, context: &Context) -> Result<ListToolsResult, ErrorData> {
        let wrapped = self.wrapped_tools(context).await?;
        let entries = self.visible_with(wrapped.tools, context)?;
        let tools = entries.iter().map(|entry| entry.info.definition.clone());
        let mut list = ListToolsResult::with_all_items(tools.collect());
        if let Some((ttl, scope)) = self.settings.list_cache {
            list.ttl_ms = Some(ttl.as_millis().try_into().unwrap_or(u64::MAX));
            list.cache_scope = Some(scope);
        } else if self.settings.visible_if.is_empty() {
            (list.ttl_ms, list.cache_scope) = (wrapped.ttl_ms, wrapped.cache_scope);
        }
        Ok(list)
    }

    pub(super) async fn unknown(&self, name: &str, context: &Context) -> ErrorData {
        match self.visible(context).await {
            Ok(visible) => unknown_among(name, &visible),
            Err(error) => error,
        }
    }
}

fn unknown_among(name: &str, visible: &[Arc<Entry>]) -> ErrorData {
    let hint = text::did_you_mean(name, visible.iter().map(|entry| entry.info.name()));
    ErrorData::invalid_params(format!("Unknown tool {}.{hint}", text::quote(name)), None)
}
