//! What is decided about one server before anything is edited.

use toolguide_rules::GUIDE_TOOL;

use super::entry::Selector;
use super::index::Index;
use super::routing::Routing;
use super::server::Server;
use super::sites::Sites;
use super::tool::Tool;
use super::{Reason, callers, keys};

pub struct Plan<'a> {
    pub server: &'a Server<'a>,
    /// Whether toolguide is to serve it.
    pub is_served: bool,
    pub routing: Option<Routing<'a>>,
    pub selector: Selector,
    pub tools: Vec<Tool<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(index: &Index<'a>, server: &'a Server<'a>, all: &[Server], sites: &Sites) -> Self {
        let obstacle = reserved_name(server).or_else(|| sites.obstacle(server));
        let is_served = server.handler.is_some() && obstacle.is_none();
        let routing = match (obstacle, server.handler) {
            (None, Some(handler)) => Routing::read(index, server, handler),
            (obstacle, _) => {
                Err(obstacle.unwrap_or_else(|| format!("`{}` is no `ServerHandler`", server.name)))
            }
        };
        let mut tools = Tool::read_all(index, server);
        for tool in &mut tools {
            match &routing {
                Ok(routing) if routing.serves(tool.block) => {}
                Ok(_) => tool.stay("its router is not among those that are served"),
                Err(reason) => tool.stay(reason),
            }
        }
        callers::check(index, server, &mut tools);
        Self {
            server,
            is_served,
            routing: routing.ok(),
            selector: Selector::of(index, server, all),
            tools,
        }
    }

    /// In a program with several servers, a selector must match a tool and keep all that stay.
    pub fn settle(&mut self) {
        if matches!(self.selector, Selector::Tag(_)) && !self.tools.iter().all(Tool::converts) {
            for tool in self.tools.iter_mut().filter(|tool| tool.converts()) {
                tool.stay("its program has several servers, so all of this one's tools must convert together");
            }
        }
        self.is_served &=
            matches!(self.selector, Selector::All) || self.converted().next().is_some();
    }

    pub fn converted(&self) -> impl Iterator<Item = &Tool<'a>> {
        self.tools.iter().filter(|tool| tool.converts())
    }
}

/// toolguide does not start with a second guide tool, even a wrapped one.
fn reserved_name(server: &Server) -> Option<Reason> {
    let mut tools = server.blocks.iter().flat_map(|block| block.tools());
    tools
        .any(|(method, attr)| keys::name(method, attr).eq_ignore_ascii_case(GUIDE_TOOL))
        .then(|| format!("toolguide serves a `{GUIDE_TOOL}` of its own; rename this server's"))
}
