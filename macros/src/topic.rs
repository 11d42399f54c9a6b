//! `topic!`, which declares guides that several tools share.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Ident, Result, Token, Visibility, braced};

use crate::ast;
use crate::text::{Checks, Text, check};

const KEYS: [&str; 3] = ["name", "summary", "guide"];

pub fn expand(input: TokenStream) -> TokenStream {
    let topics = |input: ParseStream| {
        let mut topics = TokenStream::new();
        while !input.is_empty() {
            topics.extend(topic(input)?);
        }
        Ok(topics)
    };
    topics
        .parse2(input)
        .unwrap_or_else(Error::into_compile_error)
}

fn topic(input: ParseStream) -> Result<TokenStream> {
    let attrs = input.call(Attribute::parse_outer)?;
    let vis: Visibility = input.parse()?;
    input.parse::<Token![const]>()?;
    let ident: Ident = input.parse()?;
    input.parse::<Token![=]>()?;
    let body;
    braced!(body in input);
    let body: TokenStream = body.parse()?;
    input.parse::<Token![;]>()?;

    let mut checks = Checks::default();
    let texts = match (|body: ParseStream| fields(&ident, body)).parse2(body) {
        Ok([name, summary, guide]) => {
            check!(checks, check_topic_name, &name);
            check!(checks, check_topic, &summary);
            check!(checks, check_topic, &guide);
            quote!(#name, #summary, #guide)
        }
        // The constant is still declared, so that the tools that name it raise no errors.
        Err(error) => {
            checks.declare(error.into_compile_error());
            quote!("", "", "")
        }
    };
    let cfgs = ast::cfgs(&attrs);
    Ok(quote! {
        #(#attrs)*
        #vis const #ident: ::toolguide::Topic = ::toolguide::__private::topic(#texts);
        #(#cfgs)*
        const _: () = { #checks };
    })
}

fn fields(topic: &Ident, body: ParseStream) -> Result<[Text; 3]> {
    const SHAPE: &str = "a topic has one `name`, one `summary` and one `guide`";
    let mut texts: [Option<Text>; 3] = [None, None, None];
    while !body.is_empty() {
        let key: Ident = body.parse()?;
        body.parse::<Token![:]>()?;
        match KEYS.iter().position(|known| key == known) {
            Some(index) if texts[index].is_none() => texts[index] = Some(body.parse()?),
            _ => return Err(Error::new_spanned(key, format!("{SHAPE}; remove this"))),
        }
        if !body.is_empty() {
            body.parse::<Token![,]>()?;
        }
    }
    match texts {
        [Some(name), Some(summary), Some(guide)] => Ok([name, summary.plain(), guide.plain()]),
        _ => Err(Error::new_spanned(
            topic,
            format!("{SHAPE}; add what is missing"),
        )),
    }
}
