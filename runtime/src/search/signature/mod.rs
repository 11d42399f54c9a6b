//! A JSON Schema as compact text, in the manner of a TypeScript type.
//!
//! ```text
//! {repo: string /* Its name. */, state?: 'open'|'closed', limit?: integer(minimum 1) = 20}
//! ```
//!
//! A keyword that TypeScript has no notation for follows the type in brackets, under its own
//! name. So a keyword that is unknown here is still shown.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use serde_json::Value;
use toolguide_rules::keyword::{Holds, Keyword, Purpose};

use crate::json::Object;

#[cfg(test)]
mod tests;

/// The text for an input or output schema, followed by each definition that it refers to.
pub fn signature(schema: &Object) -> String {
    let mut writer = Writer {
        root: schema,
        names: HashMap::new(),
        taken: HashSet::new(),
        referred: Vec::new(),
    };
    let mut text = writer.described(schema, Place::Root).text;
    // Writing one definition can refer to more.
    let mut written = 0;
    while let Some((name, schema)) = writer.referred.get(written).cloned() {
        let definition = writer.described(schema, Place::Named(&name)).text;
        text += &format!("; type {name} = {definition}");
        written += 1;
    }
    text
}

struct Writer<'s> {
    root: &'s Object,
    /// The name given to the target of each `$ref`.
    names: HashMap<&'s str, String>,
    taken: HashSet<String>,
    referred: Vec<(String, &'s Object)>,
}

#[derive(Clone, Copy)]
enum Place<'n> {
    Root,
    Named(&'n str),
    Unnamed,
}

struct Type {
    text: String,
    /// Whether it needs brackets to be part of another type.
    compound: bool,
}

impl Type {
    fn simple(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            compound: false,
        }
    }

    fn bracketed(self) -> String {
        match self.compound {
            true => format!("({})", self.text),
            false => self.text,
        }
    }

    fn joined(mut types: Vec<Self>, operator: &str, if_none: &str) -> Self {
        if types.len() < 2 {
            return types.pop().unwrap_or_else(|| Self::simple(if_none));
        }
        Self {
            text: Vec::from_iter(types.into_iter().map(Self::bracketed)).join(operator),
            compound: true,
        }
    }
}

/// The keywords of one schema that have not been written yet.
struct Keywords<'s>(Vec<(&'s str, &'s Value)>);

impl<'s> Keywords<'s> {
    /// Takes `key` if `read` can read it. A malformed keyword stays, and is shown as it is.
    fn take<T>(&mut self, key: &str, read: impl FnOnce(&'s Value) -> Option<T>) -> Option<T> {
        let at = self.0.iter().position(|(known, _)| *known == key)?;
        let value = read(self.0[at].1)?;
        self.0.remove(at);
        Some(value)
    }

    fn has_any(&self, keys: &[&str]) -> bool {
        self.0.iter().any(|(key, _)| keys.contains(key))
    }
}

impl<'s> Writer<'s> {
    fn schema(&mut self, schema: &'s Value, place: Place) -> Type {
        match schema {
            Value::Object(schema) => self.described(schema, place),
            Value::Bool(true) => Type::simple("any"),
            Value::Bool(false) => Type::simple("never"),
            malformed => Type::simple(literal(malformed)),
        }
    }

    /// The type, then its constraints, its default and its doc.
    fn described(&mut self, schema: &'s Object, place: Place) -> Type {
        let keywords = schema.iter().map(|(key, value)| (key.as_str(), value));
        let mut keywords = Keywords(keywords.filter(|(key, _)| !is_bookkeeping(key)).collect());
        let doc = keywords.take("description", Value::as_str);
        let default = keywords.take("default", Some);
        keywords.take("title", |title| {
            is_echo(title.as_str()?, place).then_some(())
        });

        let mut whole = self.bare(&mut keywords, place);
        let constraints = keywords.0.into_iter();
        let constraints =
            Vec::from_iter(constraints.filter_map(|(key, value)| self.constraint(key, value)));
        if !constraints.is_empty() {
            whole = Type::simple(format!("{}({})", whole.bracketed(), constraints.join(", ")));
        }
        if let Some(default) = default {
            whole.text += &format!(" = {}", literal(default));
            whole.compound = true;
        }
        if let Some(doc) = doc.map(str::trim).filter(|doc| !doc.is_empty()) {
            whole.text += &comment(doc);
            whole.compound = true;
        }
        whole
    }

