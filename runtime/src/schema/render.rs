//! Writes a [`Shape`] as the smallest input schema that every client accepts.
//!
//! No `$ref`, type array, `oneOf`, boolean schema or unknown format is written,
//! and the result means the same under draft-07 and 2020-12, tuples aside.

use serde_json::{Value, json};

use super::*;
use crate::json::{self, Object};

pub struct Renderer<'a> {
    pub definitions: &'a Definitions,
    pub docs: Docs,
    pub strip_defaults: bool,
}

impl Renderer<'_> {
    pub fn root(&mut self, shape: &Shape) -> Object {
        self.schema("", shape, None)
    }

    /// The schema of the value at `path`, which is that of `field` if there is one.
    pub fn schema(&mut self, path: &str, shape: &Shape, field: Option<&Field>) -> Object {
        let own = field.and_then(|field| field.doc.as_deref());
        let default = field.and_then(|field| field.default.as_ref());
        let stated = default.filter(|_| self.strip_defaults);
        let description = self.docs.place(path, own, &shape.docs, stated);

        let mut out = Object::new();
        self.kind(path, shape, &mut out);
        for source in shape
            .rules
            .iter()
            .filter_map(|rule| rule.source.as_object())
        {
            // Without one of its patterns a rule could say the opposite, so it is only enforced.
            let mut source = source.clone();
            if make_patterns_portable(&mut source, false) {
                out.extend(source);
            }
        }
        out.extend(shape.verbatim.iter().cloned());
        if let Some(default) = default.filter(|_| !self.strip_defaults) {
            put(&mut out, "default", default.clone());
        }
        if let Some(description) = description {
            put(&mut out, "description", description);
        }
        out
    }

    fn kind(&mut self, path: &str, shape: &Shape, out: &mut Object) {
        match &shape.kind {
            Kind::Any => {}
            Kind::Never => put(out, "not", json!({})),
            Kind::Null => put(out, "type", "null"),
            Kind::Boolean => put(out, "type", "boolean"),
            Kind::Number(numeric) => return number(numeric, shape.allowed.as_deref(), out),
            Kind::String(text) => string(text, out),
            Kind::Array(list) => self.array(path, list, out),
            Kind::Object(record) => self.object(path, record, out),
            Kind::Union(union) => self.union(path, union, out),
            Kind::Recursion(_) if self.definitions.is_object(shape) => {
                self.object(path, &Record::default(), out);
            }
            Kind::Recursion(_) => {}
        }
        match (&shape.kind, shape.allowed.as_deref()) {
            (Kind::Boolean, Some([only])) => put(out, "const", only.clone()),
            (Kind::Boolean, _) | (_, None) => {}
            (_, Some(allowed)) => put(out, "enum", allowed),
        }
    }

    fn array(&mut self, path: &str, list: &List, out: &mut Object) {
        put(out, "type", "array");
        let mut prefix = Vec::new();
        for (index, shape) in list.prefix.iter().enumerate() {
            prefix.push(self.schema(&format!("{path}[{index}]"), shape, None));
        }
        // Draft-07 ignores `prefixItems`, so `items` has to admit every position.
        let mut kinds = Vec::new();
        let open = list.count.max.is_none_or(|max| max > prefix.len() as u64);
        let rest = open.then(|| self.schema(&format!("{path}[]"), &list.items, None));
        let positions = prefix.iter().cloned().map(|mut position| {
            position.shift_remove("description");
            position
        });
        for kind in positions.chain(rest) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        if prefix.iter().any(|position| kinds != [position.clone()]) {
            put(out, "prefixItems", prefix);
        }
        match kinds.len() {
            0 | 1 => put(out, "items", kinds.pop().unwrap_or_default()),
            _ => put(out, "items", json!({ "anyOf": kinds })),
        }
        count(list.count, ["minItems", "maxItems"], out);
        if list.unique {
            put(out, "uniqueItems", true);
        }
    }

    fn object(&mut self, path: &str, record: &Record, out: &mut Object) {
        put(out, "type", "object");
        let child = |name: &str| json::child_path(path, name);
        let mut properties = Object::with_capacity(record.fields.len());
        for field in &record.fields {
            let schema = self.schema(&child(&field.name), &field.shape, Some(field));
            put(&mut properties, &field.name, schema);
        }
        put(out, "properties", properties);

        let required = record.fields.iter().filter(|field| field.required);
        let required: Vec<_> = required.map(|field| &*field.name).collect();
        if !required.is_empty() {
            put(out, "required", required);
        }
        let (mut patterns, mut rest) = (Object::new(), Vec::new());
        for (keys, shape) in &record.patterns {
            let schema = self.schema(&child("*"), shape, None);
            match &keys.portable {
                Some(keys) => put(&mut patterns, keys, schema),
                None => rest.push(schema),
            }
        }
        if !patterns.is_empty() {
            put(out, "patternProperties", patterns);
        }
        // `additionalProperties: false` is enforced but left unsaid, as some clients refuse it.
        if let Rest::Taken(shape) = &record.rest {
            rest.push(self.schema(&child("*"), shape, None));
        }
        rest.dedup();
        match &rest[..] {
            _ if rest.is_empty() || rest.iter().any(Object::is_empty) => {}
            [only] => put(out, "additionalProperties", only.clone()),
            _ => put(out, "additionalProperties", json!({ "anyOf": rest })),
        }
        count(record.count, ["minProperties", "maxProperties"], out);
    }

    fn union(&mut self, path: &str, union: &Union, out: &mut Object) {
        // A client that erases `anyOf` is still left with the type and the shared fields.
        let shared = shared_fields(union);
        if union
            .variants
            .iter()
            .all(|variant| self.definitions.is_object(variant))
        {
            let record = Record {
                fields: shared.clone(),
                ..Record::default()
            };
            self.object(path, &record, out);
        }
        let mut variants = Vec::new();
        for (index, variant) in union.variants.iter().enumerate() {
            let mut variant = variant.clone();
            if let Kind::Object(record) = &mut variant.kind {
                std::sync::Arc::make_mut(record)
                    .fields
                    .retain(|field| !shared.contains(field));
            }
            let path = match &union.tag {
                Some((tag, values)) => &format!("{path}({tag}={})", values[index]),
                None => path,
            };
            variants.push(self.schema(path, &variant, None));
        }
        put(out, "anyOf", variants);
    }
}

