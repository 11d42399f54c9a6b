//! `#[cfg_attr]` inside an item, which the compiler resolves only after the item's macro has run.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, parse_quote};

type Metas = Punctuated<Meta, Token![,]>;

/// The attributes that an item has under some `#[cfg]` lines.
pub struct Case {
    pub cfgs: TokenStream,
    pub attrs: Vec<Attribute>,
}

/// Every way in which the conditions around the attributes that `matter` can turn out.
pub fn cases(attrs: Vec<Attribute>, matter: fn(&Meta) -> bool) -> Vec<Case> {
    let mut open = attrs.iter().filter(|attr| holds(&attr.meta, matter));
    let Some((condition, _)) = open.find_map(|attr| split(&attr.meta)) else {
        let cfgs = TokenStream::new();
        return vec![Case { cfgs, attrs }];
    };
    let (mut with, mut without) = (Vec::new(), Vec::new());
    for attr in attrs {
        match split(&attr.meta) {
            Some((other, inner)) if other.to_string() == condition.to_string() => {
                with.extend(inner.iter().map(|meta| parse_quote!(#[#meta])));
            }
            _ => {
                with.push(attr.clone());
                without.push(attr);
            }
        }
    }
    let under = |attrs, cfg: TokenStream| {
        cases(attrs, matter).into_iter().map(move |mut case| {
            case.cfgs.extend(cfg.clone());
            case
        })
    };
    let with = under(with, quote!(#[cfg(#condition)]));
    with.chain(under(without, quote!(#[cfg(not(#condition))])))
        .collect()
}

/// Whether this is a `cfg_attr` with an attribute that is `wanted`, at any depth.
pub fn holds(meta: &Meta, wanted: fn(&Meta) -> bool) -> bool {
    let inner = split(meta).into_iter().flat_map(|(_, inner)| inner);
    { inner }.any(|meta| wanted(&meta) || holds(&meta, wanted))
}

/// Calls `edit` on this attribute or, if it is a `cfg_attr`, on each one in it.
pub fn edit_each(meta: &mut Meta, edit: fn(&mut Meta)) {
    match (split(meta), meta) {
        (Some((condition, mut inner)), Meta::List(list)) => {
            inner.iter_mut().for_each(|meta| edit_each(meta, edit));
            list.tokens = quote!(#condition, #inner);
        }
        (_, meta) => edit(meta),
    }
}

fn split(meta: &Meta) -> Option<(TokenStream, Metas)> {
    let Meta::List(list) = meta else { return None };
    if !list.path.is_ident("cfg_attr") {
        return None;
    }
    let mut tokens = list.tokens.clone().into_iter();
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
    let condition = tokens.by_ref().take_while(|token| !is_comma(token));
    let condition = condition.collect();
    let inner = Metas::parse_terminated.parse2(tokens.collect()).ok()?;
    Some((condition, inner))
}