    fn bare(&mut self, keywords: &mut Keywords<'s>, place: Place) -> Type {
        let mut parts = Vec::new();
        parts.extend(keywords.take("$ref", |target| self.refer(target.as_str()?)));

        let mut types = keywords.take("type", type_names).unwrap_or_default();
        let constant = keywords.take("const", |value| Some(std::slice::from_ref(value)));
        if let Some(values) = constant.or_else(|| Some(keywords.take("enum", Value::as_array)?)) {
            // The values show their own type.
            types.clear();
            let values = values.iter().map(|value| Type::simple(literal(value)));
            parts.push(Type::joined(values.collect(), "|", "never"));
        } else if types.is_empty() {
            if keywords.has_any(&["properties", "additionalProperties", "required"]) {
                types.push("object");
            }
            if keywords.has_any(&["items", "prefixItems"]) {
                types.push("array");
            }
        }
        let types = Vec::from_iter(types.into_iter().map(|name| match name {
            "object" => self.object(keywords, place),
            "array" => self.array(keywords),
            name => Type::simple(name),
        }));
        if !types.is_empty() {
            parts.push(Type::joined(types, "|", "any"));
        }

        for key in ["anyOf", "oneOf"] {
            if let Some(variants) = keywords.take(key, Value::as_array) {
                parts.push(Type::joined(self.each(variants), "|", "never"));
            }
        }
        if let Some(all) = keywords.take("allOf", Value::as_array) {
            parts.extend(self.each(all));
        }
        Type::joined(parts, " & ", "any")
    }

    fn each(&mut self, schemas: &'s [Value]) -> Vec<Type> {
        let schemas = schemas.iter();
        (schemas.map(|schema| self.schema(schema, Place::Unnamed))).collect()
    }

    fn object(&mut self, keywords: &mut Keywords<'s>, place: Place) -> Type {
        let properties = keywords.take("properties", Value::as_object);
        let required = keywords.take("required", strings).unwrap_or_default();
        let is_required: HashSet<_> = required.iter().copied().collect();
        let mut members = Vec::new();
        for (name, schema) in properties.into_iter().flatten() {
            let mark = if is_required.contains(&**name) {
                ""
            } else {
                "?"
            };
            let member = self.schema(schema, Place::Named(name)).text;
            members.push(format!("{}{mark}: {member}", key(name)));
        }
        for name in required {
            if !properties.is_some_and(|properties| properties.contains_key(name)) {
                members.push(format!("{}: any", key(name)));
            }
        }
        match keywords.take("additionalProperties", Some) {
            Some(Value::Bool(false)) => {}
            None if !members.is_empty() || matches!(place, Place::Root) => {}
            rest => match rest.map(|rest| self.schema(rest, Place::Unnamed).text) {
                Some(rest) if rest != "any" => members.push(format!("[key: string]: {rest}")),
                _ if members.is_empty() => return Type::simple("object"),
                _ => members.push("...".into()),
            },
        }
        Type::simple(format!("{{{}}}", members.join(", ")))
    }

    fn array(&mut self, keywords: &mut Keywords<'s>) -> Type {
        // Before 2020-12, a tuple's members were an array under `items`.
        let tuple = keywords.take("prefixItems", Value::as_array);
        let tuple = tuple.or_else(|| keywords.take("items", Value::as_array));
        let items = keywords.take("items", Some);
        let items = items.map(|items| self.schema(items, Place::Unnamed).bracketed());
        let Some(tuple) = tuple else {
            return Type::simple(format!("{}[]", items.as_deref().unwrap_or("any")));
        };
        let mut members = Vec::from_iter(self.each(tuple).into_iter().map(|member| member.text));
        let rest = items.filter(|items| items != "never");
        members.extend(rest.map(|items| format!("...{items}[]")));
        Type::simple(format!("[{}]", members.join(", ")))
    }

