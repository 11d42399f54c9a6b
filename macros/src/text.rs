//! Text that the author wrote, and the two ways to check it: now, when it is a
//! literal, or in a `const` assertion, when only the compiler knows its value.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprLit, Lit, LitStr, Result};
use toolguide_rules::Mistake;

/// A constant `&str`.
pub struct Text {
    /// The value, if it is written out.
    pub literal: Option<String>,
    expr: TokenStream,
    /// The tokens that an error points at.
    origin: TokenStream,
}

impl Text {
    pub fn known(value: String, origin: impl ToTokens) -> Self {
        Self {
            expr: value.to_token_stream(),
            literal: Some(value),
            origin: origin.into_token_stream(),
        }
    }

    pub fn constant(expr: TokenStream, origin: impl ToTokens) -> Self {
        Self {
            literal: None,
            expr,
            origin: origin.into_token_stream(),
        }
    }

    /// The same text however its file was saved, since `include_str!` keeps CRLF and a byte-order mark.
    pub fn plain(self) -> Self {
        let Self { expr, origin, .. } = &self;
        match &self.literal {
            Some(value) if toolguide_rules::copy_len(value) == 0 => self,
            Some(value) => Self::known(toolguide_rules::plain(value), origin),
            None => Self::constant(quote!(::toolguide::__private::rules::plain!(#expr)), origin),
        }
    }

    pub fn origin(&self) -> &TokenStream {
        &self.origin
    }
}

impl Parse for Text {
    fn parse(input: ParseStream) -> Result<Self> {
        let expr: Expr = input.parse()?;
        Ok(Self {
            literal: string_literal(&expr).map(LitStr::value),
            expr: expr.to_token_stream(),
            origin: expr.into_token_stream(),
        })
    }
}

impl ToTokens for Text {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.expr.to_tokens(tokens);
    }
}

/// Sees through the invisible groups that `macro_rules!` puts around a fragment.
pub fn ungrouped(mut expr: &Expr) -> &Expr {
    while let Expr::Group(group) = expr {
        expr = &group.expr;
    }
    expr
}

pub fn string_literal(expr: &Expr) -> Option<&LitStr> {
    match ungrouped(expr) {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text),
        _ => None,
    }
}

/// The errors found so far, and the assertions that will find the rest.
#[derive(Default)]
pub struct Checks(TokenStream);

impl Checks {
    pub fn now(&mut self, origin: &TokenStream, verdict: std::result::Result<(), Mistake>) {
        if let Err(mistake) = verdict {
            self.0
                .extend(Error::new_spanned(origin, mistake).into_compile_error());
        }
    }

    pub fn later(&mut self, origin: &TokenStream, verdict: TokenStream) {
        // The compiler underlines from a macro call's first token to its last.
        let mut spans = origin.clone().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        let last = spans.last().unwrap_or(first);
        let panic = quote_spanned!(first=> ::core::panic!);
        let message = quote_spanned!(last=> ("{}", __mistake.message().as_str()));
        let mistake = quote_spanned!(last=> __mistake);
        self.0.extend(quote! {
            const _: () = if let ::core::result::Result::Err(#mistake) = #verdict {
                #panic #message
            };
        });
    }

    pub fn declare(&mut self, item: TokenStream) {
        self.0.extend(item);
    }
}

impl ToTokens for Checks {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// Applies the named rule to a [`Text`], in whichever way suits it.
macro_rules! check {
    ($checks:expr, $rule:ident, $text:expr) => {{
        let text: &$crate::text::Text = $text;
        match &text.literal {
            Some(value) => $checks.now(text.origin(), toolguide_rules::$rule(value)),
            None => $checks.later(
                text.origin(),
                quote::quote!(::toolguide::__private::rules::$rule(#text)),
            ),
        }
    }};
}
pub(crate) use check;
