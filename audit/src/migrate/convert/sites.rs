//! The places that hand a handler to one of rmcp's transports.

use syn::{Expr, ExprMethodCall, FnArg};

use super::entry::METHOD;
use super::finder::{Finder, Found};
use super::index::{Function, Index, callee};
use super::server::Server;
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, expr_path, last, type_parts, words};

/// rmcp's functions whose first argument is a handler.
const SERVING: [&str; 4] = [
    "serve_server",
    "serve_server_with_ct",
    "serve_directly",
    "serve_directly_with_ct",
];

/// rmcp's types that name the handler that they serve.
const HOLDING: [&str; 2] = ["StreamableHttpService", "RunningService"];

pub struct Sites<'a>(Vec<Site<'a>>);

struct Site<'a> {
    source: &'a Source,
    server: &'a Server<'a>,
    in_test: bool,
    /// There are none where toolguide serves it already.
    edits: Vec<Edit>,
}

impl<'a> Sites<'a> {
    pub fn find(index: &Index<'a>, servers: &'a [Server<'a>]) -> Self {
        let mut sites = Vec::new();
        for source in &index.project.sources {
            source.walk(|node, scope| {
                if let Node::Expr(expr) = node {
                    let found = Finder {
                        index,
                        servers,
                        source,
                        scope,
                    }
                    .site(expr);
                    let in_test = scope.in_test;
                    sites.extend(found.map(|(server, edits)| Site {
                        source,
                        server,
                        in_test,
                        edits,
                    }));
                }
            });
        }
        Self(sites)
    }

    fn of(&self, server: &Server) -> impl Iterator<Item = &Site<'a>> {
        self.0
            .iter()
            .filter(move |site| std::ptr::addr_eq(site.server, server))
    }

    pub fn serves(&self, server: &Server) -> bool {
        self.of(server).any(|site| !site.in_test)
    }

    pub fn rewrite(&self, index: &Index, server: &Server) {
        self.of(server)
            .for_each(|site| site.source.queue(site.edits.iter().cloned()));
        let may_name_it = |it: &&Source| {
            HOLDING
                .iter()
                .any(|name| it.text.contains(&format!("{name}<")))
        };
        for source in index.project.sources.iter().filter(may_name_it) {
            source.walk(|node, _| {
                let Node::Path(path) = node else { return };
                let ty = syn::parse_quote!(#path);
                let held = type_parts(&ty).filter(|_| HOLDING.contains(&&*last(path)));
                for ty in held.into_iter().flat_map(|(_, held)| held) {
                    if type_parts(ty).is_some_and(|(it, _)| server.is(index, source, &last(it))) {
                        source.replace(ty, "toolguide::Handler");
                    }
                }
            });
        }
    }
}

impl<'a> Finder<'_, 'a> {
    fn site(&self, expr: &Expr) -> Found<'a> {
        match expr {
            Expr::MethodCall(call) => match (call.method.to_string().as_str(), call.args.len()) {
                (METHOD, _) => Some((self.server(&call.receiver)?, Vec::new())),
                ("serve", 1) | ("serve_with_ct", 2) => self.serve(call),
                ("service_factory" | "with_service" | "with_service_directly", 1) => {
                    self.factory(&call.args[0], call.method == "service_factory")
                }
                (name, _) => self.passed_on(name, true, &Vec::from_iter(&call.args)),
            },
            Expr::Call(call) => {
                let (owner, name) = callee(expr_path(&call.func)?, self.scope);
                let first = call.args.first()?;
                match (owner.as_deref(), name.as_str()) {
                    (Some("StreamableHttpService"), "new") => self.factory(first, true),
                    (Some("ServiceExt"), "serve" | "serve_with_ct") => self.value(first),
                    (None, name) if SERVING.contains(&name) => self.value(first),
                    _ => self.passed_on(&name, false, &Vec::from_iter(&call.args)),
                }
            }
            _ => None,
        }
    }

    fn serve(&self, call: &ExprMethodCall) -> Found<'a> {
        let names = &self.source.names;
        let has_trait = names.imports.iter().any(|it| it.name() == "ServiceExt")
            || names.has_rmcp_glob()
            || names.has_inward_glob();
        let server = self.unconverted(&call.receiver).filter(|_| has_trait)?;
        let own = self
            .index
            .function(Some(&server.name), &call.method.to_string());
        if own.is_some_and(|own| own.sig.inputs.len() == call.args.len() + 1) {
            return None;
        }
        match self.stdio(call) {
            Some(edits) => Some((server, edits)),
            None => self.value(&call.receiver),
        }
    }

    /// `serve(stdio())` and then `waiting()`, which is toolguide's own, faster transport.
    fn stdio(&self, call: &ExprMethodCall) -> Option<Vec<Edit>> {
        let source = self.source;
        let is_stdio = matches!(&call.args[0], Expr::Call(it) if expr_path(&it.func).is_some_and(|it| last(it) == "stdio"));
        if !is_stdio || call.method != "serve" || !self.can_return_error(call) {
            return None;
        }
        let range = source.range(&call.method).start..source.range(call).end;
        let gap = source.gap(source.range(&call.dot_token).start);
        let text = format!("{METHOD}(){}.serve_stdio()", gap.trim_start_matches(' '));
        let mut edits = vec![Edit::new(range, text)];
        edits.extend(super::waiting::removal(
            source,
            call,
            self.scope.function?.1,
        )?);
        Some(edits)
    }

    /// A call of one of the project's functions that takes any handler.
    fn passed_on(&self, name: &str, is_method: bool, args: &[&Expr]) -> Found<'a> {
        self.index.functions(name).iter().find_map(|function| {
            let skipped = usize::from(is_method && function.sig.receiver().is_some());
            let mut params = function.sig.inputs.iter().skip(skipped).zip(args);
            params.find_map(
                |(param, arg)| match (handler_bound(function, param)?, arg) {
                    (Some(is_fallible), arg) => self.factory(arg, is_fallible),
                    (None, arg) => self.value(arg),
                },
            )
        })
    }
}

/// Whether `param` is any handler. If it is a factory of them, also whether that can fail.
fn handler_bound(function: &Function, param: &FnArg) -> Option<Option<bool>> {
    let (FnArg::Typed(param), generics) = (param, &function.sig.generics) else {
        return None;
    };
    let mut bounds: Vec<String> = words(&param.ty).collect();
    // A factory's bound names the handler's type, which has a bound of its own.
    for _ in 0..2 {
        for it in generics
            .type_params()
            .filter(|it| bounds.contains(&it.ident.to_string()))
            .collect::<Vec<_>>()
        {
            bounds.extend(words(&it.bounds));
        }
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if words(predicate)
                .next()
                .is_some_and(|name| bounds.contains(&name))
            {
                bounds.extend(words(predicate));
            }
        }
    }
    let has = |word: &str| bounds.iter().any(|it| it == word);
    (has("ServerHandler") || has("Service") && has("RoleServer"))
        .then(|| has("Fn").then(|| has("Result")))
}