    fn constraint(&mut self, name: &str, value: &'s Value) -> Option<String> {
        let text = match value {
            // A pattern is full of backslashes, which a quoted string would double.
            Value::String(pattern) if name == "pattern" => format!("/{pattern}/"),
            _ if Holds::of(name) == Holds::Schema => self.schema(value, Place::Unnamed).text,
            Value::Object(schemas) if Holds::of(name) == Holds::Named => {
                let members = schemas.iter().map(|(name, schema)| {
                    format!(
                        "{}: {}",
                        key(name),
                        self.schema(schema, Place::Unnamed).text
                    )
                });
                format!("{{{}}}", Vec::from_iter(members).join(", "))
            }
            _ => literal(value),
        };
        let is_always_true = name == "propertyNames" && text == "string";
        (!is_always_true).then(|| format!("{} {text}", key(name)))
    }

    /// The name of what `reference` points at, if that is a part of this schema.
    fn refer(&mut self, reference: &'s str) -> Option<Type> {
        if let Some(name) = self.names.get(reference) {
            return Some(Type::simple(name));
        }
        let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
        let target = match pointer.strip_prefix('/') {
            None => pointer.is_empty().then_some(self.root)?,
            Some(path) => {
                let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
                match self.root.get(first)?.pointer(rest)? {
                    Value::Object(target) => target,
                    other => return Some(self.schema(other, Place::Unnamed)),
                }
            }
        };
        let last = pointer.rsplit('/').next().filter(|last| !last.is_empty());
        let mut name = key(last.unwrap_or("Root"));
        while TYPE_WORDS.contains(&&*name) || !self.taken.insert(name.clone()) {
            name += &(self.referred.len() + 1).to_string();
        }
        self.names.insert(reference, name.clone());
        self.referred.push((name.clone(), target));
        Some(Type::simple(name))
    }
}

/// Words that a definition cannot be named, since they already mean a type.
const TYPE_WORDS: [&str; 10] = [
    "string", "number", "integer", "boolean", "null", "object", "any", "never", "true", "false",
];

/// Such a keyword says nothing about a value. A definition is shown once something refers to it.
fn is_bookkeeping(key: &str) -> bool {
    Keyword::named(key).is_some_and(|keyword| keyword.purpose == Purpose::Bookkeeping)
}

fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}

fn type_names(value: &Value) -> Option<Vec<&str>> {
    (value.as_str().map(|name| vec![name])).or_else(|| strings(value))
}

/// Whether a title only repeats a name, as the titles that generators add do.
fn is_echo(title: &str, place: Place) -> bool {
    let letters = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    match place {
        Place::Root => title.is_ascii() && !title.contains(' '),
        Place::Named(name) => letters(name) == letters(title),
        Place::Unnamed => false,
    }
}

/// The doc word for word. One that would end a block comment, as a glob can, gets line comments.
fn comment(doc: &str) -> String {
    match doc.contains("*/") {
        true => doc.lines().map(|line| format!(" // {line}\n")).collect(),
        false => format!(" /* {doc} */"),
    }
}

fn key(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '-');
    match !name.is_empty() && name.chars().all(is_plain) {
        true => name.to_owned(),
        false => literal(&name.into()),
    }
}

/// A value as JSON, but in single quotes where it can be: this text is itself sent inside JSON.
fn literal(value: &Value) -> String {
    let needs_escape = |c: char| c.is_control() || matches!(c, '\'' | '\\');
    match value {
        Value::String(text) if !text.contains(needs_escape) => format!("'{text}'"),
        other => other.to_string(),
    }
}
