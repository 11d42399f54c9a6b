//! A type that rmcp serves, with the `impl` blocks that make it one.

use syn::{Attribute, ImplItemFn, ItemImpl};

use super::index::{Index, owner};
use crate::migrate::source::Source;
use crate::migrate::syntax::{attribute, implements, key, methods, value, variable};

pub struct Server<'a> {
    pub name: String,
    /// The file that names it first.
    pub home: &'a Source,
    /// The blocks that hold tools or make a router.
    pub blocks: Vec<Block<'a>>,
    /// Its `impl ServerHandler`, or the block whose `server_handler` key writes one.
    pub handler: Option<Block<'a>>,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub source: &'a Source,
    pub item: &'a ItemImpl,
}

impl<'a> Server<'a> {
    /// Those in tests are left alone.
    pub fn find_all(index: &Index<'a>) -> Vec<Self> {
        let mut servers: Vec<Self> = Vec::new();
        for &(source, item) in &index.impls {
            let block = Block { source, item };
            let has_tools = block.router().is_some() || block.tools().next().is_some();
            let is_handler = implements(item, "ServerHandler") || block.writes_handler();
            let Some(name) = owner(item).filter(|_| has_tools || is_handler) else {
                continue;
            };
            if index.project.manifests[source.package].rmcp.is_none() || source.is_for_tests(item) {
                continue;
            }
            let at = servers.iter().position(|it| it.is(index, source, &name));
            let at = at.unwrap_or_else(|| {
                servers.push(Self {
                    name,
                    home: source,
                    blocks: Vec::new(),
                    handler: None,
                });
                servers.len() - 1
            });
            servers[at].blocks.extend(has_tools.then_some(block));
            if is_handler {
                servers[at].handler = Some(block);
            }
        }
        servers
    }

    /// Whether `name` can mean this type in the file `user`.
    pub fn is(&self, index: &Index, user: &Source, name: &str) -> bool {
        let real = user.names.import(name).map_or(name, |import| import.name());
        let is_ours = |(defines, _): &(&Source, _)| {
            let ours = index.types(self.home, &self.name);
            ours.iter().any(|(source, _)| source.path == defines.path)
        };
        real == self.name && {
            let meant = index.types(user, name);
            meant.iter().any(is_ours) || meant.is_empty() && user.package == self.home.package
        }
    }
}

impl<'a> Block<'a> {
    pub fn router(self) -> Option<&'a Attribute> {
        attribute(&self.item.attrs, "tool_router")
    }

    /// The name of the function that gives its router.
    pub fn router_name(self) -> Option<String> {
        let given = value(self.router()?, "router").and_then(|name| variable(&name));
        Some(given.unwrap_or_else(|| "tool_router".into()))
    }

    pub fn writes_handler(self) -> bool {
        self.router()
            .is_some_and(|attr| key(attr, "server_handler").is_some())
    }

    pub fn tools(self) -> impl Iterator<Item = (&'a ImplItemFn, &'a Attribute)> {
        methods(self.item).filter_map(|method| Some((method, attribute(&method.attrs, "tool")?)))
    }

    pub fn method(self, name: &str) -> Option<&'a ImplItemFn> {
        methods(self.item).find(|method| method.sig.ident == name)
    }

    /// Where a new item can follow it, and what parts the two.
    pub fn after(self) -> (usize, &'a str) {
        let end = self.source.range(&self.item.brace_token.span.close()).end;
        (
            end,
            self.source
                .indent(self.source.range(&self.item.impl_token).start),
        )
    }
}

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.item, other.item)
    }
}
