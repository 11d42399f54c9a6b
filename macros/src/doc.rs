//! Doc comments, as descriptions and as rustdoc sees them.

use quote::{ToTokens, quote};
use syn::{Attribute, Expr, LitStr, Meta, parse_quote};
use toolguide_rules::MARKER;

use crate::text::{Text, string_literal};

fn value(attr: &Attribute) -> Option<&Expr> {
    match &attr.meta {
        Meta::NameValue(doc) if is_comment(&attr.meta) => Some(&doc.value),
        _ => None,
    }
}

pub fn is_comment(meta: &Meta) -> bool {
    matches!(meta, Meta::NameValue(doc) if doc.path.is_ident("doc"))
}

/// The doc comment among `attrs`, unless there is none or it is blank.
pub fn text(attrs: &[Attribute]) -> Option<Text> {
    let docs: Vec<_> = attrs.iter().filter(|attr| value(attr).is_some()).collect();
    let origin = quote!(#(#docs)*);
    let pieces = docs.iter().filter_map(|attr| value(attr));
    let line = |piece| string_literal(piece).map(|text| undecorated(&text.value()));

    if let Some(lines) = pieces.clone().map(line).collect::<Option<Vec<_>>>() {
        let first = lines.iter().position(|line| !line.trim().is_empty())?;
        let text = lines[first..].join("\n").trim_end().to_owned();
        return Some(Text::known(text, origin));
    }
    // Something like `#[doc = include_str!(…)]`, which only the compiler can read.
    let mut pieces = pieces.map(|piece| match line(piece) {
        Some(line) => line.to_token_stream(),
        None => piece.to_token_stream(),
    });
    let first = pieces.next();
    let expr = quote!(::core::concat!(#first #(, "\n", #pieces)*));
    Some(Text::constant(expr, origin))
}

/// Drops the space after `///`, and the margin and stars of a `/** … */` block.
fn undecorated(comment: &str) -> String {
    let mut lines = comment.lines();
    let first = lines.next().unwrap_or_default();
    let first = first.strip_prefix(' ').unwrap_or(first);

    let written = lines.clone().filter(|line| !line.trim().is_empty());
    let starred = written
        .clone()
        .all(|line| line.trim_start().starts_with('*'));
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = written.map(indent).min().unwrap_or(0);
    let rest = lines.map(|line| match line.trim_start().strip_prefix('*') {
        Some(line) if starred => line.strip_prefix(' ').unwrap_or(line),
        _ => &line[margin.min(indent(line))..],
    });
    let lines: Vec<_> = [first].into_iter().chain(rest).collect();
    lines.join("\n").trim_start_matches('\n').to_owned()
}

/// Turns the marker into a paragraph break, since rustdoc would take it for an HTML tag.
pub fn hide_marker(attrs: &mut Vec<Attribute>) {
    let mut unreadable = false;
    for attr in attrs.iter_mut() {
        match value(attr).map(string_literal) {
            Some(Some(doc)) if doc.value().contains(MARKER) => {
                let doc = LitStr::new(&doc.value().replace(MARKER, "\n\n"), doc.span());
                attr.meta = parse_quote!(doc = #doc);
            }
            Some(None) => unreadable = true,
            _ => {}
        }
    }
    if unreadable {
        attrs.push(parse_quote!(#[allow(rustdoc::invalid_html_tags)]));
    }
}
