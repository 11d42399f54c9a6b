//! A tool, a prompt or a resource as its function declares it, and the signatures that cannot be one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{
    Attribute, Error, FnArg, GenericArgument, Ident, Meta, Pat, PatType, PathArguments,
    ReceiverKind, Result, ReturnType, Safety, Signature, Type, TypePath, parse_quote,
};

use crate::attr::{ArgKeys, ToolKeys};
use crate::kind::Kind;
use crate::text::Text;
use crate::{cfg_attr, doc};

pub struct Tool {
    pub kind: Kind,
    pub ident: Ident,
    pub name: Text,
    pub description: Text,
    pub keys: ToolKeys,
    pub is_async: bool,
    pub takes_self: bool,
    pub params: Vec<Param>,
    pub output: TokenStream,
}

pub struct Param {
    pub name: Text,
    pub doc: Option<Text>,
    pub keys: ArgKeys,
    pub cfgs: Vec<Attribute>,
    pub passing: Passing,
    /// Whether its type is written `State<T>` or `Context`, which the server supplies.
    pub is_supplied: bool,
}

pub enum Passing {
    Owned(TokenStream),
    Str,
    OptionalStr,
}

impl Tool {
    pub fn parse(
        kind: Kind,
        keys: TokenStream,
        attrs: &[Attribute],
        sig: &Signature,
    ) -> Result<Self> {
        let mut keys = ToolKeys::parse(kind, keys)?;
        let noun = kind.noun();
        let ident = &sig.ident;
        let Some(description) = keys.description.take().or_else(|| doc::text(attrs)) else {
            let message = format!(
                "this {noun} has no description; add `description = \"…\"` or a doc comment"
            );
            return Err(Error::new_spanned(ident, message));
        };
        if kind == Kind::Resource && keys.uri.is_none() {
            let message = "this resource has no URI; add one, such as `uri = \"notes://{id}\"`";
            return Err(Error::new_spanned(ident, message));
        }
        if sig.generics.type_params().count() + sig.generics.const_params().count() > 0 {
            return Err(Error::new_spanned(&sig.generics, generic(noun)));
        }
        if let Safety::Unsafe(keyword) = sig.safety {
            let message =
                format!("a client cannot uphold an `unsafe` contract; make the {noun} safe");
            return Err(Error::new_spanned(keyword, message));
        }

        let mut params = Vec::new();
        for input in &sig.inputs {
            match input {
                FnArg::Typed(param) => params.push(Param::parse(param, noun)?),
                FnArg::Receiver(this) if matches!(this.kind, ReceiverKind::Reference(.., None)) => {
                }
                FnArg::Receiver(this) => {
                    let message = format!(
                        "calls run side by side, so a {noun} takes `&self`; \
                                   keep what changes behind a lock"
                    );
                    return Err(Error::new_spanned(this, message));
                }
            }
        }
        Ok(Self {
            kind,
            ident: ident.clone(),
            name: keys.name.take().unwrap_or_else(|| name_of(ident)),
            description: description.plain(),
            keys,
            is_async: sig.asyncness.is_some(),
            takes_self: sig.receiver().is_some(),
            params,
            output: output(sig, noun)?,
        })
    }
}

fn generic(noun: &str) -> String {
    format!("a {noun} has one schema, so it cannot be generic; name concrete types")
}

impl Param {
    fn parse(param: &PatType, noun: &str) -> Result<Self> {
        if inner_type(&param.ty, "Parameters").is_some() {
            let message = "rmcp's `Parameters` would become one nested argument; \
                           write `#[arg(flatten)] name: T` for the same schema";
            return Err(Error::new_spanned(&param.ty, message));
        }
        let ident = match &*param.pat {
            Pat::Ident(pat) if pat.by_ref.is_none() && pat.subpat.is_none() => &pat.ident,
            pattern if inner_type(&param.ty, "State").is_some() => {
                let message = "write `name: State<T>`, without a pattern; it dereferences to `T`";
                return Err(Error::new_spanned(pattern, message));
            }
            pattern => {
                let message =
                    format!("a {noun}'s parameter needs a plain name; take it apart in the body");
                return Err(Error::new_spanned(pattern, message));
            }
        };
        if let Some(attr) = param
            .attrs
            .iter()
            .find(|attr| cfg_attr::holds(&attr.meta, is_ours))
        {
            let message = "a macro cannot read this condition; \
                           write the parameter twice, each under its own `#[cfg]`";
            return Err(Error::new_spanned(attr, message));
        }
        let mut keys = ArgKeys::parse(&param.attrs)?;
        Ok(Self {
            name: keys.rename.take().unwrap_or_else(|| name_of(ident)),
            doc: doc::text(&param.attrs).map(Text::plain),
            keys,
            cfgs: cfgs(&param.attrs),
            passing: Passing::of(&param.ty, noun)?,
            is_supplied: is_supplied(&param.ty),
        })
    }
}

