//! Code that reaches a server's `ServerHandler` and cannot be sent through toolguide.
//!
//! A converted tool leaves that handler, so such code would go on without it.

use syn::visit::{self, Visit};
use syn::{Expr, Path};

use super::finder::Finder;
use super::index::{Binding, binding, callee};
use super::server::Server;
use crate::migrate::syntax::{expr_path, implements, mentions, words};

/// The methods through which a handler is asked for its tools, each with a request and a context.
const ASKING: [&str; 3] = ["call_tool", "list_tools", "handle_request"];

impl<'a> Finder<'_, 'a> {
    /// The servers that `expr` may ask for their tools, as a handler that wraps another does.
    pub fn asked(&self, expr: &Expr) -> Vec<&'a Server<'a>> {
        let (name, args): (_, Vec<&Expr>) = match expr {
            Expr::MethodCall(it) => (
                it.method.to_string(),
                [&*it.receiver].into_iter().chain(&it.args).collect(),
            ),
            Expr::Call(it) => (
                expr_path(&it.func).map_or_else(String::new, |it| callee(it, self.scope).1),
                it.args.iter().collect(),
            ),
            _ => return Vec::new(),
        };
        let receiver = match args[..] {
            [receiver, _, _] if ASKING.contains(&&*name) => receiver,
            [receiver] if name == "into_dyn" => return self.held(receiver),
            _ => return Vec::new(),
        };
        if self.is_converted(receiver) {
            return Vec::new();
        }
        let ty = self.concrete_type(receiver);
        if let Some(server) = ty.as_ref().and_then(|ty| self.named(ty)) {
            return vec![server];
        }
        let has_own = ty.is_some_and(|ty| self.index.function(Some(&ty), &name).is_some());
        let (block, function) = (self.scope.block, self.scope.function);
        let handles_requests = block
            .is_some_and(|it| implements(it, "ServerHandler") || implements(it, "Service"))
            || function.is_some_and(|(sig, _)| mentions(sig, "RequestContext"));
        self.any_if(handles_requests && !has_own)
    }

    /// The servers that `value`, which goes to a transport as it is, may be, hold or make.
    pub fn hidden_in(&self, value: &Expr) -> Vec<&'a Server<'a>> {
        if self.is_converted(value) {
            return Vec::new();
        }
        let held = self.held(value);
        let made = match value {
            Expr::Closure(it) => &*it.body,
            _ => value,
        };
        // What a function is given as any handler has been dealt with where it is called.
        let is_unknown = self.concrete_type(made).is_none() && !self.takes_any_handler();
        match held.is_empty() {
            true => self.any_if(is_unknown),
            false => held,
        }
    }

    /// The servers that are among the parts of `value`.
    pub fn held(&self, value: &Expr) -> Vec<&'a Server<'a>> {
        let mut parts = Parts {
            finder: self,
            found: Vec::new(),
        };
        parts.visit_expr(value);
        parts.found
    }

    /// A guess is worth keeping tools back for, but not worth a note on a test.
    fn any_if(&self, may_be_any: bool) -> Vec<&'a Server<'a>> {
        let is_wanted = may_be_any && !self.scope.in_test;
        self.linked().filter(|_| is_wanted).collect()
    }

    /// The types that the function at `path` names, if it is the project's, or else its owner.
    fn made_by(&self, path: &Path) -> Vec<String> {
        let (owner, name) = callee(path, self.scope);
        match self.index.function(owner.as_deref(), &name) {
            Some(it) if mentions(it.body, super::entry::METHOD) => Vec::new(),
            Some(it) => words(&it.sig.output).chain(owner).collect(),
            None => Vec::from_iter(owner),
        }
    }
}

struct Parts<'p, 'f, 'a> {
    finder: &'p Finder<'f, 'a>,
    found: Vec<&'a Server<'a>>,
}

impl Visit<'_> for Parts<'_, '_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let finder = self.finder;
        let mut names = Vec::from_iter(finder.concrete_type(expr));
        match (expr, binding(finder.source, expr, finder.scope)) {
            (_, Some(Binding::Value(value))) => self.visit_expr(value),
            (_, Some(Binding::Typed(ty))) => names.extend(words(ty)),
            (Expr::Path(it), None) => names.extend(finder.made_by(&it.path)),
            // A field of a server is not the server.
            (Expr::Field(_), None) => {}
            _ => visit::visit_expr(self, expr),
        }
        (self.found).extend(names.iter().filter_map(|name| finder.named(name)));
    }
}
