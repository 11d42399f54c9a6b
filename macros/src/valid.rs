//! Holds a tool's names and texts to the rules, each on its own tokens.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Result};
use toolguide_rules::{Review, check_guide, check_question};

use crate::ast::{Param, Tool};
use crate::kind::Kind;
use crate::pinned;
use crate::text::{Checks, Text, check};

pub fn check(tool: &Tool) -> Result<Checks> {
    distinct_names(&tool.params)?;
    let mut checks = Checks::default();
    if tool.kind == Kind::Tool {
        check!(checks, check_tool_name, &tool.name);
        pinned::check(&tool.name, &mut checks);
    } else {
        check!(checks, check_topic_name, &tool.name);
    }
    if let Some(title) = &tool.keys.title {
        check!(checks, check_unsplit, title);
    }
    for param in &tool.params {
        for name in names(param) {
            check!(checks, check_param_name, name);
        }
    }
    for scope in &tool.keys.scopes {
        check!(checks, check_scope, scope);
    }
    if let Some(bytes) = &tool.keys.answer_limit {
        let verdict = quote!(::toolguide::__private::rules::check_answer_limit(#bytes));
        checks.later(&bytes.to_token_stream(), verdict);
    }
    if let Some(text) = &tool.keys.confirm {
        question(text, &tool.params, &mut checks);
    }
    if let Some(uri) = &tool.keys.uri {
        // Only the compiler sees through an alias of `State`, so it checks even a literal.
        let verdict = quote!(::toolguide::__private::check_uri(#uri, __TOOL.params));
        checks.later(uri.origin(), verdict);
    }
    if tool.kind != Kind::Tool {
        unsplit(tool, &mut checks);
    } else if review_now(tool, &mut checks).is_none() {
        review_later(tool, &mut checks);
    }
    Ok(checks)
}

fn names(param: &Param) -> impl Iterator<Item = &Text> {
    let names = [&param.name].into_iter().chain(&param.keys.aliases);
    names.filter(|_| !param.keys.flatten)
}

/// The catalog finds the rest: constants, flattened fields and `#[cfg]` twins.
fn distinct_names(params: &[Param]) -> Result<()> {
    let mut seen = Vec::new();
    let always = params.iter().filter(|param| param.cfgs.is_empty());
    for name in always.flat_map(names) {
        if let Some(value) = &name.literal {
            if seen.contains(&value) {
                let message = format!("two parameters answer to `{value}`; rename one");
                return Err(Error::new_spanned(name.origin(), message));
            }
            seen.push(value);
        }
    }
    Ok(())
}

/// Only the catalog knows the names that a flattened parameter brings.
fn question(text: &Text, params: &[Param], checks: &mut Checks) {
    let known = !params.iter().any(|param| param.keys.flatten);
    let sent = params.iter().filter(|param| !param.is_supplied);
    let literals: Option<Vec<_>> = sent
        .clone()
        .map(|param| param.name.literal.as_deref())
        .collect();
    if let (Some(template), Some(names)) = (&text.literal, literals) {
        let verdict = check_question(template, known.then_some(&names));
        return checks.now(text.origin(), verdict);
    }
    let names = sent.map(|Param { cfgs, name, .. }| quote!(#(#cfgs)* #name));
    let names = match known {
        true => quote!(::core::option::Option::Some(&[#(#names),*])),
        false => quote!(::core::option::Option::None),
    };
    let verdict = quote!(::toolguide::__private::rules::check_question(#text, #names));
    checks.later(text.origin(), verdict);
}

fn documented(tool: &Tool) -> impl Iterator<Item = (&Param, &Text)> {
    tool.params
        .iter()
        .filter_map(|param| Some((param, param.doc.as_ref()?)))
}

/// A prompt or a resource has no guide.
fn unsplit(tool: &Tool, checks: &mut Checks) {
    check!(checks, check_whole, &tool.description);
    for (param, doc) in documented(tool) {
        let (cfgs, mut of_param) = (&param.cfgs, Checks::default());
        check!(of_param, check_unsplit, doc);
        checks.declare(quote!(#(#cfgs)* const _: () = { #of_param };));
    }
}

/// Reviews the texts here, unless one of them is not written out.
fn review_now(tool: &Tool, checks: &mut Checks) -> Option<()> {
    let description = tool.description.literal.as_deref()?;
    let docs = documented(tool)
        .map(|(param, doc)| {
            let known = (param.name.literal.as_deref()?, doc.literal.as_deref()?);
            param.cfgs.is_empty().then_some(known)
        })
        .collect::<Option<Vec<_>>>()?;
    let phrases = tool
        .keys
        .head_says
        .iter()
        .map(|phrase| phrase.literal.as_deref());
    let phrases = phrases.collect::<Option<Vec<_>>>()?;

    let review = Review::new(description, &docs, !tool.keys.topics.is_empty());
    checks.now(tool.description.origin(), review.description());
    for ((_, text), (_, doc)) in documented(tool).zip(docs) {
        checks.now(text.origin(), review.param(doc));
    }
    for (text, phrase) in tool.keys.head_says.iter().zip(phrases) {
        checks.now(text.origin(), review.phrase(phrase));
    }
    if let Some(key) = tool.keys.switch("guide_first") {
        checks.now(&key.to_token_stream(), review.guide_first());
    }
    let guide = review.guide_chars();
    if tool.keys.topics.is_empty() {
        checks.now(tool.description.origin(), check_guide(guide, 0));
    } else {
        guide_later(tool, guide.to_token_stream(), checks);
    }
    Some(())
}

fn review_later(tool: &Tool, checks: &mut Checks) {
    let description = &tool.description;
    let has_topics = !tool.keys.topics.is_empty();
    let docs =
        documented(tool).map(|(Param { cfgs, name, .. }, doc)| quote!(#(#cfgs)* (#name, #doc)));
    checks.declare(quote! {
        #[allow(long_running_const_eval)]
        const __REVIEW: ::toolguide::__private::rules::Review<'static> =
            ::toolguide::__private::rules::Review::new(#description, &[#(#docs),*], #has_topics);
    });
    checks.later(description.origin(), quote!(__REVIEW.description()));
    for (Param { cfgs, .. }, doc) in documented(tool) {
        checks.declare(quote!(#(#cfgs)*));
        checks.later(doc.origin(), quote!(__REVIEW.param(#doc)));
    }
    for phrase in &tool.keys.head_says {
        checks.later(phrase.origin(), quote!(__REVIEW.phrase(#phrase)));
    }
    if let Some(key) = tool.keys.switch("guide_first") {
        checks.later(&key.to_token_stream(), quote!(__REVIEW.guide_first()));
    }
    guide_later(tool, quote!(__REVIEW.guide_chars()), checks);
}

fn guide_later(tool: &Tool, guide: TokenStream, checks: &mut Checks) {
    let topics = &tool.keys.topics;
    let origin = match topics.is_empty() {
        true => tool.description.origin(),
        false => &topics.to_token_stream(),
    };
    checks.later(
        origin,
        quote!(::toolguide::__private::check_guide(#guide, &[#topics])),
    );
}
