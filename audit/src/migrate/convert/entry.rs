//! Writes `into_toolguide`, the one method that makes a toolguide server of an rmcp handler.

use syn::Expr;

use super::index::Index;
use super::server::{Block, Server};
use crate::migrate::syntax::{Node, attribute, mentions, methods, value, walk_body};

pub const METHOD: &str = "into_toolguide";

/// The field that lists the tools which were taken out of a router at run time.
pub const HIDDEN: &str = "hidden_tools";

/// How a server picks its own among the tools of its program.
pub enum Selector {
    All,
    /// By the module of its handler, which holds its tools and no others.
    Module,
    Tag(String),
}

impl Selector {
    pub fn of(index: &Index, server: &Server, all: &[Server]) -> Self {
        let project = index.project;
        let has_ours =
            |(_, block): &(_, &syn::ItemImpl)| attribute(&block.attrs, "mcp_tools").is_some();
        let converted = index.impls.iter().copied().filter(has_ours);
        let converted = converted.map(|(source, item)| Block { source, item });
        let is_other = |block: &Block| {
            let owner = super::index::owner(block.item).unwrap_or_default();
            let (ours, theirs) = (server.home.package, block.source.package);
            let links_both = |user| project.links(user, ours) && project.links(user, theirs);
            !server.is(index, block.source, &owner) && (0..project.manifests.len()).any(links_both)
        };
        let blocks = all
            .iter()
            .flat_map(|it| it.blocks.iter().copied())
            .chain(converted);
        let others: Vec<_> = blocks.filter(is_other).collect();

        let file = &server.handler.map_or(server.home, |it| it.source).path;
        let below = match file.file_stem().and_then(|it| it.to_str()) {
            Some("mod" | "lib" | "main") => file.with_file_name(""),
            _ => file.with_extension(""),
        };
        let is_inside = |it: &Block| it.source.path == *file || it.source.path.starts_with(&below);
        match others.is_empty() {
            true => Self::All,
            false if server.blocks.iter().all(is_inside) && !others.iter().any(is_inside) => {
                Self::Module
            }
            false => Self::Tag(server.name.clone()),
        }
    }
}

pub fn write(index: &Index, server: &Server, selector: &Selector, hides: bool) {
    let Some(handler) = server.handler else {
        return;
    };
    let hidden = hides.then(|| format!(".without_tools(this.{HIDDEN}.clone())"));
    let existing = index
        .functions(METHOD)
        .iter()
        .find(|it| (it.owner.as_ref()).is_some_and(|owner| server.is(index, it.source, owner)));
    if let Some(function) = existing {
        return walk_body(function.body, |node, _| {
            if let (Node::Expr(Expr::MethodCall(call)), Some(hidden)) = (node, &hidden)
                && call.method == "state"
            {
                function.source.append(call, hidden);
            }
        });
    }

    let (source, item) = (handler.source, handler.item);
    let (mut body, mut calls) = start(handler);
    calls.extend(match selector {
        Selector::All => None,
        Selector::Module => Some(".within(module_path!())".into()),
        Selector::Tag(tag) => Some(format!(".with_tags([{tag:?}])")),
    });
    calls.extend(hidden);
    calls.extend([".state(this.clone())".into(), ".wrap(this)".into()]);
    body.push(calls.join("\n            "));

    let mut lines = vec![String::new(), String::new()];
    let cfgs = item.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    lines.extend(cfgs.map(|attr| source.code(attr).to_owned()));
    let generics = item
        .generics
        .lt_token
        .map_or("", |_| source.code(&item.generics));
    let ty = source.range(&item.self_ty).start..source.range(&item.brace_token.span.open()).end;
    lines.extend([
        format!("impl{generics} {}", &source.text[ty]),
        "    /// Serves the `#[mcp_tool]`s, and all else through the `ServerHandler`.".into(),
        format!("    pub fn {METHOD}(self) -> toolguide::Server {{"),
        "        let this = std::sync::Arc::new(self);".into(),
    ]);
    lines.extend(body.iter().map(|line| format!("        {line}")));
    lines.extend(["    }".into(), "}".into()]);
    let (at, indent) = handler.after();
    let text = lines.join("\n").replace('\n', &format!("\n{indent}"));
    source.insert(at, text.replacen(indent, "", 1));
}

/// The statements and the first calls that give the server the name and the instructions it had.
fn start(handler: Block) -> (Vec<String>, Vec<String>) {
    if let Some(method) = methods(handler.item).find(|it| it.sig.ident == "get_info") {
        // rmcp's default is its own name, which serves nobody.
        let is_named = ["server_info", "with_server_info"]
            .iter()
            .any(|it| mentions(method, it));
        let is_default =
            !is_named && mentions(method, "default") || mentions(method, "from_build_env");
        let is_unnamed = is_default || !is_named && mentions(method, "ServerCapabilities");
        return match is_unnamed {
            true => (Vec::new(), vec!["toolguide::server!()".into()]),
            false => (
                vec!["let info = rmcp::ServerHandler::get_info(&this).server_info;".into()],
                vec!["toolguide::Server::new(&info.name, &info.version)".into()],
            ),
        };
    }
    let attr = attribute(&handler.item.attrs, "tool_handler");
    let given = |key| Some(handler.source.code(&value(attr?, key)?).to_owned());
    let mut calls = vec![match (given("name"), given("version")) {
        (None, None) => "toolguide::server!()".into(),
        (name, version) => format!(
            "toolguide::Server::new({}, {})",
            name.as_deref().unwrap_or("env!(\"CARGO_CRATE_NAME\")"),
            version.as_deref().unwrap_or("env!(\"CARGO_PKG_VERSION\")"),
        ),
    }];
    calls.extend(given("instructions").map(|text| format!(".instructions({text})")));
    (Vec::new(), calls)
}
