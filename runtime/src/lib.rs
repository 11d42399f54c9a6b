//! Declare MCP tools as plain functions, and keep what they cost a model small.
//!
//! A client hands every tool definition to the model before its first question.
//! With toolguide you write the whole description in one place. `tools/list`
//! serves only its **head**, the model asks for the **guide** when it needs it,
//! and a **budget** file pins every size, so the list cannot grow unnoticed.
//!
//! # A server
//!
//! ```no_run
//! use toolguide::mcp_tool;
//!
//! #[mcp_tool(
//!     description = "Lists slow queries, slowest first. Queries under 500 ms are never listed. \
//!                    <<GUIDE>> Durations include time spent waiting for locks.",
//!     read_only
//! )]
//! async fn slow_queries(
//!     /// Database to read.
//!     database: String,
//!     /// Most rows to return. <<GUIDE>> Rows past the limit are counted in `omitted`.
//!     #[arg(default = 20, min = 1, max = 100)]
//!     limit: u32,
//! ) -> Result<String, std::io::Error> {
//!     Ok(format!("{database}: {limit}"))
//! }
//!
//! fn main() -> toolguide::Result<()> {
//!     toolguide::server!().run()
//! }
//! ```
//!
//! Nothing registers the tool: [`server!`] finds every [`#[mcp_tool]`](mcp_tool)
//! in the program. A misspelt marker or an oversized head does not compile, and
//! a call with wrong arguments never reaches the function.
//!
//! # A budget
//!
//! Add toolguide under `[build-dependencies]` too, and give `build.rs` the same tools:
//!
//! ```no_run
//! # #[cfg(false)]
//! #[allow(dead_code)]
//! #[path = "src/tools.rs"]
//! mod tools;
//!
//! fn main() -> toolguide::Result<()> {
//!     toolguide::server!().pin_budget("mcp-budget.txt")
//! }
//! ```
//!
//! The first build writes the file. From then on a build fails when a served
//! size changes, until `TOOLGUIDE_BUDGET=update cargo build` accepts it. Guides
//! are free to grow. [`Server::assert_budget`] does the same from a test.
//!
//! # Where to go next
//!
//! | To | See |
//! |---|---|
//! | share a guide among tools | [`topic!`] |
//! | return structured data | [`Json`] |
//! | serve prompts and resources | [`macro@mcp_prompt`], [`macro@mcp_resource`] |
//! | keep a long answer from flooding a model | [`Server::answer_limit`] |
//! | reach a database or a client | [`State`], [`macro@mcp_tools`], [`Context`] |
//! | serve a subset, add hooks, or adopt an rmcp server | [`Server`] |
//! | serve HTTP | `Server::serve_http`, with the `http` feature |
//! | test tools | [`testing`] |
//!
//! # Caveats
//!
//! - The linker drops a crate that nobody names, and its tools with it. Write
//!   `use my_tools as _;`.
//! - The macros expand to paths under `::toolguide`. If you rename the
//!   dependency, add `extern crate new_name as toolguide;` to the crate root.
//! - toolguide turns on `serde_json`'s `preserve_order` and `float_roundtrip`
//!   features, so that parameters keep their order and numbers their value.

mod answer;
#[cfg(feature = "http")]
mod auth;
mod budget;
mod builtin;
mod catalog;
mod check;
mod decode;
mod dispatch;
mod error;
mod json;
mod lifecycle;
mod schema;
mod search;
mod server;
pub mod testing;
mod text;
mod tool;
mod transport;

#[cfg(feature = "redis")]
pub use answer::RedisStore;
pub use answer::{AnswerStore, StoreError};
#[cfg(feature = "oauth")]
pub use auth::OAuth;
#[cfg(feature = "http")]
pub use auth::Rejection;
pub use builtin::Search;
pub use catalog::{Kind, ToolInfo};
pub use dispatch::{Call, Handler};
pub use error::{BudgetError, Error, Result};
pub use lifecycle::Shutdown;
pub use server::Server;
pub use tool::context::Context;
pub use tool::extensions::Extensions;
pub use tool::identity::Identity;
pub use tool::nullable::Nullable;
pub use tool::output::{Json, Outcome};
pub use tool::state::State;
pub use tool::topic::Topic;
pub use {rmcp, schemars, serde, serde_json};

