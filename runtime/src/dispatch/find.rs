//! Stage one: the tools that a caller may know of, and the one that it names.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{self, JsonObject, ListToolsResult};
use toolguide_rules::CATALOG_META;

use super::Dispatcher;
use crate::builtin::find::add_overview;
use crate::catalog::{Builtin, Entry, Visible};
use crate::lifecycle::warn;
use crate::{Context, text};

#[derive(Clone)]
pub struct Found {
    pub entry: Arc<Entry>,
    /// False for a name that only the wrapped handler might answer to.
    pub is_known: bool,
}

impl Found {
    pub fn known(entry: Arc<Entry>) -> Self {
        Self {
            entry,
            is_known: true,
        }
    }
}

impl Dispatcher {
    /// The tool that this caller may call by `name`.
    pub(super) async fn find(&self, name: &str, context: &Context) -> Result<Found, ErrorData> {
        if let Some(entry) = self.shown(name, context)? {
            return Ok(Found::known(entry));
        }
        let visible = Box::pin(self.visible(context)).await?;
        if let Some(entry) = self.catalog.among(&visible, name) {
            return Ok(Found::known(entry.clone()));
        }
        // A wrapped handler may answer to names that it does not list. If nothing is hidden, let it.
        if self.wrapped.is_none() || self.hides_tools() || self.catalog.get(name).is_some() {
            return Err(self.unknown_among(name, &visible));
        }
        let tool = model::Tool::new_with_raw(name.to_owned(), None, JsonObject::new());
        Ok(Found {
            entry: Entry::unsplit(tool).into(),
            is_known: false,
        })
    }

    /// The tool called `name`, if this caller may see it and that can be told without a list.
    pub(super) fn shown(
        &self,
        name: &str,
        context: &Context,
    ) -> Result<Option<Arc<Entry>>, ErrorData> {
        let Some(entry) = self.named(name) else {
            return Ok(None);
        };
        let is_shown = match entry.builtin() {
            // It is served only to a caller who can see a guide.
            Some(Builtin::Guide) => false,
            Some(_) => true,
            None => self.shows(&entry, context)?,
        };
        Ok(is_shown.then_some(entry))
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

    /// The authors' tools that this caller may know of.
    pub(super) async fn visible(&self, context: &Context) -> Result<Visible, ErrorData> {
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
    ) -> Result<Visible, ErrorData> {
        let mut mistakes = Vec::new();
        let listing = self.catalog.listing(wrapped, &mut mistakes);
        // One bad tool in a list that changes must not take the others with it.
        for mistake in mistakes {
            warn(format_args!("a tool is left out: {mistake}"));
        }
        match self.settings.visible_if.is_empty() {
            true => Ok(Visible::all(listing)),
            false => Visible::only(listing, |entry| self.shows(entry, context)),
        }
    }

    /// The answer to `tools/list`. Where it has no cache hints, rmcp adds "private, and stale at once".
    pub(super) async fn list(&self, context: &Context) -> Result<ListToolsResult, ErrorData> {
        let wrapped = self.wrapped_tools(context).await?;
        let visible = self.visible_with(wrapped.tools, context)?;
        if self.catalog.is_on_demand() && context.meta().get(CATALOG_META) == Some(&true.into()) {
            // It has no cache hints, so that no cache takes it for the list.
            let entries = self.catalog.whole(&visible).into_iter();
            let tools = entries.map(|entry| entry.info.definition.clone());
            let mut list = ListToolsResult::with_all_items(tools.collect());
            let meta = list.meta.get_or_insert_default();
            meta.insert(CATALOG_META.into(), true.into());
            return Ok(list);
        }
        let mut list = ListToolsResult::with_all_items(self.definitions(&visible));
        if let Some((ttl, scope)) = self.settings.list_cache {
            list.ttl_ms = Some(ttl.as_millis().try_into().unwrap_or(u64::MAX));
            list.cache_scope = Some(scope);
        } else if self.settings.visible_if.is_empty() {
            (list.ttl_ms, list.cache_scope) = (wrapped.ttl_ms, wrapped.cache_scope);
        }
        Ok(list)
    }

    /// The tools of `tools/list`, for a caller who sees `visible`.
    pub fn definitions(&self, visible: &Visible) -> Vec<model::Tool> {
        let define = |entry: &Entry| {
            let mut definition = entry.info.definition.clone();
            if entry.builtin() == Some(Builtin::Find) {
                add_overview(&mut definition, visible);
            }
            definition
        };
        self.catalog
            .listed(visible)
            .into_iter()
            .map(define)
            .collect()
    }

    pub(super) async fn unknown(&self, name: &str, context: &Context) -> ErrorData {
        match self.visible(context).await {
            Ok(visible) => self.unknown_among(name, &visible),
            Err(error) => error,
        }
    }

    fn unknown_among(&self, name: &str, visible: &Visible) -> ErrorData {
        let listed = self.catalog.listed(visible).into_iter();
        let builtins = listed.filter(|entry| entry.builtin().is_some());
        let entries = visible.iter().map(|entry| &**entry).chain(builtins);
        let hint = text::did_you_mean(name, entries.map(|entry| entry.info.name()));
        ErrorData::invalid_params(format!("Unknown tool {}.{hint}", text::quote(name)), None)
    }
}
