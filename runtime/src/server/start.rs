//! Turns the builder into a handler, or says everything that stops it.

use std::collections::BTreeMap;
use std::time::Duration;

use rmcp::model;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use toolguide_rules::check_unsplit;

use crate::catalog::{Catalog, Runner};
use crate::dispatch::{Shared, Wrapped};
use crate::tool::no_client;
use crate::{Error, Handler, Result, Server, text};

/// How long a wrapped handler gets to list its tools at start.
const LIST_AT_START: Duration = Duration::from_secs(10);

impl Handler {
    pub(crate) async fn start(server: Server) -> Result<Self> {
        crate::budget::warn_of_unpinned_tools(server.pinned_tools);
        // A wrapped handler may list only for a real caller. Its tools are checked then.
        let (handler, _) = Self::build(server).await?;
        let Shared {
            catalog, settings, ..
        } = &*handler.0;
        let mut missing = BTreeMap::new();
        for entry in &catalog.entries {
            if let Runner::Declared { signature, .. } = &entry.runner {
                for state in signature.missing_states(&settings.states) {
                    missing.entry(state).or_insert(entry);
                }
            }
        }
        let given = settings
            .states
            .values()
            .map(|(name, _)| format!("`{name}`"));
        let given = match text::list(given) {
            given if given.is_empty() => given,
            given => format!(", which has only {given}"),
        };
        let mistakes = Vec::from_iter(missing.iter().map(|(state, entry)| {
            let (at, name) = (entry.location(), entry.info.name());
            format!("{at}: tool `{name}` needs a `{state}`; give one to `Server::state`{given}")
        }));
        mistakes
            .is_empty()
            .then_some(handler)
            .ok_or(Error::Catalog(mistakes))
    }

    /// The handler, and what its wrapped handler lists. No state is needed for this.
    pub(crate) async fn build(server: Server) -> Result<(Self, Result<Vec<model::Tool>>)> {
        if let Some(mistake) = server.mistake {
            return Err(Error::Setting(mistake.into()));
        }
        let wrapped = server.settings.wrap.as_ref().map(|make| make());
        let listed = match &wrapped {
            Some(wrapped) => list_at_start(&**wrapped).await,
            None => Ok(Vec::new()),
        };
        let catalog = Catalog::build(server.edition, server.style, listed.as_deref().ok())?;
        let shared = Shared {
            catalog: catalog.into(),
            settings: server.settings.into(),
            wrapped,
            writes: TaskTracker::new(),
            closing: CancellationToken::new(),
            stopping: CancellationToken::new(),
            blocking: Default::default(),
        };
        match check_unsplit(&shared.info().instructions.unwrap_or_default()) {
            Ok(()) => Ok((Self(shared.into()), listed)),
            Err(mistake) => Err(Error::Catalog(vec![format!("instructions: {mistake}")])),
        }
    }
}

async fn list_at_start(wrapped: &(dyn Wrapped + 'static)) -> Result<Vec<model::Tool>> {
    let reason = match timeout(LIST_AT_START, wrapped.all_tools(&no_client::request())).await {
        Ok(Ok(tools)) => return Ok(tools),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer in {LIST_AT_START:?}"),
    };
    let reason = format!("the wrapped handler did not list its tools: {reason}");
    Err(Error::Catalog(vec![reason]))
}
