//! What `#[mcp_tool]` expands to: plain data about a tool, and a way to call it.

use std::any::Any;
use std::slice;

use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::tool::output::{Convert, Output, ToolOutput};
use crate::tool::parameter::{Parameter, SchemaFn, Source};
use crate::{State, Topic};

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub title: Option<&'static str>,
    pub params: &'static [Param],
    pub body: &'static dyn Body,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
    pub always_load: bool,
    pub lenient: bool,
    /// In bytes, and at least `ANSWER_LIMIT_FLOOR`.
    pub answer_limit: Option<usize>,
    pub newest_last: bool,
    pub guide_first: bool,
    pub scopes: &'static [&'static str],
    /// The template of a [`Question`](toolguide_rules::Question).
    pub confirm: Option<&'static str>,
    pub topics: &'static [Topic],
    pub tags: &'static [&'static str],
    pub meta: Option<Wire>,
    pub icons: Option<Wire>,
    pub input_schema: Option<Wire>,
}

inventory::collect!(Tool);

impl Tool {
    /// The values of the keys that are not written.
    pub const PLAIN: Self = Self {
        name: "",
        description: "",
        title: None,
        params: &[],
        body: &Blocking::<()>(|_| (), by_tool(None)),
        module: "",
        file: "",
        line: 0,
        read_only: None,
        destructive: None,
        idempotent: None,
        open_world: None,
        always_load: false,
        lenient: false,
        answer_limit: None,
        newest_last: false,
        guide_first: false,
        scopes: &[],
        confirm: None,
        topics: &[],
        tags: &[],
        meta: None,
        icons: None,
        input_schema: None,
    };
}

pub struct Param {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) source: &'static Source,
    pub(crate) default: Option<Wire>,
    pub(crate) min: Option<Wire>,
    pub(crate) max: Option<Wire>,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) flatten: bool,
}

impl Param {
    pub const fn of<T: Parameter>(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, doc, T::SOURCE)
    }

    const fn new(name: &'static str, doc: &'static str, source: &'static Source) -> Self {
        Self {
            name,
            doc,
            source,
            default: None,
            min: None,
            max: None,
            aliases: &[],
            flatten: false,
        }
    }

    pub const fn default(mut self, value: Wire) -> Self {
        self.default = Some(value);
        self
    }

    pub const fn min(mut self, value: Wire) -> Self {
        self.min = Some(value);
        self
    }

    pub const fn max(mut self, value: Wire) -> Self {
        self.max = Some(value);
        self
    }

    pub const fn aliases(mut self, names: &'static [&'static str]) -> Self {
        self.aliases = names;
        self
    }

    pub const fn flatten(mut self) -> Self {
        self.flatten = true;
        self
    }
}

/// A JSON value that an attribute states.
#[derive(Clone, Copy)]
pub enum Wire {
    Text(&'static str),
    Json(&'static str),
    Computed(fn() -> serde_json::Result<Value>),
}

impl Wire {
    pub(crate) fn value(self, key: &str) -> Result<Value, String> {
        match self {
            Self::Text(text) => Ok(text.into()),
            Self::Json(json) => serde_json::from_str(json),
            Self::Computed(compute) => compute(),
        }
        .map_err(|error| format!("`{key}` is not JSON: {error}"))
    }
}

/// One parameter's value, of the type that its [`Param`] names.
pub type Argument = Box<dyn Any + Send>;

/// The arguments of one call, in order. They are decoded already, so a shim cannot fail.
pub struct Args<'a>(slice::IterMut<'a, Option<Argument>>);

const IN_STEP: &str = "the macro writes the shim from the same parameters as the descriptor";

impl<'a> Args<'a> {
    pub(crate) fn new(arguments: &'a mut [Option<Argument>]) -> Self {
        Self(arguments.iter_mut())
    }

    fn next(&mut self) -> &'a mut Option<Argument> {
        self.0.next().expect(IN_STEP)
    }

    fn lent<T: 'static>(&mut self) -> &'a T {
        self.next()
            .as_ref()
            .and_then(|any| any.downcast_ref())
            .expect(IN_STEP)
    }

    pub fn owned<T: 'static>(&mut self) -> T {
        match self.next().take().map(|any| any.downcast()) {
            Some(Ok(value)) => *value,
            _ => unreachable!("{IN_STEP}"),
        }
    }

    pub fn str(&mut self) -> &'a str {
        self.lent::<String>()
    }

    pub fn optional_str(&mut self) -> Option<&'a str> {
        self.lent::<Option<String>>().as_deref()
    }

    pub fn receiver<T: 'static>(&mut self) -> &'a T {
        self.lent::<State<T>>()
    }
}

/// A shim with its return type erased. It is compiled once per return type, not per tool.
pub trait Body: Sync {
    fn output_schema(&self) -> Option<SchemaFn>;
    fn blocks(&self) -> bool;
    /// Calls the function. If it [`blocks`](Self::blocks), it has ended when this returns.
    fn start<'a>(&self, args: &mut Args<'a>) -> BoxFuture<'a, Output>;
}

/// The function's own future. A wrapper around it would be compiled once per tool.
pub type Running<'a, R> = Box<dyn Future<Output = R> + Send + 'a>;

pub struct Async<R>(
    pub for<'a> fn(&mut Args<'a>) -> Running<'a, R>,
    pub Returned<R>,
);

pub struct Blocking<R>(pub for<'a> fn(&mut Args<'a>) -> R, pub Returned<R>);

/// What becomes of a return value. Only the functions that make one have a bound, so that a wrong
/// return type is reported once, and on that type.
pub struct Returned<R> {
    convert: fn(R) -> Output,
    schema: Option<SchemaFn>,
}

pub const fn by_tool<R: ToolOutput>(with_causes: Convert<R>) -> Returned<R> {
    Returned::new(with_causes, R::into_output, R::SCHEMA)
}

impl<R> Returned<R> {
    pub(super) const fn new(
        with_causes: Convert<R>,
        otherwise: fn(R) -> Output,
        schema: Option<SchemaFn>,
    ) -> Self {
        let convert = match with_causes {
            Some(convert) => convert,
            None => otherwise,
        };
        Self { convert, schema }
    }
}

impl<R: 'static> Body for Async<R> {
    fn output_schema(&self) -> Option<SchemaFn> {
        self.1.schema
    }

    fn blocks(&self) -> bool {
        false
    }

    fn start<'a>(&self, args: &mut Args<'a>) -> BoxFuture<'a, Output> {
        let running = Box::into_pin(self.0(args));
        let convert = self.1.convert;
        Box::pin(async move { convert(running.await) })
    }
}

impl<R: 'static> Body for Blocking<R> {
    fn output_schema(&self) -> Option<SchemaFn> {
        self.1.schema
    }

    fn blocks(&self) -> bool {
        true
    }

    fn start<'a>(&self, args: &mut Args<'a>) -> BoxFuture<'a, Output> {
        let convert = self.1.convert;
        Box::pin(std::future::ready(convert(self.0(args))))
    }
}
