//! `#[mcp_tools]`, which registers the `#[mcp_tool]` methods of an `impl` block.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{
    Attribute, Error, GenericParam, ImplItem, ItemImpl, Meta, Result, Signature, Type, meta,
    parse_quote,
};

use crate::ast::{self, Tool};
use crate::cfg_attr::{self, Case};
use crate::kind::Kind;
use crate::{doc, expand};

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
    let chosen = chosen_types(keys, &block);
    let owner = block.self_ty.to_token_stream();

    let mut registrations = TokenStream::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let mut is_declared = false;
        for Case { cfgs, attrs } in cfg_attr::cases(method.attrs.clone(), matters) {
            for attr in &attrs {
                let Some(kind) = Kind::of(&attr.meta) else {
                    continue;
                };
                let registration = register(kind, &attr.meta, &attrs, &method.sig, &owner);
                registrations.extend(quote!(#cfgs #registration));
                is_declared = true;
            }
        }
        if is_declared {
            for attr in &mut method.attrs {
                cfg_attr::edit_each(&mut attr.meta, mark_as_done);
            }
            ast::make_ordinary(&mut method.attrs, &mut method.sig);
        }
    }
    let registrations = match chosen {
        Ok(aliases) if aliases.is_empty() => registrations,
        Ok(aliases) => quote!(const _: () = { #aliases #registrations };),
        Err(error) => error.into_compile_error(),
    };
    quote!(#block #registrations)
}

/// An alias for each type parameter of `block`, from keys such as `S = Postgres`.
fn chosen_types(keys: TokenStream, block: &ItemImpl) -> Result<TokenStream> {
    let mut open = Vec::from_iter(&block.generics.params);
    let mut aliases = TokenStream::new();
    let parser = meta::parser(|key| {
        let is_named = |param: &&GenericParam| matches!(param, GenericParam::Type(param) if key.path.is_ident(&param.ident));
        let Some(index) = open.iter().position(is_named) else {
            let message = "`#[mcp_tools]` only names a type for each type parameter of its block; \
                           put other keys on each `#[mcp_tool]`";
            return Err(Error::new_spanned(&key.path, message));
        };
        open.remove(index);
        let (name, ty): (_, Type) = (&key.path, key.value()?.parse()?);
        aliases.extend(quote!(type #name = #ty;));
        Ok(())
    });
    parser.parse2(keys)?;

    let message = match open.first() {
        None => return Ok(aliases),
        Some(GenericParam::Type(param)) => format!(
            "the receiver is found by its type; say which one is served with `#[mcp_tools({} = …)]`",
            param.ident
        ),
        Some(_) => {
            "the receiver is found by its type; write this parameter's value in its place".into()
        }
    };
    Err(Error::new_spanned(open[0], message))
}

/// Whether a registration depends on this attribute.
fn matters(meta: &Meta) -> bool {
    Kind::of(meta).is_some() || meta.path().is_ident("cfg") || doc::is_comment(meta)
}

fn mark_as_done(meta: &mut Meta) {
    if Kind::of(meta).is_some() {
        let path = meta.path();
        *meta = parse_quote!(#path(__registered));
    }
}

fn register(
    kind: Kind,
    declaration: &Meta,
    attrs: &[Attribute],
    sig: &Signature,
    owner: &TokenStream,
) -> TokenStream {
    let keys = match declaration {
        Meta::List(list) => list.tokens.clone(),
        _ => TokenStream::new(),
    };
    let cfgs = ast::cfgs(attrs);
    let registration = Tool::parse(kind, keys, attrs, sig)
        .and_then(|tool| expand::register(&tool, Some(owner)))
        .map_or_else(Error::into_compile_error, |tokens| name_self(tokens, owner));
    quote!(#(#cfgs)* #registration)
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
