//! Code that calls a tool's method itself, as tests and other tools do.

use std::ops::Range;

use syn::Expr;

use super::index::{Index, callee, locals};
use super::server::Server;
use super::tool::Tool;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, Scope, expr_path, mentions, wrapped};

/// A call of a method or an associated function.
struct Call<'e> {
    name: String,
    receiver: Receiver<'e>,
    args: Vec<&'e Expr>,
}

enum Receiver<'e> {
    Value(&'e Expr),
    Type(String),
}

impl<'e> Call<'e> {
    fn of(node: Node<'e>, scope: Scope) -> Option<Self> {
        let (name, receiver, args) = match node {
            Node::Expr(Expr::MethodCall(it)) => (
                it.method.to_string(),
                Receiver::Value(&it.receiver),
                &it.args,
            ),
            Node::Expr(Expr::Call(it)) => {
                let (owner, name) = callee(expr_path(&it.func)?, scope);
                (name, Receiver::Type(owner?), &it.args)
            }
            _ => return None,
        };
        Some(Self {
            name,
            receiver,
            args: args.iter().collect(),
        })
    }

    /// Its arguments after the receiver, if it calls `tool`.
    fn arguments(
        &self,
        index: &Index,
        source: &Source,
        scope: Scope,
        server: &Server,
        tool: &Tool,
    ) -> Option<&[&'e Expr]> {
        let sig = &tool.method.sig;
        let takes_self = usize::from(sig.receiver().is_some());
        let (owner, skipped) = match &self.receiver {
            _ if sig.ident != self.name => return None,
            Receiver::Value(value) => (index.type_of(source, value, scope), 0),
            Receiver::Type(owner) => (Some(owner.clone()), takes_self),
        };
        let args = self
            .args
            .get(skipped..)
            .filter(|it| it.len() + takes_self == sig.inputs.len())?;
        // A tool often shares its name with a method of the client that it calls.
        let is_only = || {
            let mut others = index
                .functions(&self.name)
                .iter()
                .filter(|it| it.owner.is_some());
            others.all(|it| std::ptr::eq(it.sig, sig) || !mentions(&it.sig.inputs, "Parameters"))
        };
        let is_wrapped = args.iter().any(|arg| wrapped(arg, "Parameters").is_some());
        let is_ours = owner.is_some_and(|owner| server.is(index, source, &owner));
        (is_ours || is_wrapped && is_only()).then_some(args)
    }
}

/// Keeps the tools whose callers could not be given a `Context`.
pub fn check(index: &Index, server: &Server, tools: &mut [Tool]) {
    for source in &index.project.sources {
        let may_be_called = |tool: &Tool| tool.takes_context && tool.reason.is_none();
        if !tools.iter().any(may_be_called) {
            return;
        }
        source.walk(|node, scope| {
            let Some(call) = Call::of(node, scope) else {
                return;
            };
            for tool in tools.iter_mut().filter(|tool| may_be_called(tool)) {
                if let Some([first, ..]) = call.arguments(index, source, scope, server, tool) {
                    let place = source.place(first);
                    tool.stay(&format!(
                        "it is called with a part of rmcp's request in {place}"
                    ));
                }
            }
        });
    }
}

/// Takes `Parameters` off the arguments of the tools that are converted.
pub fn rewrite<'a>(index: &Index, tools: impl Iterator<Item = (&'a Server<'a>, &'a Tool<'a>)>) {
    let tools: Vec<_> = tools
        .map(|(server, it)| (it.method.sig.ident.to_string(), server, it))
        .collect();
    for source in index.project.sources.iter().filter(|_| !tools.is_empty()) {
        source.walk(|node, scope| {
            let Some(call) = Call::of(node, scope) else {
                return;
            };
            let mut named = tools.iter().filter(|(name, ..)| *name == call.name);
            let given = named.find_map(|(_, server, tool)| {
                call.arguments(index, source, scope, server, tool)?
                    .get(tool.parameters_at?)
            });
            match given.map(|given| (given, wrapped(given, "Parameters"))) {
                Some((given, Some(value))) => {
                    let (outer, inner) = (source.range(given), source.range(value));
                    source.splice(outer.start..inner.start, "");
                    source.splice(inner.end..outer.end, "");
                }
                Some((given, None)) => source.append(given, ".0"),
                None => {}
            }
        });
    }
}

/// The patterns in `source` to which a `let` binds the result of one of `tools`.
pub fn patterns(index: &Index, source: &Source, tools: &[(&Server, &Tool)]) -> Vec<Range<usize>> {
    let mut patterns = Vec::new();
    source.walk(|node, scope| {
        let (Some(call), Node::Expr(expr), Some((_, body))) =
            (Call::of(node, scope), node, scope.function)
        else {
            return;
        };
        if tools
            .iter()
            .any(|(server, tool)| call.arguments(index, source, scope, server, tool).is_some())
        {
            let at = source.range(expr).start;
            let local = locals(body)
                .into_iter()
                .find(|it| source.range(*it).contains(&at));
            patterns.extend(local.map(|it| source.range(&it.pat)));
        }
    });
    patterns
}
