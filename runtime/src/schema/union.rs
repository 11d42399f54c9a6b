//! Builds the simplest shape for a choice among variants.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::{Field, Kind, Shape, Text, Union};

pub fn of(variants: Vec<Shape>, in_order: bool) -> Shape {
    let mut variants = join_unit_variants(variants);
    variants.retain(|variant| variant.kind != Kind::Never);
    if variants.len() < 2 {
        return variants.pop().unwrap_or(Shape::of(Kind::Never));
    }
    Shape::of(Kind::Union(Arc::new(Union {
        tag: (!in_order).then(|| tag(&variants)).flatten(),
        variants,
        in_order,
    })))
}

pub fn without_null(mut shape: Shape) -> Shape {
    let Kind::Union(union) = &shape.kind else {
        return shape;
    };
    let variants = union
        .variants
        .iter()
        .filter(|variant| variant.kind != Kind::Null);
    let mut rest = of(variants.cloned().collect(), union.in_order);
    rest.docs.splice(..0, shape.docs);
    rest.rules.append(&mut shape.rules);
    rest.verbatim.append(&mut shape.verbatim);
    rest
}

/// `schemars` gives each documented unit variant a schema of its own. They become one `enum`.
fn join_unit_variants(variants: Vec<Shape>) -> Vec<Shape> {
    let mut joined: Vec<Shape> = Vec::new();
    let mut units = None;
    for mut variant in variants {
        let is_plain = variant.kind == Kind::String(Text::default()) && variant.rules.is_empty();
        let Some(values) = variant.allowed.as_mut().filter(|_| is_plain) else {
            joined.push(variant);
            continue;
        };
        if let [Value::String(name)] = &values[..] {
            for doc in &mut variant.docs {
                doc.variant = Some(name.clone());
            }
        }
        match units {
            None => {
                units = Some(joined.len());
                joined.push(variant);
            }
            Some(at) => {
                joined[at].allowed.get_or_insert_default().append(values);
                joined[at].docs.append(&mut variant.docs);
            }
        }
    }
    joined
}

fn tag(variants: &[Shape]) -> Option<(String, Vec<String>)> {
    let value_in = |variant: &Shape, name: &str| {
        let Kind::Object(record) = &variant.kind else {
            return None;
        };
        match record
            .field(name)
            .filter(|field| field.required)?
            .shape
            .allowed
            .as_deref()?
        {
            [Value::String(value)] => Some(value.clone()),
            _ => None,
        }
    };
    let Kind::Object(first) = &variants[0].kind else {
        return None;
    };
    first.fields.iter().find_map(|Field { name, .. }| {
        let values = variants.iter().map(|variant| value_in(variant, name));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        let distinct = values.iter().collect::<HashSet<_>>().len() == values.len();
        distinct.then(|| (name.to_string(), values))
    })
}
