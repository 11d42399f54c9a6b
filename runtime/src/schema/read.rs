//! Reads JSON Schema into a [`Shape`].

use std::sync::Arc;

use serde_json::Value;

use super::clauses::{self, Clause, Clauses, ENDLESS, NULLABLE, Notes, SKIPPED_IF_NONE, UNTAGGED};
use super::keywords::{allowed, has_type, numeric, types};
use super::parts::is_option;
use super::*;

/// Types that refer to each other multiply when they are inlined.
const MOST_SHAPES: usize = 50_000;
const MOST_NESTING: usize = 100;

type Result<T> = std::result::Result<T, String>;

/// Who wrote a schema, which decides what its `null`s and unions mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// `schemars`, for a parameter.
    Input,
    /// `schemars`, for a result.
    Output,
    /// The author, in `input_schema`.
    Given,
}

pub struct Reader<'a> {
    root: &'a Value,
    origin: Origin,
    definitions: &'a mut Definitions,
    /// The types that are being read, outermost first.
    open: Vec<Open>,
    /// How many objects and arrays lie around the schema being read.
    depth: usize,
    shapes: usize,
}

struct Open {
    identity: Vec<*const Value>,
    depth: usize,
    /// Its place among the definitions, once it has recurred.
    index: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Value, origin: Origin, definitions: &'a mut Definitions) -> Self {
        Self {
            root,
            origin,
            definitions,
            open: Vec::new(),
            depth: 0,
            shapes: 0,
        }
    }

    pub fn read(&mut self, schema: &'a Value) -> Result<Shape> {
        self.all_of(Clauses::default(), &[schema])
    }

    /// Reads a value that may be left out. An `Option`'s `null` then says nothing more.
    pub fn read_optional(&mut self, schema: &'a Value) -> Result<Shape> {
        let shape = self.read(schema)?;
        self.optional(schema, shape)
    }

    fn optional(&self, schema: &Value, shape: Shape) -> Result<Shape> {
        if self.origin != Origin::Input || !is_option(schema) || schema[NULLABLE] == true {
            Ok(shape)
        } else if schema["anyOf"][0][NULLABLE] == true {
            Err("an `Option` around `Nullable` swallows its null; remove the `Option`".into())
        } else {
            Ok(union::without_null(shape))
        }
    }

    fn all_of(&mut self, mut clauses: Clauses<'a>, schemas: &[&'a Value]) -> Result<Shape> {
        self.shapes += 1;
        if self.shapes > MOST_SHAPES || self.open.len() > MOST_NESTING {
            return Err(format!(
                "its schema passes {MOST_SHAPES} parts or {MOST_NESTING} levels once inlined; \
                 use a smaller type, or `serde_json::Value`"
            ));
        }
        let mut notes = Notes::default();
        for schema in schemas {
            clauses.add(schema, self.root, &mut notes)?;
        }

        let identity = clauses.identity();
        if let Some(open) = self.open.iter_mut().find(|open| open.identity == identity) {
            if open.depth == self.depth {
                return Err(ENDLESS.into());
            }
            let index = *open.index.get_or_insert_with(|| {
                self.definitions.0.push(Shape::default());
                self.definitions.0.len() - 1
            });
            // The type's docs are already served where it starts.
            let own = schemas
                .iter()
                .filter_map(|schema| clauses::doc(schema.as_object()?));
            return Ok(Shape {
                docs: own.map(Doc::plain).collect(),
                ..Shape::of(Kind::Recursion(index))
            });
        }

        let depth = self.depth;
        self.open.push(Open {
            identity,
            depth,
            index: None,
        });
        let mut shape = self.shape(clauses)?;
        if let Some(index) = self.open.pop().and_then(|open| open.index) {
            self.definitions.0[index] = shape.clone();
        }
        shape.docs.splice(..0, notes.docs);
        shape.verbatim.extend(notes.verbatim);
        Ok(shape)
    }

    fn inside(&mut self, schemas: &[&'a Value]) -> Result<Shape> {
        self.depth += 1;
        let shape = self.all_of(Clauses::default(), schemas);
        self.depth -= 1;
        shape
    }

    fn shape(&mut self, mut clauses: Clauses<'a>) -> Result<Shape> {
        if clauses.never {
            return Ok(Shape::of(Kind::Never));
        }
        let is_choice = |clause: &Clause| matches!(clause.key, "anyOf" | "oneOf");
        if let Some(at) = clauses.list.iter().position(is_choice) {
            let choice = clauses.list.remove(at);
            return self.choice(choice, &clauses);
        }

        let allowed = allowed(&clauses);
        let mut variants = Vec::new();
        for name in types(&clauses, allowed.as_deref()) {
            let mut shape = self.typed(name, &clauses)?;
            if let Some(allowed) = allowed.as_ref().filter(|_| name != "null") {
                let values = allowed.iter().filter(|value| has_type(value, name));
                shape.allowed = Some(values.cloned().collect());
            }
            variants.push(shape);
        }
        let mut shape = union::of(variants, false);
        for clause in &clauses.list {
            self.rules(*clause, &mut shape)?;
        }
        Ok(shape)
    }

    /// Each variant takes on the keywords that stand beside the choice.
    fn choice(&mut self, choice: Clause<'a>, shared: &Clauses<'a>) -> Result<Shape> {
        let options = choice.value.as_array().into_iter().flatten();
        let variants = options.clone().map(|option| {
            Ok(Shape {
                is_untagged_variant: option[UNTAGGED] == true,
                ..self.all_of(shared.clone(), &[option])?
            })
        });
        let variants = variants.collect::<Result<_>>()?;
        let mut shape = union::of(
            variants,
            choice.key == "anyOf" && self.origin == Origin::Input,
        );
        // The variants of a Rust enum never overlap. An author's may.
        if choice.key == "oneOf" && self.origin == Origin::Given {
            let options = options.map(|option| self.read(option).map(Arc::new));
            shape.rules.push(Rule {
                test: Test::ExactlyOne(options.collect::<Result<_>>()?),
                source: serde_json::json!({ "oneOf": choice.value }),
            });
        }
        Ok(shape)
    }

    fn typed(&mut self, name: &str, clauses: &Clauses<'a>) -> Result<Shape> {
        Ok(Shape::of(match name {
            "null" => Kind::Null,
            "boolean" => Kind::Boolean,
            "integer" | "number" => Kind::Number(numeric(clauses, name == "integer")),
            "string" => return self.string(clauses),
            "array" => Kind::Array(self.list(clauses)?),
            "object" => return self.object(clauses),
            _ => Kind::Any,
        }))
    }

    fn string(&self, clauses: &Clauses) -> Result<Shape> {
        let mut text = Text {
            length: clauses.count(["minLength", "maxLength"]),
            ..Text::default()
        };
        let mut docs = Vec::new();
        let mut sources: Vec<_> = clauses.get("pattern").filter_map(Value::as_str).collect();
        let mut formats: Vec<_> = clauses.get("format").filter_map(Value::as_str).collect();
        formats.dedup();
        for name in formats {
            let is_enforced =
                |format: &Format| self.origin != Origin::Output || format.suits_results();
            match (
                Format::named(name).filter(is_enforced),
                Format::pattern_for(name),
            ) {
                (Some(format), _) => text.format = Some(format),
                (_, Some(source)) if self.origin == Origin::Input => sources.push(source),
                // Clients warn about a format that they do not know. A model still learns from it.
                _ => docs.push(Doc::plain(Format::sentence(name))),
            }
        }
        sources.dedup();
        for source in sources {
            let pattern = self.pattern(source)?;
            if pattern.as_ref().is_none_or(|it| it.portable.is_none()) {
                docs.push(Doc::plain(Pattern::sentence("It", source)));
            }
            text.patterns.extend(pattern);
        }
        // `schemars` writes a decimal as a string or a number, and bounds only the number.
        let is_decimal = |names: &Value| names[0] == "string" && names[1] == "number";
        if self.origin == Origin::Input && clauses.get("type").any(is_decimal) {
            let bounds = Some(numeric(clauses, false));
            text.decimal = bounds
                .filter(|it| it.min.is_some() || it.max.is_some())
                .map(Box::new);
        }
        Ok(Shape {
            docs,
            ..Shape::of(Kind::String(text))
        })
    }

    /// A result's pattern promises nothing unless it is served, so it need not be one that runs.
    fn pattern(&self, source: &str) -> Result<Option<Pattern>> {
        match self.origin {
            Origin::Output => Ok(Pattern::new(source).ok()),
            _ => Pattern::new(source).map(Some),
        }
    }

    fn list(&mut self, clauses: &Clauses<'a>) -> Result<List> {
        let tuples = clauses.get("prefixItems").chain(clauses.get("items"));
        let positions = tuples
            .filter_map(Value::as_array)
            .next()
            .into_iter()
            .flatten();
        let prefix = positions.map(|item| self.inside(&[item]).map(Arc::new));
        let prefix = prefix.collect::<Result<_>>()?;
        let keys = ["items", "additionalItems", "unevaluatedItems"];
        let items = keys
            .iter()
            .flat_map(|key| clauses.get(key))
            .filter(|items| !items.is_array());
        Ok(List {
            prefix,
            items: Arc::new(self.inside(&items.collect::<Vec<_>>())?),
            count: clauses.count(["minItems", "maxItems"]),
            unique: clauses.get("uniqueItems").any(|unique| unique == true),
        })
    }

    fn object(&mut self, clauses: &Clauses<'a>) -> Result<Shape> {
        let record = self.record(clauses)?;
        let keys = record.patterns.iter().map(|(keys, _)| keys);
        let unserved = keys.filter(|keys| keys.portable.is_none());
        Ok(Shape {
            docs: unserved
                .map(|keys| Doc::plain(Pattern::sentence("Keys", &keys.source)))
                .collect(),
            ..Shape::record(record)
        })
    }

    fn record(&mut self, clauses: &Clauses<'a>) -> Result<Record> {
        let mut record = Record {
            count: clauses.count(["minProperties", "maxProperties"]),
            ..Record::default()
        };
        let required = clauses
            .get("required")
            .filter_map(Value::as_array)
            .flatten();
        let required: Vec<_> = required.filter_map(Value::as_str).collect();
        let declared = clauses.members("properties").map(|(name, _)| name.as_str());
        for name in declared.chain(required.iter().copied()) {
            if record.field(name).is_none() {
                let schemas: Vec<_> = clauses
                    .get("properties")
                    .filter_map(|all| all.get(name))
                    .collect();
                let field = self.field(name, &schemas, required.contains(&name));
                record
                    .fields
                    .push(field.map_err(|error| format!("in `{name}`, {error}"))?);
            }
        }
        for (source, schema) in clauses.members("patternProperties") {
            let keys = self.pattern(source)?.map_or_else(|| Pattern::new(""), Ok)?;
            record
                .patterns
                .push((keys, Arc::new(self.inside(&[schema])?)));
        }

        let rest = clauses
            .get("additionalProperties")
            .chain(clauses.get("unevaluatedProperties"));
        let rest: Vec<_> = rest.collect();
        // `schemars` writes no `properties` for a struct without fields, and says when a type is open.
        let mut keys = clauses
            .get("properties")
            .chain(clauses.get("patternProperties"));
        let names_its_keys = self.origin == Origin::Input || keys.next().is_some();
        record.rest = match self.inside(&rest)? {
            Shape {
                kind: Kind::Never, ..
            } => Rest::Denied,
            _ if rest.is_empty() && names_its_keys => Rest::Dropped,
            shape => Rest::Taken(Arc::new(shape)),
        };
        Ok(record)
    }

    fn field(&mut self, name: &str, schemas: &[&'a Value], required: bool) -> Result<Field> {
        let schema = schemas.first().copied().unwrap_or(&Value::Null);
        let required = required && !(self.origin == Origin::Input && schema[NULLABLE] == true);
        let mut shape = self.inside(schemas)?;
        let has_doc = schema.as_object().and_then(clauses::doc).is_some();
        let doc = has_doc.then(|| shape.docs.remove(0).text.into());
        if !required {
            shape = self.optional(schema, shape)?;
        }
        let default = schema.get("default").filter(|value| !value.is_null());
        let is_option = match self.origin {
            Origin::Input => !required && default.is_none() && is_option(schema),
            Origin::Output => schema[SKIPPED_IF_NONE] == true,
            Origin::Given => false,
        };
        Ok(Field {
            is_option,
            name: name.to_owned().into(),
            required,
            doc,
            default: default
                .filter(|_| self.origin != Origin::Output)
                .map(|value| shape.canonical_default(value.clone())),
            shape: Arc::new(shape),
        })
    }

    /// Adds the rules that `clause` starts, if it starts any.
    fn rules(
        &mut self,
        Clause { key, value, schema }: Clause<'a>,
        shape: &mut Shape,
    ) -> Result<()> {
        let part = |key| schema.get(key).unwrap_or(&Value::Bool(true));
        let (tests, keys): (_, &[&str]) = match key {
            "not" => (vec![Test::Not(self.read(value)?.into())], &[key]),
            "if" => {
                let [condition, then, otherwise] =
                    ["if", "then", "else"].map(|key| self.read(part(key)));
                let parts = [condition?, then?, otherwise?].map(Arc::new);
                (vec![Test::Branch(parts)], &["if", "then", "else"])
            }
            "contains" => {
                let count = Count {
                    min: part("minContains").as_u64().unwrap_or(1),
                    max: part("maxContains").as_u64(),
                };
                let test = Test::Contains(self.inside(&[value])?.into(), count);
                (vec![test], &["contains", "minContains", "maxContains"])
            }
            "propertyNames" => (vec![Test::Names(self.inside(&[value])?.into())], &[key]),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                let members = value.as_object().into_iter().flatten();
                let tests =
                    members.map(|(name, then)| match serde_json::from_value(then.clone()) {
                        Ok(names) => Ok(Test::Needs(name.clone(), names)),
                        Err(_) => Ok(Test::Implies(name.clone(), self.read(then)?.into())),
                    });
                (tests.collect::<Result<_>>()?, &[key])
            }
            _ => return Ok(()),
        };
        let source = keys
            .iter()
            .filter_map(|&key| Some((key, schema.get(key)?.clone())));
        let source: Value = source.collect();
        if self.origin == Origin::Input && source.to_string().contains("\"$ref\":") {
            return Err(format!(
                "some clients refuse the `$ref` under `{key}`; write it out"
            ));
        }
        shape.rules.extend(tests.into_iter().map(|test| Rule {
            test,
            source: source.clone(),
        }));
        Ok(())
    }
}
