//! The builder that says what a server serves.

mod answers;
mod budget;
mod confirm;
#[cfg(feature = "http")]
mod http;
mod limits;
#[cfg(feature = "oauth")]
mod oauth;
mod on_demand;
mod start;
mod way;

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServerHandler;
use rmcp::model::CacheScope;

#[cfg(feature = "http")]
pub(crate) use http::HttpSettings;
pub(crate) use start::block_on;
pub(crate) use way::Way;

use crate::answer::Keeper;
use crate::catalog::{Edition, Selector, Style};
use crate::dispatch::{Factory, Settings};
use crate::lifecycle::Limits;
use crate::{Call, Context, Handler, Outcome, Result, Shutdown, ToolInfo};

/// An MCP server for every [`#[mcp_tool]`](crate::mcp_tool) in the program.
///
/// Start with [`server!`](crate::server!), add settings, and end with
/// [`run`](Self::run) or [`pin_budget`](Self::pin_budget). Nothing is checked until then.
#[must_use = "a server does nothing until it is run"]
pub struct Server {
    pub(crate) settings: Settings,
    pub(crate) edition: Edition,
    pub(crate) style: Style,
    pub(crate) limits: Limits,
    /// The defaults of these two depend on the way of serving.
    requests: Option<usize>,
    pub(crate) drain: Option<Duration>,
    shutdown: Shutdown,
    /// The settings that only some ways of serving can honour.
    particular: Vec<(&'static str, &'static [Way])>,
    mistake: Option<String>,
    #[cfg(feature = "http")]
    pub(crate) http: HttpSettings,
}

pub(crate) fn strings(items: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}

impl Server {
    /// A server that gives clients this name and version.
    pub fn new(name: &str, version: &str) -> Self {
        Self {
            settings: Settings {
                name: name.into(),
                version: version.into(),
                ignored: strings(["wait_for_previous", "toolCallId"]),
                answers: Keeper::new(name),
                ..Settings::default()
            },
            edition: Edition::default(),
            style: Style::default(),
            limits: Limits::default(),
            requests: None,
            drain: None,
            shutdown: Shutdown::default(),
            particular: Vec::new(),
            mistake: None,
            #[cfg(feature = "http")]
            http: HttpSettings::default(),
        }
    }

