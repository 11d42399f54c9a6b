//! Whether the type in `Parameters<T>` can become a tool's parameters, and be checked.

use std::collections::HashSet;

use syn::{Attribute, Field, Fields, Item, Type};
use toolguide_rules::check_param_name;

use super::Reason;
use super::index::Index;
use crate::migrate::source::Source;
use crate::migrate::syntax::{key, last, mentions, string, type_parts, value, words};

/// Keys with which a type reads more than its schema says.
const WIDENING: [&str; 9] = [
    "alias",
    "deserialize_with",
    "from",
    "other",
    "schema_with",
    "skip",
    "skip_deserializing",
    "try_from",
    "with",
];

/// Refuses a type that is not one plain object.
pub fn check(index: &Index, source: &Source, ty: &Type) -> Result<(), Reason> {
    let name = type_parts(ty)
        .map(|(path, _)| last(path))
        .unwrap_or_default();
    let not_plain = || format!("`{}` is not a struct with named fields", source.code(ty));
    let found = index.types(source, &name);
    if found.is_empty() && matches!(&*name, "" | "Option" | "Value" | "String" | "Vec") {
        return Err(not_plain());
    }
    for (source, item) in found {
        let fields = match item {
            Item::Struct(item) if matches!(item.fields, Fields::Named(_)) => &item.fields,
            // An alias may have the name of what it stands for.
            Item::Type(alias) if mentions(&alias.ty, &name) => continue,
            Item::Type(alias) => return check(index, source, &alias.ty),
            _ => return Err(not_plain()),
        };
        for field in fields {
            for attr in field
                .attrs
                .iter()
                .filter(|attr| attr.path().is_ident("serde"))
            {
                if let Some(name) = value(attr, "rename").and_then(|name| string(&name)) {
                    check_param_name(&name).map_err(|mistake| mistake.to_string())?;
                }
                let is_enum = |word: String| {
                    (index.types(source, &word).iter()).any(|(_, it)| matches!(it, Item::Enum(_)))
                };
                if key(attr, "flatten").is_some() && words(&field.ty).any(is_enum) {
                    return Err(format!(
                        "`{name}` flattens an enum, which some clients refuse"
                    ));
                }
            }
        }
    }
    Ok(())
}

/// Whether a check against the schema would refuse calls that work today.
pub fn needs_lenient(index: &Index, source: &Source, ty: &Type) -> Result<bool, Reason> {
    let mut seen = HashSet::new();
    let mut left: Vec<_> = words(ty).map(|word| (source, word)).collect();
    let mut lenient = false;
    while let Some((user, name)) = left.pop() {
        for (source, item) in index.types(user, &name) {
            if !seen.insert(std::ptr::from_ref(item)) {
                continue;
            }
            let (attrs, fields) = parts(item);
            fields
                .iter()
                .try_for_each(|field| check_shown(field, &name))?;
            for attr in attrs {
                if attr.path().is_ident("serde") || attr.path().is_ident("schemars") {
                    check_pattern(source.code(attr), &name)?;
                    lenient |= WIDENING.iter().any(|word| key(attr, word).is_some());
                }
            }
            lenient |= index.implements(&name, &["Deserialize", "JsonSchema"]);
            let alias = match item {
                Item::Type(alias) => Some(&*alias.ty),
                _ => None,
            };
            let types = fields.iter().map(|field| &field.ty).chain(alias);
            left.extend(types.flat_map(words).map(|word| (source, word)));
        }
    }
    Ok(lenient)
}

/// toolguide passes on only the keys that the schema has.
fn check_shown(field: &Field, owner: &str) -> Result<(), Reason> {
    let skips = |tool: &str| {
        let mut attrs = field.attrs.iter().filter(|attr| mentions(attr, tool));
        attrs.any(|attr| mentions(attr, "skip") || mentions(attr, "skip_deserializing"))
    };
    match &field.ident {
        Some(name) if skips("schemars") && !skips("serde") => Err(format!(
            "`{owner}` reads `{name}`, which its schema hides, so toolguide would drop it; \
             remove `#[schemars(skip)]`"
        )),
        _ => Ok(()),
    }
}

fn check_pattern(attr: &str, owner: &str) -> Result<(), Reason> {
    let is_pattern = attr.contains("regex") || attr.contains("pattern");
    match ["\\p{", "(?=", "(?!", "(?<=", "(?<!"]
        .iter()
        .find(|it| is_pattern && attr.contains(**it))
    {
        Some(syntax) => Err(format!(
            "a pattern in `{owner}` has `{syntax}`, which toolguide cannot run"
        )),
        None => Ok(()),
    }
}

/// Every attribute in a type's definition, and its fields.
fn parts(item: &Item) -> (Vec<&Attribute>, Vec<&Field>) {
    let (mut attrs, fields): (Vec<_>, Vec<_>) = match item {
        Item::Struct(item) => (item.attrs.iter().collect(), item.fields.iter().collect()),
        Item::Enum(item) => {
            let variants = || item.variants.iter();
            let attrs = item.attrs.iter().chain(variants().flat_map(|it| &it.attrs));
            (
                attrs.collect(),
                variants().flat_map(|it| &it.fields).collect(),
            )
        }
        _ => Default::default(),
    };
    attrs.extend(fields.iter().flat_map(|field| &field.attrs));
    (attrs, fields)
}