impl Passing {
    fn of(ty: &Type, noun: &str) -> Result<Self> {
        let tokens = ty.to_token_stream();
        if is_borrowed_str(ty) {
            Ok(Self::Str)
        } else if inner_type(ty, "Option").is_some_and(is_borrowed_str) {
            Ok(Self::OptionalStr)
        } else if holds(tokens.clone(), is_impl) {
            Err(Error::new_spanned(ty, generic(noun)))
        } else if matches!(ungrouped(ty), Type::Reference(_)) || holds(tokens.clone(), is_borrow) {
            let message = format!(
                "only `&str` and `Option<&str>` are lent to a {noun}; take an owned type, \
                           or `State<T>` for a value that the server holds"
            );
            Err(Error::new_spanned(ty, message))
        } else {
            Ok(Self::Owned(tokens))
        }
    }
}

fn output(sig: &Signature, noun: &str) -> Result<TokenStream> {
    let ReturnType::Type(_, ty) = &sig.output else {
        return Ok(quote_spanned!(sig.ident.span()=> ()));
    };
    let message = if holds(quote!(#ty), is_impl) {
        &format!("name the type that this {noun} returns; for a future, write `async fn`")
    } else if holds(quote!(#ty), is_borrow) {
        "a result outlives the call's arguments; return an owned value or a `&'static str`"
    } else {
        return Ok(quote!(#ty));
    };
    Err(Error::new_spanned(ty, message))
}

/// Removes what only this macro understands, which leaves an ordinary function.
pub fn make_ordinary(attrs: &mut Vec<Attribute>, sig: &mut Signature) {
    doc::hide_marker(attrs);
    // A tool's parameters are named on the wire, so many of them do not confuse a caller.
    if sig.inputs.len() > 7 {
        attrs.push(parse_quote!(#[allow(clippy::too_many_arguments)]));
    }
    for input in &mut sig.inputs {
        if let FnArg::Typed(param) = input {
            let ours = |meta: &Meta| is_ours(meta) || cfg_attr::holds(meta, is_ours);
            param.attrs.retain(|attr| !ours(&attr.meta));
        }
    }
}

/// Whether this attribute of a parameter means nothing to the compiler.
fn is_ours(meta: &Meta) -> bool {
    meta.path().is_ident("doc") || meta.path().is_ident("arg")
}

pub fn cfgs(attrs: &[Attribute]) -> Vec<Attribute> {
    let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    cfgs.cloned().collect()
}

fn name_of(ident: &Ident) -> Text {
    Text::known(ident.unraw().to_string(), ident)
}

fn ungrouped(mut ty: &Type) -> &Type {
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    ty
}

fn is_borrowed_str(ty: &Type) -> bool {
    let Type::Reference(reference) = ungrouped(ty) else {
        return false;
    };
    reference.mutability.is_none()
        && reference.lifetime.iter().all(|life| life.ident != "static")
        && matches!(ungrouped(&reference.elem), Type::Path(elem) if elem.path.is_ident("str"))
}

/// An alias can hide these types from the macro, so the catalog has the last word.
fn is_supplied(ty: &Type) -> bool {
    let is_context = |ty: &TypePath| {
        let last = ty.path.segments.last();
        last.is_some_and(|last| last.ident == "Context")
    };
    inner_type(ty, "State").is_some() || matches!(ungrouped(ty), Type::Path(ty) if is_context(ty))
}

/// The `T` of a type that is written `wrapper<T>`.
fn inner_type<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    if let Type::Path(ty) = ungrouped(ty)
        && let Some(last) = ty.path.segments.last()
        && last.ident == wrapper
        && let PathArguments::AngleBracketed(generics) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = generics.args.first()
    {
        return Some(inner);
    }
    None
}

/// Whether some run of tokens, at any depth, starts the way that `wanted` asks.
fn holds(tokens: TokenStream, wanted: fn(&[TokenTree]) -> bool) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    (0..tokens.len()).any(|at| match &tokens[at] {
        TokenTree::Group(group) => holds(group.stream(), wanted),
        _ => wanted(&tokens[at..]),
    })
}

fn is_punct(token: &TokenTree, c: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == c)
}

fn is_impl(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(word), ..] if word == "impl")
}

fn is_borrow(tokens: &[TokenTree]) -> bool {
    match tokens {
        [tick, TokenTree::Ident(life), ..] if is_punct(tick, '\'') => life != "static",
        [and, next, ..] => is_punct(and, '&') && !is_punct(next, '\''),
        _ => false,
    }
}