    /// Text that clients may put in the model's context. The budget pins it too.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.settings.instructions = Some(toolguide_rules::plain(&text.into()));
        self
    }

    /// Holds `value` for tools that take [`State<T>`](crate::State), or `&self` of that type.
    ///
    /// An `Arc<T>` serves as a `T`. There is one value for each type: the last one given.
    pub fn state<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.settings.states.share(value);
        self
    }

    /// Makes a `T` for each call of a tool that takes [`State<T>`](crate::State), or `&self` of
    /// that type. An error ends the call as the tool's own would.
    ///
    /// ```
    /// struct Api {
    ///     user: String,
    /// }
    ///
    /// let server = toolguide::server!().state_per_call(async |context| {
    ///     let user = context.identity().ok_or("Sign in first.")?.subject().to_owned();
    ///     Ok::<_, &str>(Api { user })
    /// });
    /// ```
    pub fn state_per_call<T, E, F>(
        mut self,
        make: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        T: Send + Sync + 'static,
        E: Display + 'static,
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        self.settings.states.make_per_call(make);
        self
    }

    /// Also serves an existing rmcp server.
    ///
    /// Markers in its tools' descriptions are split, capped and pinned. Its
    /// schemas and arguments are otherwise untouched, its list is read afresh for
    /// each request, and prompts, resources and the rest pass through.
    ///
    /// Every caller shares this one handler, as they share a [`State`](crate::State).
    pub fn wrap(self, handler: impl ServerHandler) -> Self {
        let handler = Arc::new(handler);
        self.wrap_with(Box::new(move || handler.clone()))
    }

    /// [`wrap`](Self::wrap), for a handler that keeps something of its caller's.
    ///
    /// Over HTTP, `make` runs for each session, as it does in rmcp's `StreamableHttpService`.
    /// Protocol 2026-07-28 has no sessions, so there it runs for each request.
    pub fn wrap_per_session<H: ServerHandler>(
        self,
        make: impl Fn() -> H + Send + Sync + 'static,
    ) -> Self {
        self.wrap_with(Box::new(move || Arc::new(make())))
    }

    fn wrap_with(mut self, factory: Factory) -> Self {
        if self.settings.wrap.replace(factory).is_some() {
            let reason =
                "`wrap` is called twice, and a server wraps one handler; merge their routers";
            self.mistake = Some(reason.into());
        }
        self
    }

    /// Serves only the tools that have one of these tags.
    ///
    /// This and the next four methods make an *edition*. A tool that is left out
    /// is absent from list, call, guide and budget alike. A tag, name or module
    /// that matches no tool is an error.
    pub fn with_tags(self, tags: impl IntoIterator<Item: Into<String>>) -> Self {
        self.select(Selector::WithTags(strings(tags)))
    }

    /// Leaves out the tools that have one of these tags.
    pub fn without_tags(self, tags: impl IntoIterator<Item: Into<String>>) -> Self {
        self.select(Selector::WithoutTags(strings(tags)))
    }

    /// Leaves out the tools with these names.
    pub fn without_tools(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.select(Selector::WithoutTools(strings(names)))
    }

    /// Serves only the tools declared in this module or below it, such as
    /// `module_path!()` or `"my_tools::disks"`.
    ///
    /// Call it again to add a module. Wrapped tools have none, and stay.
    pub fn within(mut self, module_path: &str) -> Self {
        self.edition.modules.push(module_path.into());
        self
    }

    /// Serves only the tools that are marked `read_only`.
    pub fn read_only(self) -> Self {
        self.select(Selector::ReadOnly)
    }

    fn select(mut self, selector: Selector) -> Self {
        self.edition.selectors.push(selector);
        self
    }

    /// Hides the tools for which `predicate` is false, from list, call and guide alike.
    ///
    /// It is asked about declared prompts and resources too; see [`ToolInfo::kind`].
    ///
    /// ```
    /// #[derive(Clone)]
    /// struct Admin;
    ///
    /// let server = toolguide::server!().visible_if(|tool, caller| {
    ///     !tool.has_tag("admin") || caller.extensions().get::<Admin>().is_some()
    /// });
    /// ```
    pub fn visible_if(
        mut self,
        predicate: impl Fn(&ToolInfo, &Context) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.settings.visible_if.push(Box::new(predicate));
        self
    }

    /// Runs `hook` around every call, to authorize, log or rewrite it. The first hook is outermost.
    ///
    /// ```
    /// let server = toolguide::server!().around(|call| async move {
    ///     let name = call.tool().name().to_owned();
    ///     let start = std::time::Instant::now();
    ///     let outcome = call.run().await;
    ///     eprintln!("{name} took {:?}", start.elapsed());
    ///     outcome
    /// });
    /// ```
    pub fn around<F>(mut self, hook: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        self.settings
            .hooks
            .push(Box::new(move |call| Box::pin(hook(call))));
        self
    }

    /// Tells clients how long they may keep `tools/list`, and whether callers may share it.
    ///
    /// By default it is private and stale at once, unless a wrapped handler says otherwise.
    pub fn list_cache(mut self, ttl: Duration, scope: CacheScope) -> Self {
        self.settings.list_cache = Some((ttl, scope));
        self
    }

    /// Ignores these arguments, which some client adds to every call, unless a tool declares them.
    ///
    /// `wait_for_previous` and `toolCallId` are always ignored.
    pub fn ignore_arguments(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings.ignored.extend(strings(names));
        self
    }

    /// States defaults in descriptions, for clients that drop or refuse the `default` keyword.
    pub fn strip_defaults(mut self) -> Self {
        self.style.strip_defaults = true;
        self
    }

    /// Serves head, guide and topics joined, and no `get_tool_guide`, for clients
    /// that load tools on demand.
    pub fn full_descriptions(mut self) -> Self {
        self.style.full_descriptions = true;
        self
    }

    /// Builds the catalog, for a transport of your own.
    ///
    /// # Errors
    ///
    /// If the tools cannot be served as declared, a tool's [`State`](crate::State) is missing, or
    /// a setting is one of our own transports', such as `bearer_token`.
    pub fn into_handler(self) -> Result<Handler> {
        block_on(self.start(Way::Handler))?
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.settings.name)
            .finish_non_exhaustive()
    }
}

/// What `server!` expands to.
pub fn server(name: &str, version: &str, module: &str) -> Server {
    let krate = module.split("::").next().unwrap_or(module);
    let mut server = Server::new(name, version);
    server.edition.own_crates = vec![krate.into(), name.replace('-', "_")];
    server
}
