//! `#[mcp_tools]`, which registers the `#[mcp_tool]` methods of an `impl` block.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, ImplItem, ImplItemFn, ItemImpl, Meta, Result, parse_quote};

use crate::ast::{self, Tool};
use crate::expand;

/// Whether these are the keys that [`expand`] leaves on a method that it has registered.
///
/// The attribute stays there so that the author's `use` of it is not reported as unused.
pub fn is_done(keys: &TokenStream) -> bool {
    let first = keys.clone().into_iter().next();
    matches!(first, Some(TokenTree::Ident(key)) if key == "__registered")
}

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut block: ItemImpl = match syn::parse2(item.clone()) {
        Ok(block) => block,
        Err(error) => {
            let message = format!("`#[mcp_tools]` goes on an `impl` block: {error}");
            let error = Error::new(error.span(), message).into_compile_error();
            return quote!(#error #item);
        }
    };
    let refusal = check(&keys, &block).err();
    let owner = block.self_ty.to_token_stream();

    let mut registrations = TokenStream::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let Some(keys) = method.attrs.iter_mut().find_map(take_keys)
        {
            if refusal.is_none() {
                registrations.extend(register(keys, method, &owner));
            }
            ast::make_ordinary(&mut method.attrs, &mut method.sig);
        }
    }
    let refusal = refusal.map(Error::into_compile_error);
    quote!(#block #registrations #refusal)
}

fn check(keys: &TokenStream, block: &ItemImpl) -> Result<()> {
    if !keys.is_empty() {
        let message = "`#[mcp_tools]` takes no keys; put them on each `#[mcp_tool]`";
        return Err(Error::new_spanned(keys, message));
    }
    if !block.generics.params.is_empty() {
        let message = "the receiver is found by its type, so this cannot be generic; name one type";
        return Err(Error::new_spanned(&block.generics, message));
    }
    Ok(())
}

/// The keys of `attr`, if it is `#[mcp_tool]`. It is marked as done.
fn take_keys(attr: &mut Attribute) -> Option<TokenStream> {
    let path = attr.path().clone();
    if path.segments.last()?.ident != "mcp_tool" {
        return None;
    }
    match std::mem::replace(&mut attr.meta, parse_quote!(#path(__registered))) {
        Meta::List(list) => Some(list.tokens),
        _ => Some(TokenStream::new()),
    }
}

fn register(keys: TokenStream, method: &ImplItemFn, owner: &TokenStream) -> TokenStream {
    let cfgs = ast::cfgs(&method.attrs);
    match Tool::parse(keys, &method.attrs, &method.sig)
        .and_then(|tool| expand::register(&tool, Some(owner)))
    {
        Ok(registration) => {
            let registration = name_self(registration, owner);
            quote!(#(#cfgs)* #registration)
        }
        Err(error) => error.into_compile_error(),
    }
}

/// A registration stands outside the block, where `Self` means nothing.
fn name_self(tokens: TokenStream, owner: &TokenStream) -> TokenStream {
    let mut named = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == "Self" => match tokens.peek() {
                Some(TokenTree::Punct(next)) if next.as_char() == ':' => {
                    named.extend(quote!(<#owner>))
                }
                _ => owner.to_tokens(&mut named),
            },
            TokenTree::Group(group) => {
                let mut inside = Group::new(group.delimiter(), name_self(group.stream(), owner));
                inside.set_span(group.span());
                inside.to_tokens(&mut named);
            }
            token => token.to_tokens(&mut named),
        }
    }
    named
}
