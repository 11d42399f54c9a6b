//! The keys of `#[mcp_tool(…)]` and `#[arg(…)]`.

use proc_macro2::TokenStream;
use syn::meta::{self, ParseNestedMeta};
use syn::parse::{Parse, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, LitBool, LitStr, Result, Token, bracketed, token};

use crate::kind::Kind;
use crate::text::Text;

#[derive(Default)]
pub struct ToolKeys {
    pub description: Option<Text>,
    pub name: Option<Text>,
    pub title: Option<Text>,
    pub topics: Punctuated<Expr, Token![,]>,
    pub head_says: Punctuated<Text, Token![,]>,
    pub tags: Punctuated<Text, Token![,]>,
    pub scopes: Punctuated<Text, Token![,]>,
    pub uri: Option<Text>,
    pub mime_type: Option<Text>,
    pub confirm: Option<Text>,
    pub answer_limit: Option<Expr>,
    /// The annotations that are written.
    pub hints: Vec<(Ident, bool)>,
    /// The other bare keys that are written, such as `lenient`.
    pub switches: Vec<(Ident, bool)>,
    /// Expressions that are served as given.
    pub given: Vec<(Ident, Expr)>,
}

impl ToolKeys {
    pub fn parse(kind: Kind, tokens: TokenStream) -> Result<Self> {
        if tokens.clone().into_iter().count() == 1 && syn::parse2::<LitStr>(tokens.clone()).is_ok()
        {
            let key = if kind == Kind::Resource {
                "uri"
            } else {
                "description"
            };
            return Err(Error::new_spanned(tokens, format!("write `{key} = \"…\"`")));
        }
        let mut keys = Self::default();
        let mut seen = Vec::new();
        let parser = meta::parser(|meta| {
            let key = once(&meta, &mut seen)?;
            match key.to_string().as_str() {
                name if kind.keys().split(", ").all(|known| known != name) => {
                    return Err(unknown(&key, kind.keys()));
                }
                "uri" => keys.uri = Some(meta.value()?.parse()?),
                "mime_type" => keys.mime_type = Some(meta.value()?.parse()?),
                "description" => keys.description = Some(meta.value()?.parse()?),
                "name" => keys.name = Some(meta.value()?.parse()?),
                "title" => keys.title = Some(Text::plain(meta.value()?.parse()?)),
                "topics" => keys.topics = list(&meta)?,
                "head_says" => keys.head_says = list(&meta)?,
                "tags" => keys.tags = list(&meta)?,
                "scopes" => keys.scopes = list(&meta)?,
                "confirm" => keys.confirm = Some(Text::plain(meta.value()?.parse()?)),
                "answer_limit" => keys.answer_limit = Some(meta.value()?.parse()?),
                "read_only" | "destructive" | "idempotent" | "open_world" => {
                    keys.hints.push((key, flag(&meta)?));
                }
                "always_load" | "lenient" | "newest_last" | "guide_first" => {
                    keys.switches.push((key, flag(&meta)?))
                }
                _ => keys.given.push((key, meta.value()?.parse()?)),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(keys)
    }

    /// The key `name`, if it is switched on.
    pub fn switch(&self, name: &str) -> Option<&Ident> {
        let mut on = self.switches.iter().filter(|(_, on)| *on);
        on.find(|(key, _)| key == name).map(|(key, _)| key)
    }
}

#[derive(Default)]
pub struct ArgKeys {
    pub default: Option<DefaultValue>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub rename: Option<Text>,
    pub aliases: Vec<Text>,
    pub flatten: bool,
}

pub enum DefaultValue {
    /// A bare `default`: the type's own.
    OfType,
    Given(Expr),
}

impl ArgKeys {
    pub fn parse(attrs: &[Attribute]) -> Result<Self> {
        let mut keys = Self::default();
        let mut seen = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("arg")) {
            attr.parse_nested_meta(|meta| {
                let key = once(&meta, &mut seen)?;
                match key.to_string().as_str() {
                    "default" if meta.input.peek(Token![=]) => {
                        keys.default = Some(DefaultValue::Given(meta.value()?.parse()?));
                    }
                    "default" => keys.default = Some(DefaultValue::OfType),
                    "min" => keys.min = Some(meta.value()?.parse()?),
                    "max" => keys.max = Some(meta.value()?.parse()?),
                    "rename" => keys.rename = Some(meta.value()?.parse()?),
                    "alias" => keys.aliases.push(meta.value()?.parse()?),
                    "flatten" => keys.flatten = flag(&meta)?,
                    _ => return Err(unknown(&key, "default, min, max, rename, alias, flatten")),
                }
                Ok(())
            })?;
        }
        match seen.iter().find(|key| *key != "flatten") {
            Some(key) if keys.flatten => Err(Error::new_spanned(
                key,
                format!("`{key}` does not go with `flatten`; put it on the struct's fields"),
            )),
            _ => Ok(keys),
        }
    }
}

/// The key that `meta` is at, unless it repeats one.
fn once(meta: &ParseNestedMeta, seen: &mut Vec<Ident>) -> Result<Ident> {
    let key = meta.path.require_ident()?;
    if seen.contains(key) && key != "alias" {
        let message = format!("`{key}` is given twice; keep one");
        return Err(Error::new_spanned(key, message));
    }
    seen.push(key.clone());
    Ok(key.clone())
}

fn unknown(key: &Ident, known: &str) -> Error {
    Error::new_spanned(key, format!("unknown key `{key}`; the keys are {known}"))
}

fn flag(meta: &ParseNestedMeta) -> Result<bool> {
    if meta.input.peek(Token![=]) {
        Ok(meta.value()?.parse::<LitBool>()?.value)
    } else {
        Ok(true)
    }
}

fn list<T: Parse>(meta: &ParseNestedMeta) -> Result<Punctuated<T, Token![,]>> {
    let value = meta.value()?;
    if !value.peek(token::Bracket) {
        return Err(value.error("expected a list; put square brackets around this"));
    }
    let items;
    bracketed!(items in value);
    Punctuated::parse_terminated(&items)
}
