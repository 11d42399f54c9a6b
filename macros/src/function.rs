//! `#[mcp_tool]`, `#[mcp_prompt]` or `#[mcp_resource]` on a free function.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Result, Signature, Visibility};

use crate::ast::{self, Tool};
use crate::kind::Kind;
use crate::{expand, methods};

pub fn expand(kind: Kind, keys: TokenStream, item: TokenStream) -> TokenStream {
    if methods::is_done(&keys) {
        return item;
    }
    // The body is never parsed. That is faster, and an editor keeps working in a broken one.
    let mut header: Vec<TokenTree> = item.clone().into_iter().collect();
    let body = header.pop();
    let Ok((mut attrs, vis, mut sig)) = parse_header.parse2(header.into_iter().collect()) else {
        let message = format!(
            "`#[mcp_{}]` goes on a function; for an `impl` block, write `#[mcp_tools]`",
            kind.noun()
        );
        let error = Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };

    let registration = register(kind, keys, &attrs, &sig).unwrap_or_else(Error::into_compile_error);
    // The function is emitted whatever went wrong, so that its callers raise no errors.
    ast::make_ordinary(&mut attrs, &mut sig);
    quote!(#(#attrs)* #vis #sig #body #registration)
}

fn parse_header(input: ParseStream) -> Result<(Vec<Attribute>, Visibility, Signature)> {
    Ok((
        input.call(Attribute::parse_outer)?,
        input.parse()?,
        input.parse()?,
    ))
}

fn register(
    kind: Kind,
    keys: TokenStream,
    attrs: &[Attribute],
    sig: &Signature,
) -> Result<TokenStream> {
    if let Some(receiver) = sig.receiver() {
        let message = format!(
            "a {} that takes `self` needs `#[mcp_tools]` on its `impl` block; \
                       if that is there, a macro call in the block or a renamed import hides this \
                       method from it, so have the macro write the whole block, or keep the name",
            kind.noun()
        );
        return Err(Error::new_spanned(receiver, message));
    }
    expand::register(&Tool::parse(kind, keys, attrs, sig)?, None)
}
