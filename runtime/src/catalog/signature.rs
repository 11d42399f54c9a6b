//! A function's parameters as one object, which is what a model sends.

use std::sync::Arc;

use serde_json::Value;
use toolguide_rules::check_param_name;

use super::types::Types;
use crate::check::{self, Problems};
use crate::decode::Node;
use crate::json::Object;
use crate::schema::{Doc, End, Field, Kind, Origin, Reader, Record, Rest, Shape, header_paths};
use crate::tool::descriptor::{Param, Tool};
use crate::tool::parameter::{Codec, Source};

pub struct Signature {
    pub(super) params: &'static [Param],
    /// What each parameter needs beyond its descriptor, in the same order.
    pub(super) plans: Vec<Plan>,
    /// The object that the parameters make.
    pub shape: Shape,
    /// What arguments are held to instead, under `input_schema`.
    pub(super) given: Option<Box<Shape>>,
    pub(super) lenient: bool,
    /// The paths of the arguments that clients repeat as HTTP headers.
    pub(super) headers: Vec<Vec<String>>,
    pub(super) has_untagged: bool,
    /// Whether it has a map. A flattened one would let an alias or a hidden field through as a key.
    pub(super) has_map: bool,
}

pub(super) enum Plan {
    Plain,
    Default(Box<Value>),
    Flatten(Arc<Record>),
}

impl Signature {
    pub fn new(
        tool: &Tool,
        given: Option<&Object>,
        types: &mut Types,
    ) -> Result<Self, Vec<String>> {
        let mut root = Root::default();
        let mut plans = Vec::with_capacity(tool.params.len());
        let mut mistakes = Vec::new();
        for param in tool.params {
            match root.add(param, types) {
                Ok(plan) => plans.push(plan),
                Err(mistake) => mistakes.push(format!("`{}`: {mistake}", param.name)),
            }
        }
        root.check_names(tool.params, &mut mistakes);

        let given = given.map(|schema| root.given(schema, types)).transpose();
        let given = given.unwrap_or_else(|mistake| {
            mistakes.push(format!("`input_schema`: {mistake}"));
            None
        });
        let shape = Shape {
            docs: root.docs,
            ..Shape::record(root.record)
        };
        let signature = Self {
            params: tool.params,
            plans,
            given: given.map(Box::new),
            lenient: tool.lenient,
            headers: Vec::new(),
            has_untagged: shape
                .any(&|part| matches!(&part.kind, Kind::Union(it) if it.is_untagged())),
            has_map: shape.any(&|part| matches!(&part.kind, Kind::Object(it) if it.is_open())),
            shape,
        };
        mistakes.is_empty().then_some(signature).ok_or(mistakes)
    }

    /// Takes note of each `x-mcp-header` in the input schema that is served.
    pub(super) fn read_headers(&mut self, served: &Object) -> Result<(), String> {
        self.headers = header_paths(served)?;
        let has_header = |param: &&Param| self.headers.iter().any(|path| path[0] == param.name);
        match self
            .params
            .iter()
            .filter(has_header)
            .find(|param| !param.aliases.is_empty())
        {
            Some(Param { name, .. }) => Err(format!(
                "`{name}`: an alias would skip the check of its `x-mcp-header`; remove one of them"
            )),
            None => Ok(()),
        }
    }

    pub(super) fn record(&self) -> &Record {
        match &self.shape.kind {
            Kind::Object(record) => record,
            _ => unreachable!("parameters make an object"),
        }
    }
}

#[derive(Default)]
struct Root {
    record: Record,
    /// The docs of flattened parameters, which have no property to stand on.
    docs: Vec<Doc>,
}

