//! The places that hand a handler to one of rmcp's transports.

use syn::{Expr, ExprMethodCall, Signature};

use super::Reason;
use super::entry::METHOD;
use super::finder::{Finder, Found, handler_bound};
use super::index::{Index, callee};
use super::server::Server;
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, expr_path, last, type_arguments, type_parts};

/// rmcp's functions whose first argument is a handler.
const SERVING: [&str; 4] = [
    "serve_server",
    "serve_server_with_ct",
    "serve_directly",
    "serve_directly_with_ct",
];

/// rmcp's types that name the handler that they serve.
const HOLDING: [&str; 2] = ["StreamableHttpService", "RunningService"];

const TEST: &str = "this test uses rmcp's handler, which has no converted tool; \
                    give it `into_toolguide().into_handler()`";

pub struct Sites<'a>(Vec<Site<'a>>);

struct Site<'a> {
    source: &'a Source,
    at: usize,
    server: &'a Server<'a>,
    in_test: bool,
    /// Empty where toolguide serves it already, and `None` where no edit would make it.
    edits: Option<Vec<Edit>>,
}

/// What an expression hands over to be served.
#[derive(Clone, Copy)]
enum Handed<'e> {
    /// The receiver of `into_toolguide`.
    Converted(&'e Expr),
    /// The receiver of this call of `serve`.
    Receiver(&'e ExprMethodCall),
    Value(&'e Expr),
    /// A factory, and whether it can fail.
    Factory(&'e Expr, bool),
}

impl<'a> Sites<'a> {
    pub fn find(index: &Index<'a>, servers: &'a [Server<'a>]) -> Self {
        let mut sites = Vec::new();
        for source in &index.project.sources {
            source.walk(|node, scope| {
                let Node::Expr(expr) = node else { return };
                let finder = Finder {
                    index,
                    servers,
                    source,
                    scope,
                };
                let site = |server, edits| Site {
                    source,
                    at: source.range(expr).start,
                    server,
                    in_test: scope.in_test,
                    edits,
                };
                let mut bypassed = finder.asked(expr);
                for handed in finder.handed(expr) {
                    let (found, others) = finder.site(handed);
                    sites.extend(found.map(|(server, edits)| site(server, Some(edits))));
                    bypassed.extend(others);
                }
                sites.extend(bypassed.into_iter().map(|server| site(server, None)));
            });
        }
        Self(sites)
    }

    fn of(&self, server: &Server) -> impl Iterator<Item = &Site<'a>> {
        self.0
            .iter()
            .filter(move |site| std::ptr::addr_eq(site.server, server))
    }

    /// Why toolguide cannot serve `server` wherever it is served today, if it cannot.
    pub fn obstacle(&self, server: &Server) -> Option<Reason> {
        let name = &server.name;
        let sites = || self.of(server).filter(|site| !site.in_test);
        match sites().find(|site| site.edits.is_none()) {
            Some(site) => Some(format!(
                "the code in {} may use `{name}` through another handler, a pointer or a \
                 function, and would lose a converted tool; serve a plain `{name}` there, and \
                 move what a wrapper does to `Server::around`",
                site.source.place_of(site.at)
            )),
            None => sites().next().is_none().then(|| {
                format!(
                    "no place that serves `{name}` was found; if another package does, run the \
                     command on the workspace's root"
                )
            }),
        }
    }

    pub fn rewrite(&self, index: &Index, server: &Server) {
        let mut noted = None;
        for site in self.of(server) {
            let place = Some((&site.source.path, site.at));
            match &site.edits {
                Some(edits) => site.source.queue(edits.iter().cloned()),
                None if noted == place => {}
                None => site.source.note_at(site.at, TEST),
            }
            noted = place;
        }
        let may_name_it = |it: &&Source| HOLDING.iter().any(|name| it.text.contains(name));
        for source in index.project.sources.iter().filter(may_name_it) {
            source.walk(|node, _| {
                let Node::Path(path) = node else { return };
                let holders = path.segments.iter();
                let holders = holders.filter(|it| HOLDING.iter().any(|name| it.ident == name));
                for ty in holders.flat_map(type_arguments) {
                    if type_parts(ty).is_some_and(|(it, _)| server.is(index, source, &last(it))) {
                        source.replace(ty, "toolguide::Handler");
                    }
                }
            });
        }
    }
}

impl<'a> Finder<'_, 'a> {
    fn handed<'e>(&self, expr: &'e Expr) -> Vec<Handed<'e>> {
        match expr {
            Expr::MethodCall(call) => match (call.method.to_string().as_str(), call.args.len()) {
                (METHOD, _) => vec![Handed::Converted(&call.receiver)],
                ("serve", 1) | ("serve_with_ct", 2) if self.is_rmcps(call) => {
                    vec![Handed::Receiver(call)]
                }
                (name @ ("service_factory" | "with_service" | "with_service_directly"), 1) => {
                    vec![Handed::Factory(&call.args[0], name == "service_factory")]
                }
                (name, _) => {
                    let methods = self.index.functions(name).iter();
                    let mut methods = methods.filter(|it| it.sig.receiver().is_some());
                    let handed = methods.find_map(|it| passed_on(it.sig, 1, call.args.iter()));
                    handed.unwrap_or_default()
                }
            },
            Expr::Call(call) => {
                let (Some(path), Some(first)) = (expr_path(&call.func), call.args.first()) else {
                    return Vec::new();
                };
                let (owner, name) = callee(path, self.scope);
                match (owner.as_deref(), name.as_str()) {
                    (Some("StreamableHttpService"), "new") => vec![Handed::Factory(first, true)],
                    (Some("ServiceExt"), "serve" | "serve_with_ct") => vec![Handed::Value(first)],
                    (None, name) if SERVING.contains(&name) => vec![Handed::Value(first)],
                    _ => {
                        let functions = self.index.functions(&name).iter();
                        let mut functions = functions.filter(|it| it.owner == owner);
                        let handed =
                            functions.find_map(|it| passed_on(it.sig, 0, call.args.iter()));
                        handed.unwrap_or_default()
                    }
                }
            }
            _ => Vec::new(),
        }
    }

    /// The server that toolguide can take over here, and those that it cannot.
    fn site(&self, handed: Handed) -> (Found<'a>, Vec<&'a Server<'a>>) {
        let (value, found) = match handed {
            Handed::Converted(it) => return (self.server(it).zip(Some(Vec::new())), Vec::new()),
            Handed::Receiver(call) => (&*call.receiver, self.serve(call)),
            Handed::Value(it) => (it, self.value(it)),
            Handed::Factory(it, is_fallible) => (it, self.factory(it, is_fallible)),
        };
        let others = match &found {
            None => self.hidden_in(value),
            // A handler with no tools of its own may serve those of one that it is made from.
            Some((outer, _)) if outer.blocks.is_empty() => {
                let held = self.held(value).into_iter();
                held.filter(|it| !std::ptr::addr_eq(*it, *outer)).collect()
            }
            Some(_) => Vec::new(),
        };
        (found, others)
    }

    /// Whether a call of `serve` is one of `ServiceExt`.
    fn is_rmcps(&self, call: &ExprMethodCall) -> bool {
        let names = &self.source.names;
        let has_trait = names.imports.iter().any(|it| it.name() == "ServiceExt")
            || names.has_rmcp_glob()
            || names.has_inward_glob();
        let server = self.server(&call.receiver).map(|it| it.name.clone());
        let owner = server.or_else(|| self.concrete_type(&call.receiver));
        let own = owner.and_then(|it| self.index.function(Some(&it), &call.method.to_string()));
        has_trait && own.is_none_or(|own| own.sig.inputs.len() != call.args.len() + 1)
    }

    fn serve(&self, call: &ExprMethodCall) -> Found<'a> {
        let server = self.unconverted(&call.receiver)?;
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
}

/// The arguments that go to a function of the project as any handler, if there are some.
fn passed_on<'e>(
    sig: &Signature,
    skipped: usize,
    args: impl Iterator<Item = &'e Expr>,
) -> Option<Vec<Handed<'e>>> {
    let params = sig.inputs.iter().skip(skipped).zip(args);
    let handed = params.filter_map(|(param, arg)| match handler_bound(sig, param)? {
        Some(is_fallible) => Some(Handed::Factory(arg, is_fallible)),
        None => Some(Handed::Value(arg)),
    });
    Some(Vec::from_iter(handed)).filter(|it| !it.is_empty())
}
