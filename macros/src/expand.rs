//! The expansion: one static descriptor and one shim that calls the function.
//!
//! Every token here is compiled once per tool, so logic belongs in the runtime.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprUnary, Lit, Result, UnOp};

use crate::ast::{Param, Passing, Tool};
use crate::attr::DefaultValue;
use crate::kind::Kind;
use crate::text::ungrouped;
use crate::valid;

/// Registers `tool`, which is a method of `owner` if there is one.
pub fn register(tool: &Tool, owner: Option<&TokenStream>) -> Result<TokenStream> {
    let checks = valid::check(tool)?;
    let Tool {
        name, description, ..
    } = tool;
    let (shim, body) = shim(tool, owner);
    let receiver = owner
        .filter(|_| tool.takes_self)
        .map(|owner| quote!(__tg::Param::of::<::toolguide::State<#owner>>("self", ""),));
    let params = tool.params.iter().map(param);
    let keys = keys(tool);
    let submitted = submitted(tool);
    let place = quote_spanned!(tool.ident.span()=>
        module: ::core::module_path!(), file: ::core::file!(), line: ::core::line!()
    );
    Ok(quote! {
        const _: () = {
            use ::toolguide::__private as __tg;
            use __tg::WithoutCauses as _;
            #checks
            #shim
            const __TOOL: __tg::Tool = __tg::Tool {
                name: #name,
                description: #description,
                params: &[#receiver #(#params),*],
                body: #body,
                #place,
                #keys
                ..__tg::Tool::PLAIN
            };
            __tg::submit!(#submitted);
        };
    })
}

fn submitted(tool: &Tool) -> TokenStream {
    if tool.kind == Kind::Tool {
        return quote!(__TOOL);
    }
    let [uri, mime_type] = [&tool.keys.uri, &tool.keys.mime_type].map(|text| match text {
        Some(text) => quote!(::core::option::Option::Some(#text)),
        None => quote!(::core::option::Option::None),
    });
    quote!(__tg::Offer {
        tool: __tg::Tool { read_only: ::core::option::Option::Some(true), ..__TOOL },
        uri: #uri,
        mime_type: #mime_type,
    })
}

/// The shim, and the descriptor's reference to it.
fn shim(tool: &Tool, owner: Option<&TokenStream>) -> (TokenStream, TokenStream) {
    let Tool { ident, output, .. } = tool;
    let path = owner.map(|owner| quote!(<#owner>::));
    let receiver = tool.takes_self.then(|| quote!(__args.receiver(),));
    let args = tool
        .params
        .iter()
        .map(|Param { cfgs, passing, .. }| match passing {
            Passing::Owned(_) => quote!(#(#cfgs)* __args.owned()),
            Passing::Str => quote!(#(#cfgs)* __args.str()),
            Passing::OptionalStr => quote!(#(#cfgs)* __args.optional_str()),
        });
    let call = quote!(#path #ident(#receiver #(#args),*));

    let (runs, returns, call) = if tool.is_async {
        // On the name, where the compiler should say that a future is not `Send`.
        let boxed = quote_spanned!(ident.span()=> __tg::Box::new(#call));
        (quote!(Async), quote!(__tg::Running<'__a, #output>), boxed)
    } else {
        (quote!(Blocking), output.clone(), call)
    };
    let (by, with_causes) = match tool.kind {
        Kind::Tool => (quote!(by_tool), quote!(CONVERT)),
        Kind::Prompt => (quote!(by_prompt), quote!(PROMPT)),
        Kind::Resource => (quote!(by_resource), quote!(RESOURCE)),
    };
    (
        quote!(fn __call<'__a>(__args: &mut __tg::Args<'__a>) -> #returns { #call }),
        quote!(&__tg::#runs(__call, __tg::#by::<#output>(__tg::Returns::<#output>::#with_causes))),
    )
}

fn keys(tool: &Tool) -> TokenStream {
    let keys = &tool.keys;
    let mut fields = TokenStream::new();
    let some = quote!(::core::option::Option::Some);
    fields.extend(keys.title.iter().map(|title| quote!(title: #some(#title),)));
    fields.extend(
        keys.confirm
            .iter()
            .map(|text| quote!(confirm: #some(#text),)),
    );
    fields.extend(
        keys.answer_limit
            .iter()
            .map(|bytes| quote!(answer_limit: #some(#bytes),)),
    );
    fields.extend(
        keys.hints
            .iter()
            .map(|(key, value)| quote!(#key: #some(#value),)),
    );
    fields.extend(
        keys.switches
            .iter()
            .map(|(key, value)| quote!(#key: #value,)),
    );
    for (key, value) in &keys.given {
        let value = computed(value);
        fields.extend(quote!(#key: #some(#value),));
    }
    let (topics, tags, scopes) = (&keys.topics, &keys.tags, &keys.scopes);
    fields.extend((!topics.is_empty()).then(|| quote!(topics: &[#topics],)));
    fields.extend((!tags.is_empty()).then(|| quote!(tags: &[#tags],)));
    fields.extend((!scopes.is_empty()).then(|| quote!(scopes: &[#scopes],)));
    fields
}

fn param(param: &Param) -> TokenStream {
    let Param {
        name, keys, cfgs, ..
    } = param;
    let ty = match &param.passing {
        Passing::Owned(ty) => ty,
        Passing::Str => &quote!(__tg::String),
        Passing::OptionalStr => &quote!(::core::option::Option<__tg::String>),
    };
    let doc = param
        .doc
        .as_ref()
        .map_or(quote!(""), ToTokens::to_token_stream);
    let mut tokens = quote!(#(#cfgs)* __tg::Param::of::<#ty>(#name, #doc));

    let default = keys.default.as_ref().map(|default| match default {
        DefaultValue::Given(value) => wire(value),
        DefaultValue::OfType => computed(quote!(<#ty as ::core::default::Default>::default())),
    });
    tokens.extend(default.map(|value| quote!(.default(#value))));
    tokens.extend(
        keys.min
            .as_ref()
            .map(wire)
            .map(|value| quote!(.min(#value))),
    );
    tokens.extend(
        keys.max
            .as_ref()
            .map(wire)
            .map(|value| quote!(.max(#value))),
    );
    let aliases = &keys.aliases;
    tokens.extend((!aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*]))));
    tokens.extend(keys.flatten.then(|| quote!(.flatten())));
    tokens
}

/// A literal is the value on the wire, and costs no code. Anything else is serialized.
fn wire(expr: &Expr) -> TokenStream {
    let (sign, unsigned) = match ungrouped(expr) {
        Expr::Unary(ExprUnary {
            op: UnOp::Neg(_),
            expr,
            ..
        }) => ("-", ungrouped(expr)),
        expr => ("", expr),
    };
    let json = match unsigned {
        Expr::Lit(ExprLit { lit, .. }) => match lit {
            Lit::Str(text) if sign.is_empty() => return quote!(__tg::Wire::Text(#text)),
            Lit::Bool(flag) => format!("{sign}{}", flag.value),
            Lit::Int(number) => format!("{sign}{}", number.base10_digits()),
            Lit::Float(number) => match number.base10_parse::<f64>() {
                Ok(number) => format!("{sign}{number:?}"),
                Err(error) => return error.into_compile_error(),
            },
            _ => return computed(expr),
        },
        _ => return computed(expr),
    };
    quote!(__tg::Wire::Json(#json))
}

fn computed(expr: impl ToTokens) -> TokenStream {
    let value = quote_spanned!(expr.span()=> __tg::to_value(#expr));
    quote!(__tg::Wire::Computed(|| #value))
}
