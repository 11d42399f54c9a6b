//! Turns the builder into a handler, or says everything that stops it.

use std::collections::BTreeMap;
use std::time::Duration;

use rmcp::model::{self, CacheScope};
use tokio::runtime::{Builder, Handle};
use tokio::time::timeout;
use toolguide_rules::check_unsplit;

use super::{Server, Way};
use crate::budget::check_at_start;
use crate::builtin;
use crate::catalog::{Catalog, Runner};
use crate::dispatch::{Dispatcher, Wrapped};
use crate::lifecycle::Admission;
use crate::tool::no_client;
use crate::{Error, Handler, Result, text};

/// How long a wrapped handler gets to list its tools at start.
const LIST_AT_START: Duration = Duration::from_secs(10);

impl Server {
    pub(crate) async fn start(mut self, way: Way) -> Result<Handler> {
        if let Some(reason) = self.ignored_by(way) {
            return Err(Error::Setting(reason));
        }
        self.settings.is_local = matches!(way, Way::Stdio | Way::Testing);
        self.limits.requests = self.requests.unwrap_or(way.requests());
        self.shutdown.set_plan(way.plan(self.drain));
        // A wrapped handler may list only for a real caller. Its tools are checked then.
        let (handler, wrapped) = self.build().await?;
        let served = || super::budget::served(&handler.0, wrapped.unwrap_or_default());
        check_at_start(served).map_err(Error::Budget)?;
        match missing_states(&handler.0) {
            mistakes if mistakes.is_empty() => Ok(handler),
            mistakes => Err(Error::Catalog(mistakes)),
        }
    }

    /// The handler, and what its wrapped handler lists. No state is needed for this.
    pub(crate) async fn build(self) -> Result<(Handler, Result<Vec<model::Tool>>)> {
        if let Some(mistake) = self.mistake {
            return Err(Error::Setting(mistake));
        }
        if let Some((_, CacheScope::Public)) = self.settings.list_cache
            && !self.settings.visible_if.is_empty()
        {
            let reason = "a public `list_cache` would show one caller the tools that `visible_if` \
                          shows only to another; make it private";
            return Err(Error::Setting(reason.into()));
        }
        if self.settings.ranker.is_some() && !self.style.on_demand {
            let reason = "`rank_tools` ranks the search of an on-demand server; add `on_demand`";
            return Err(Error::Setting(reason.into()));
        }
        let wrapped = self.settings.wrap.as_ref().map(|make| make());
        let listed = match &wrapped {
            Some(wrapped) => list_at_start(&**wrapped).await,
            None => Ok(Vec::new()),
        };
        let catalog = Catalog::build(
            self.edition,
            self.style,
            &builtin::tools(self.style.on_demand),
            listed.as_deref().ok(),
        )?;
        let dispatcher = Dispatcher {
            catalog: catalog.into(),
            settings: self.settings.into(),
            wrapped,
            admission: Admission::new(self.limits, self.shutdown.clone()),
            shutdown: self.shutdown,
            blocking: Default::default(),
        };
        match check_unsplit(&dispatcher.info().instructions.unwrap_or_default()) {
            Ok(()) => Ok((Handler(dispatcher.into()), listed)),
            Err(mistake) => Err(Error::Catalog(vec![format!("instructions: {mistake}")])),
        }
    }
}

/// One line for each type that a tool takes and the server was not given.
fn missing_states(dispatcher: &Dispatcher) -> Vec<String> {
    let states = &dispatcher.settings.states;
    let mut missing = BTreeMap::new();
    for entry in dispatcher.catalog.authored() {
        if let Runner::Declared { tool, .. } = &entry.runner {
            for state in states.missing(tool.params) {
                missing.entry(state).or_insert(entry);
            }
        }
    }
    let given = match text::list(states.names().map(|name| format!("`{name}`"))) {
        given if given.is_empty() => given,
        given => format!(", which has only {given}"),
    };
    Vec::from_iter(missing.iter().map(|(state, entry)| {
        let (at, kind, name) = (entry.location(), entry.info.kind(), entry.info.name());
        format!("{at}: {kind} `{name}` needs a `{state}`; give one to `Server::state`{given}")
    }))
}

async fn list_at_start(wrapped: &(dyn Wrapped + 'static)) -> Result<Vec<model::Tool>> {
    let reason = match timeout(LIST_AT_START, wrapped.all_tools(&no_client::request())).await {
        Ok(Ok(list)) => return Ok(list.tools),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer in {LIST_AT_START:?}"),
    };
    let reason = format!("the wrapped handler did not list its tools: {reason}");
    Err(Error::Catalog(vec![reason]))
}

/// Runs `future` for a caller that cannot wait for it, inside a runtime or outside one.
///
/// It runs on the caller's runtime if that has a thread to spare, so that a connection which a
/// wrapped handler opens while it lists its tools still works afterwards.
pub fn block_on<T: Send>(future: impl Future<Output = T> + Send) -> Result<T> {
    let current = Handle::try_current().ok();
    let run = || match current.filter(|runtime| runtime.metrics().num_workers() > 1) {
        Some(runtime) => Ok(runtime.block_on(future)),
        None => Ok(Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(future)),
    };
    let joined = std::thread::scope(|scope| scope.spawn(run).join());
    joined
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        .map_err(Error::io("start a runtime"))
}
