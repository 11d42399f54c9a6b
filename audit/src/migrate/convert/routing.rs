//! How a server's routers reach its handler, and the code that goes once they are empty.

use std::ops::Range;

use syn::{Expr, Member};

use super::field::Field;
use super::index::{Index, callee};
use super::server::{Block, Server};
use super::sums::{Parts, Sums};
use super::tool::Tool;
use super::{Reason, forwarding, keys};
use crate::migrate::source::Source;
use crate::migrate::syntax::{Node, Scope, attribute, key, last, mentions, value};

const TEST: &str =
    "this test reads rmcp's router; list the tools with `toolguide::testing::Client`";

pub struct Routing<'a> {
    served: Parts,
    field: Option<Field<'a>>,
    /// The rest of the code that exists only for the routers.
    plumbing: Vec<(&'a Source, Range<usize>)>,
    /// Tests that look into a router, each at a byte of a file.
    tests: Vec<(&'a Source, usize)>,
}

impl<'a> Routing<'a> {
    pub fn read(
        index: &Index<'a>,
        server: &Server<'a>,
        handler: Block<'a>,
    ) -> Result<Self, Reason> {
        let sums = Sums::new(index, server);
        let mut routing = Self {
            served: Parts::new(),
            field: Field::read(&sums)?,
            plumbing: sums.written.clone(),
            tests: Vec::new(),
        };
        routing.read_handler(&sums, handler)?;
        routing.check_other_uses(&sums)?;
        Ok(routing)
    }

    pub fn serves(&self, block: Block) -> bool {
        block
            .router_name()
            .is_some_and(|name| self.served.contains(&name))
    }

    pub fn hides_tools(&self) -> bool {
        self.field.as_ref().is_some_and(Field::hides_tools)
    }

    fn is_field(&self, member: &Member) -> bool {
        self.field
            .as_ref()
            .is_some_and(|field| mentions(member, &field.name))
    }

    fn read_handler(&mut self, sums: &Sums, handler: Block<'a>) -> Result<(), Reason> {
        let Block { source, item } = handler;
        let attr = attribute(&item.attrs, "tool_handler");
        if attr.is_some_and(|attr| key(attr, "meta").is_some()) {
            return Err(
                "`#[tool_handler]` has `meta`, which toolguide's list does not serve".into(),
            );
        }
        self.plumbing
            .extend(attr.map(|attr| (source, source.range(attr))));

        // Each way in has a router: its own method's, or else the attribute's.
        let default = syn::parse_quote!(Self::tool_router());
        let given = attr.map(|attr| value(attr, "router").unwrap_or(default));
        let mut served = Vec::new();
        for name in ["list_tools", "call_tool", "get_tool"] {
            let router = match handler.method(name).filter(|_| item.trait_.is_some()) {
                Some(method) => {
                    self.plumbing.push((source, source.range(method)));
                    Some(forwarding::router(sums.index, method).ok_or_else(|| {
                        let place = source.place(&method.sig.ident);
                        format!(
                            "`{name}` in {place} does more than route, and a converted tool would \
                             not pass through it; move that to `Server::around` or `visible_if`"
                        )
                    })?)
                }
                None if name == "get_tool" => continue,
                None => given.clone(),
            };
            let scope = Scope {
                block: Some(item),
                ..Scope::default()
            };
            served.push(match &router {
                Some(Expr::Field(it)) if self.is_field(&it.member) => {
                    self.field.as_ref().and_then(|field| field.parts.clone())
                }
                _ if self.hides_tools() => None,
                Some(router) => sums.of(source, router, scope),
                None => handler.router_name().map(|name| [name].into()),
            });
        }
        served.dedup();
        let [Some(served)] = &served[..] else {
            let place = source.place(&item.impl_token);
            return Err(format!(
                "the handler in {place} does not serve one fixed sum of routers"
            ));
        };
        self.served.clone_from(served);
        Ok(())
    }

    /// Any other code that reads a router would no longer find the tools in it.
    fn check_other_uses(&mut self, sums: &Sums<'_, 'a>) -> Result<(), Reason> {
        let tools = sums.server.blocks.iter().flat_map(|block| block.tools());
        let definitions = tools.map(|(method, _)| format!("{}_tool_attr", method.sig.ident));
        let functions: Vec<_> = definitions.chain(sums.functions()).collect();
        let mut uses = Vec::new();
        for source in &sums.index.project.sources {
            source.walk(|node, scope| {
                let Node::Expr(expr) = node else { return };
                let is_ours = match expr {
                    Expr::Path(it) if functions.contains(&last(&it.path)) => {
                        sums.is_server(source, callee(&it.path, scope).0)
                    }
                    Expr::Field(it) if self.is_field(&it.member) => {
                        match sums.index.type_of(source, &it.base, scope) {
                            None => source.code(&it.member).contains("tool_router"),
                            owner => sums.is_server(source, owner),
                        }
                    }
                    _ => false,
                };
                if is_ours && !self.is_plumbing(source, source.range(expr).end - 1) {
                    uses.push((source, source.range(expr).end - 1, scope.in_test));
                }
            });
        }
        for (source, at, in_test) in uses {
            if !in_test {
                let place = source.place_of(at);
                return Err(format!(
                    "the code in {place} reads the router, which a converted tool leaves"
                ));
            }
            self.tests.push((source, at));
        }
        Ok(())
    }

    fn is_plumbing(&self, source: &Source, at: usize) -> bool {
        let pieces = self
            .field
            .iter()
            .flat_map(|field| &field.pieces)
            .map(|it| (it.source, &it.range));
        let mut all = self
            .plumbing
            .iter()
            .map(|(file, range)| (*file, range))
            .chain(pieces);
        all.any(|(file, range)| file.path == source.path && range.contains(&at))
    }

    /// Removes the routers if no tool stays in them, and lets them be empty otherwise.
    pub fn rewrite(&self, server: &Server, tools: &[Tool]) {
        let is_spent = tools.iter().all(Tool::converts);
        for block @ Block { source, item } in &server.blocks {
            let Some(attr) = block.router() else { continue };
            let is_empty = tools
                .iter()
                .filter(|it| it.block == *block)
                .all(Tool::converts);
            if is_spent {
                source.remove(attr);
            } else if is_empty && key(attr, "allow_empty").is_none() {
                keys::add(source, attr, "allow_empty");
            }
            if is_spent && block.writes_handler() {
                let ((at, indent), ty) = (block.after(), source.code(&item.self_ty));
                source.insert(
                    at,
                    format!("\n\n{indent}impl rmcp::ServerHandler for {ty} {{}}"),
                );
            }
        }
        self.field.iter().for_each(|field| field.rewrite(is_spent));
        for (source, range) in self.plumbing.iter().filter(|_| is_spent) {
            source.queue([source.last_removal(range.clone())]);
        }
        self.tests
            .iter()
            .for_each(|(source, at)| source.note_at(*at, TEST));
    }
}