impl Root {
    fn add(&mut self, param: &Param, types: &mut Types) -> Result<Plan, String> {
        let Source::Argument(codec) = param.source else {
            let keys = [param.default, param.min, param.max]
                .iter()
                .any(Option::is_some);
            return match keys || param.flatten || !param.aliases.is_empty() {
                true => Err("the server supplies this parameter; remove its `#[arg]`".into()),
                false => Ok(Plan::Plain),
            };
        };
        let input = types.input(codec)?;
        let mut shape = input.shape;
        let doc = Some(param.doc).filter(|doc| !doc.is_empty());
        if param.flatten {
            self.docs.extend(doc.map(|doc| Doc::plain(doc.into())));
            return self.flatten(&shape, input.optional);
        }

        for (key, end, bound) in [("min", End::Min, param.min), ("max", End::Max, param.max)] {
            match bound.map(|bound| bound.value(key)).transpose()? {
                Some(Value::Number(bound)) => Arc::make_mut(&mut shape).limit(end, &bound)?,
                Some(other) => return Err(format!("`{key}` is {other}; give a number")),
                None => {}
            }
        }
        let default = param
            .default
            .map(|default| default.value("default"))
            .transpose()?;
        let default = default.filter(|default| !(default.is_null() && input.optional));
        let (served, plan) = match default {
            Some(written) => {
                let (mended, given) = checked_default(written, &shape, codec, types)?;
                (
                    Some(shape.canonical_default(mended)),
                    Plan::Default(given.into()),
                )
            }
            None => (None, Plan::Plain),
        };
        self.record.fields.push(Field {
            name: param.name.into(),
            required: !input.optional && served.is_none(),
            doc: doc.map(Into::into),
            default: served,
            is_option: false,
            shape,
        });
        Ok(plan)
    }

    fn flatten(&mut self, shape: &Shape, optional: bool) -> Result<Plan, String> {
        let record = match &shape.kind {
            Kind::Object(record) if !optional && shape.rules.is_empty() => record,
            _ => {
                return Err(
                    "`flatten` needs a plain struct or a map, since clients refuse a choice \
                            at the root of a schema; take this as a named parameter"
                        .into(),
                );
            }
        };
        if record.is_open() && self.record.is_open() {
            return Err(
                "another parameter already takes the unnamed arguments; flatten one map only"
                    .into(),
            );
        }
        if let Rest::Taken(_) = record.rest {
            self.record.rest = record.rest.clone();
        }
        self.record.patterns.extend_from_slice(&record.patterns);
        self.record.fields.extend_from_slice(&record.fields);
        self.docs.extend_from_slice(&shape.docs);
        Ok(Plan::Flatten(record.clone()))
    }

    fn check_names(&self, params: &[Param], mistakes: &mut Vec<String>) {
        let names = self.record.fields.iter().map(|field| &*field.name);
        let names: Vec<_> = names
            .chain(params.iter().flat_map(|param| param.aliases).copied())
            .collect();
        for (index, name) in names.iter().enumerate() {
            if names[..index].contains(name) {
                mistakes.push(format!("two parameters answer to `{name}`; rename one"));
            }
            mistakes.extend(
                check_param_name(name)
                    .err()
                    .map(|mistake| mistake.to_string()),
            );
        }
    }

    /// Reads an author's schema, which must not promise what the function cannot take.
    fn given(&self, schema: &Object, types: &mut Types) -> Result<Shape, String> {
        if schema.get("type").is_none_or(|name| name != "object") {
            return Err(r#"its root must have `"type": "object"`"#.into());
        }
        let mut names = schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        if let Some((name, _)) =
            names.find(|(name, _)| !self.record.is_open() && self.record.field(name).is_none())
        {
            return Err(format!(
                "no parameter takes `{name}`; add one, or flatten a map"
            ));
        }
        let schema = Value::Object(schema.clone());
        Reader::new(&schema, Origin::Given, &mut types.definitions).read(&schema)
    }
}

/// A default as it fits the schema, and as the function is to get it.
fn checked_default(
    written: Value,
    shape: &Shape,
    codec: &Codec,
    types: &Types,
) -> Result<(Value, Value), String> {
    let mut problems = Problems::default();
    let mut mended = written.clone();
    check::conform(&types.definitions, shape, &mut mended, &mut problems);
    if problems.is_empty()
        && let Err(refusal) = Node::unsent(&mended).read(codec.decode)
    {
        problems.add("", refusal);
    }
    if !problems.is_empty() {
        let problems = problems.in_one_line();
        return Err(format!(
            "its default, {written}, would be refused: {problems}"
        ));
    }
    // Mending drops the `None` of a field that has a default, which `serde` would then use.
    let is_readable = written == mended || Node::unsent(&written).read(codec.decode).is_ok();
    let given = if is_readable { written } else { mended.clone() };
    Ok((mended, given))
}
