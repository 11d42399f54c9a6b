//! The keys of `#[tool(…)]`, as those of `#[mcp_tool(…)]`.

use syn::ext::IdentExt;
use syn::{Attribute, Expr, ImplItemFn, Meta};
use toolguide_rules::{Description, check_tool_name};

use super::Reason;
use crate::migrate::edits::Edit;
use crate::migrate::source::Source;
use crate::migrate::syntax::{key, last, string, try_keys, value};

/// The name that a tool is served under.
pub fn name(method: &ImplItemFn, attr: &Attribute) -> String {
    let given = value(attr, "name").and_then(|name| string(&name));
    given.unwrap_or_else(|| method.sig.ident.unraw().to_string())
}

pub fn convert(
    source: &Source,
    method: &ImplItemFn,
    attr: &Attribute,
) -> Result<Vec<Edit>, Reason> {
    check_tool_name(&name(method, attr)).map_err(|mistake| mistake.to_string())?;
    check_description(method, attr)?;
    let mut edits = Vec::new();
    for meta in try_keys(&attr.meta).ok_or("its keys are not of the form `key = value`")? {
        match last(meta.path()).as_str() {
            "name" | "title" | "description" | "icons" | "meta" => {}
            "annotations" => edits.push(annotations(source, attr, &meta)?),
            "output_schema" => {
                return Err("it has an `output_schema`; return `Json<T>` instead".into());
            }
            "input_schema" => {
                return Err(
                    "its `input_schema` would be enforced, where rmcp only advertises it; \
                            convert it by hand"
                        .into(),
                );
            }
            other => return Err(format!("`#[mcp_tool]` has no key like `{other}`")),
        }
    }
    Ok(edits)
}

fn check_description(method: &ImplItemFn, attr: &Attribute) -> Result<(), Reason> {
    let docs = method.attrs.iter().filter(|it| it.path().is_ident("doc"));
    let docs = docs.filter_map(|it| Some(it.meta.require_name_value().ok()?.value.clone()));
    let pieces = value(attr, "description").map_or_else(|| docs.collect(), |given| vec![given]);
    let is_constant = |piece: &Expr| match piece {
        Expr::Macro(it) => last(&it.mac.path) != "format",
        _ => matches!(piece, Expr::Lit(_) | Expr::Path(_)),
    };
    match pieces.iter().map(string).collect::<Option<Vec<_>>>() {
        _ if pieces.is_empty() => Err("it has no description; add one".into()),
        Some(lines) => Description::parse(&lines.join("\n"))
            .map(drop)
            .map_err(|it| it.to_string()),
        None if pieces.iter().all(is_constant) => Ok(()),
        None => Err("its description is computed; make it a constant".into()),
    }
}

fn annotations(source: &Source, attr: &Attribute, all: &Meta) -> Result<Edit, Reason> {
    let mut keys = Vec::new();
    for meta in try_keys(all).ok_or("its annotations are not of the form `key = value`")? {
        let name = last(meta.path());
        let given = meta
            .require_name_value()
            .map_or("true", |pair| source.code(&pair.value));
        match (name.strip_suffix("_hint"), given.trim_matches('"')) {
            (Some(hint), "true") => keys.push(hint.to_owned()),
            (Some(hint), "false") => keys.push(format!("{hint} = false")),
            // Clients show a tool's own title in place of this one.
            (None, _) if name == "title" && key(attr, "title").is_some() => {}
            (None, _) if name == "title" => keys.push(source.code(&meta).into()),
            _ => return Err(format!("its annotation `{name}` is not `true` or `false`")),
        }
    }
    let range = source.range(all);
    let gap = source.gap(range.start);
    let mut edit = source.replacement(all, range.clone(), &keys.join(&format!(",{gap}")));
    if keys.is_empty() {
        edit.range = source.removal(range).range;
    }
    Ok(edit)
}

/// Adds a key after the last one.
pub fn add(source: &Source, attr: &Attribute, new: &str) {
    match (try_keys(&attr.meta).unwrap_or_default().last(), &attr.meta) {
        (Some(key), _) => source.append(
            key,
            format!(",{}{new}", source.gap(source.range(key).start)),
        ),
        (None, Meta::List(list)) => source.append(&list.delimiter.span().open(), new),
        (None, meta) => source.append(meta, format!("({new})")),
    }
}