/// The fields that every variant has, as when a struct flattens an enum.
fn shared_fields(union: &Union) -> Vec<Field> {
    let records = union.variants.iter().map(|variant| match &variant.kind {
        Kind::Object(record) if !record.is_open() => Some(record),
        _ => None,
    });
    let Some(records) = records.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let in_all = |field: &&Field| records.iter().all(|record| record.fields.contains(field));
    records[0].fields.iter().filter(in_all).cloned().collect()
}

fn put(out: &mut Object, key: &str, value: impl Into<Value>) {
    out.insert(key.to_owned(), value.into());
}

fn count(count: Count, [min, max]: [&str; 2], out: &mut Object) {
    if count.min > 0 {
        put(out, min, count.min);
    }
    if let Some(count) = count.max {
        put(out, max, count);
    }
}

fn string(text: &Text, out: &mut Object) {
    put(out, "type", "string");
    count(text.length, ["minLength", "maxLength"], out);
    if let Some(format) = text.format {
        put(out, "format", format.name());
    }
    let mut patterns = text
        .patterns
        .iter()
        .filter_map(|it| it.portable.as_deref())
        .peekable();
    if let Some(first) = patterns.next() {
        put(out, "pattern", first);
    }
    if patterns.peek().is_some() {
        let more = patterns.map(|pattern| json!({ "pattern": pattern }));
        put(out, "allOf", more.collect::<Value>());
    }
}

fn number(numeric: &Numeric, allowed: Option<&[Value]>, out: &mut Object) {
    let name = if numeric.integer { "integer" } else { "number" };
    put(out, "type", name);
    let mut numeric = numeric.clone();
    // Some clients take `enum` on strings only, so listed numbers are stated as ranges.
    if let Some(allowed) = allowed {
        let mut values: Vec<_> = allowed.iter().filter_map(Value::as_number).collect();
        values.sort_by(|a, b| json::compare(a, b));
        let runs = values
            .chunk_by(|a, b| numeric.integer && json::whole(a).map(|a| a + 1) == json::whole(b));
        match &runs
            .map(|run| (run[0], run[run.len() - 1]))
            .collect::<Vec<_>>()[..]
        {
            [(min, max)] => {
                numeric.limit(End::Min, min, false);
                numeric.limit(End::Max, max, false);
            }
            runs => {
                let ranges = runs
                    .iter()
                    .map(|(min, max)| json!({ "type": name, "minimum": min, "maximum": max }));
                put(out, "anyOf", ranges.collect::<Value>());
            }
        }
    }
    let keys = [
        ["minimum", "exclusiveMinimum"],
        ["maximum", "exclusiveMaximum"],
    ];
    for (bound, keys) in [numeric.min, numeric.max].into_iter().zip(keys) {
        if let Some(Bound { value, exclusive }) = bound {
            put(out, keys[usize::from(exclusive)], value);
        }
    }
    if let [first, more @ ..] = &numeric.multiple_of[..] {
        put(out, "multipleOf", first.clone());
        if !more.is_empty() {
            let more = more.iter().map(|step| json!({ "multipleOf": step }));
            put(out, "allOf", more.collect::<Value>());
        }
    }
}
