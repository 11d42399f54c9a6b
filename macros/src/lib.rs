//! The macros of `toolguide`, which re-exports and documents them.

mod ast;
mod attr;
mod cfg_attr;
mod doc;
mod expand;
mod function;
mod kind;
mod methods;
mod pinned;
mod text;
mod topic;
mod valid;

use kind::Kind;
use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn mcp_tool(keys: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(Kind::Tool, keys.into(), item.into()).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn mcp_prompt(keys: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(Kind::Prompt, keys.into(), item.into()).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn mcp_resource(keys: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(Kind::Resource, keys.into(), item.into()).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn mcp_tools(keys: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand(keys.into(), item.into()).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro]
pub fn topic(input: TokenStream) -> TokenStream {
    topic::expand(input.into()).into()
}
