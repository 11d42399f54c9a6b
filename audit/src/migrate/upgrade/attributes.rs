//! rmcp's attributes: the tool box of 0.1, and the default router that changed in 1.4.

use syn::{Attribute, FnArg, Item, ItemImpl, Meta};

use crate::migrate::manifest::Version;
use crate::migrate::project::Project;
use crate::migrate::source::Source;
use crate::migrate::syntax::{attribute, impl_blocks, key, last, methods};

pub fn run(project: &Project, source: &Source, version: Version) {
    for block in impl_blocks(&source.ast) {
        tool_box(source, block);
        for router in ["tool", "prompt"].iter().filter(|_| version < (1, 4)) {
            if let Some(attr) = attribute(&block.attrs, &format!("{router}_handler")) {
                name_the_field(source, attr, router);
            }
        }
        for input in methods(block).flat_map(|method| &method.sig.inputs) {
            if let FnArg::Typed(param) = input
                && let Some(attr) = marked(&param.attrs, "aggr")
            {
                let wrapper = match source.names.import("Parameters") {
                    Some(_) => "Parameters",
                    None => "rmcp::handler::server::wrapper::Parameters",
                };
                source.remove(attr);
                source.replace(
                    &param.pat,
                    format!("{wrapper}({})", source.take(&param.pat)),
                );
                source.replace(&param.ty, format!("{wrapper}<{}>", source.take(&param.ty)));
            }
        }
    }
    for item in &source.ast.items {
        if let Item::Macro(item) = item
            && project.is_rmcp(source, &item.mac.path, "tool_box")
        {
            source.note(item, TOOL_BOX);
        }
    }
}

const TOOL_BOX: &str = "rmcp 3 has no `tool_box!`; put `#[tool_router]` on the tools' block";

/// The `#[tool(word)]` among `attrs`.
fn marked<'a>(attrs: &'a [Attribute], word: &str) -> Option<&'a Attribute> {
    attribute(attrs, "tool").filter(|attr| key(attr, word).is_some())
}

fn tool_box(source: &Source, block: &ItemImpl) {
    let new = match block.trait_ {
        Some(_) => "#[rmcp::tool_handler]",
        None => "#[rmcp::tool_router(vis = \"pub(crate)\")]",
    };
    let has_tools = methods(block).any(|method| attribute(&method.attrs, "tool").is_some());
    match marked(&block.attrs, "tool_box") {
        Some(attr) if has_tools || block.trait_.is_some() => source.replace(attr, new),
        Some(attr) => source.remove(attr),
        None => {}
    }
    // The macro that the attribute stood for, once for the tools and once for the handler.
    for item in &block.items {
        if let syn::ImplItem::Macro(item) = item
            && last(&item.mac.path) == "tool_box"
        {
            let start = source.range(&block.impl_token).start;
            source.insert(start, format!("{new}{}", source.gap(start)));
            source.remove(item);
        }
    }
}

/// The default was a field, which may hold more or less than the function that is the default now.
fn name_the_field(source: &Source, attr: &Attribute, kind: &str) {
    let router = format!("router = self.{kind}_router");
    match &attr.meta {
        Meta::List(_) if key(attr, "router").is_some() => {}
        Meta::List(list) => source.append(&list.delimiter.span().open(), format!("{router}, ")),
        meta => source.append(meta, format!("({router})")),
    }
}