/// Declares a function as a tool. It stays an ordinary function.
///
/// ```
/// /// Deletes a branch. Unmerged work is lost.
/// ///
/// /// <<GUIDE>>
/// ///
/// /// The remote branch is left alone.
/// #[toolguide::mcp_tool(destructive, head_says = ["Unmerged work is lost"])]
/// fn delete_branch(
///     /// The branch's short name.
///     #[arg(min = 1, alias = "branch")]
///     name: &str,
/// ) -> String {
///     format!("Deleted {name}.")
/// }
/// ```
///
/// # Keys
///
/// | Key | Meaning |
/// |---|---|
/// | `description` | A constant `&str`. The default is the doc comment. One `<<GUIDE>>` splits it. |
/// | `name`, `title` | `name` defaults to the function's. |
/// | `read_only`, `destructive`, `idempotent`, `open_world` | MCP annotations: bare, or `= false`. |
/// | `topics = [CONST, …]` | [Shared guides](topic!) that come with this tool's. |
/// | `head_says = ["…", …]` | Phrases that must stay in the head. |
/// | `tags = ["…", …]` | For [editions](Server::with_tags). |
/// | `scopes = ["…", …]` | OAuth scopes that a caller over HTTP must have. |
/// | `confirm = "Delete {id}?"` | Asks the user before the tool runs. Braces name parameters; `{{` and `}}` show a brace. |
/// | `answer_limit = N` | Its own limit on an answer, in bytes: 2,048 or more. |
/// | `newest_last` | A shortened answer keeps the end of a list or text, not the start. |
/// | `guide_first` | It runs only once the model has read its guide. That needs a topic, or a marker in its description or a parameter's doc. |
/// | `always_load` | Asks clients that load tools on demand to keep this one loaded. |
/// | `lenient` | For types that accept more than they advertise. Unknown keys are dropped, and constraints still hold. |
/// | `meta`, `icons`, `input_schema` | Any `Serialize` expression, served as given. |
///
/// # Parameters
///
/// A parameter is any `DeserializeOwned + JsonSchema` type, `&str`, [`Nullable`],
/// [`State`] or [`Context`]. Its doc comment is its description, and may hold a marker.
///
/// | `#[arg(…)]` | Meaning |
/// |---|---|
/// | `default = 20` | A literal is the wire value. Any other expression is serialized. Bare, it is `Default::default()`. |
/// | `min`, `max` | Bounds on the value, length or item count. |
/// | `rename = "…"` | The advertised name. |
/// | `alias = "…"` | Another name that is accepted and not advertised. It may repeat. |
/// | `flatten` | The struct's fields become parameters. |
///
/// # Results
///
/// Text, a number, `bool`, `()`, [`Json`], rmcp's content and result types, or a
/// `Result` of those. An `Err` reaches the model as `isError` with its text
/// and its causes, except [`rmcp::ErrorData`], which stays a protocol error.
///
/// A plain `fn` runs on the blocking pool, so it cannot stall other calls.
///
/// # Caps
///
/// A tool with a marker or a topic has a guide. Its served head is at most 1,000
/// characters, each served parameter description 200, and its guide with its
/// topics 24,000. Any other tool is served whole.
pub use toolguide_macros::mcp_tool;

/// Declares a function as a prompt, which a user picks in a client.
///
/// ```
/// /// Reviews a slow query.
/// #[toolguide::mcp_prompt]
/// fn review(/** The SQL text. */ query: String) -> String {
///     format!("Explain why this is slow, and propose an index:\n{query}")
/// }
/// ```
///
/// Parameters are [a tool's](mcp_tool#parameters), and so are the keys `description`, `name`,
/// `title`, `tags`, `scopes`, `meta` and `icons`. Clients complete an enum or a `bool`.
///
/// It returns text or rmcp's `ContentBlock` as the user's message, a `PromptMessage`, a `Vec` of
/// blocks or messages, `GetPromptResult`, `InputRequiredResult`, or a `Result` of those.
pub use toolguide_macros::mcp_prompt;

/// Declares a function as a resource, or as a resource template if its `uri` has variables.
///
/// ```
/// /// One of the team's notes.
/// #[toolguide::mcp_resource(uri = "notes://{id}", mime_type = "text/markdown")]
/// fn note(id: usize) -> Option<&'static str> {
///     ["# Welcome"].get(id).copied()
/// }
/// ```
///
/// `{name}` matches within one segment, and `{+name}` any text. Each variable is one parameter.
/// Its value is percent-decoded once and checked as a tool's argument is, and a `..` segment in
/// it is refused. The other keys are [a prompt's](mcp_prompt).
///
/// It returns text, bytes, [`Json`], rmcp's `ResourceContents` or a `Vec` of them,
/// `ReadResourceResult`, `InputRequiredResult`, or an `Option` or a `Result` of those. `None`
/// means that there is no such resource.
pub use toolguide_macros::mcp_resource;

/// Lets the tools, prompts and resources of an `impl` block take `&self`.
///
/// The receiver is the value of that type given to [`Server::state`].
///
/// ```
/// use toolguide::{mcp_tool, mcp_tools};
///
/// struct Library {
///     books: Vec<String>,
/// }
///
/// #[mcp_tools]
/// impl Library {
///     /// Counts the books.
///     #[mcp_tool(read_only)]
///     fn count_books(&self) -> usize {
///         self.books.len()
///     }
/// }
///
/// let server = toolguide::server!().state(Library { books: Vec::new() });
/// ```
///
/// A generic block names the type that is served: `#[mcp_tools(S = Postgres)]` on
/// `impl<S: Store> Service<S>`.
pub use toolguide_macros::mcp_tools;

/// Declares guides that several tools share.
///
/// A topic is served with the guide of each tool that names it, once per answer.
///
/// ```
/// toolguide::topic! {
///     pub const EMPTY_WINDOWS = {
///         name: "empty_windows",
///         summary: "What an empty answer does and does not prove.",
///         guide: "Samples are taken once a minute, so a shorter event can be missed.",
///     };
/// }
///
/// /// Lists lock waits of the last hour.
/// #[toolguide::mcp_tool(read_only, topics = [EMPTY_WINDOWS])]
/// fn lock_waits() -> String {
///     String::new()
/// }
/// ```
pub use toolguide_macros::topic;

/// [`Server::new`] with the calling package's name and version.
#[macro_export]
macro_rules! server {
    () => {
        $crate::__private::server(
            ::core::env!("CARGO_PKG_NAME"),
            ::core::env!("CARGO_PKG_VERSION"),
            ::core::module_path!(),
        )
    };
}

/// What the macros expand to. It is not public API.
#[doc(hidden)]
pub mod __private {
    pub use std::boxed::Box;
    pub use std::string::String;

    pub use inventory::submit;
    pub use toolguide_rules as rules;

    pub use crate::json::to_value;
    pub use crate::server::server;
    pub use crate::tool::descriptor::{Args, Async, Blocking, Param, Running, Tool, Wire, by_tool};
    pub use crate::tool::offer::{Offer, by_prompt, by_resource, check_uri};
    pub use crate::tool::output::{Returns, WithoutCauses};
    pub use crate::tool::topic::{check_guide, topic};
}
