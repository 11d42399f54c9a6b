//! Asks `schemars` for the schema of a Rust type, and makes up for what it leaves out.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;
use toolguide_rules::keyword::Holds;

use super::clauses::UNTAGGED;
use super::parts::{definition_name, each_schema, subschemas, wrapped_option};
use super::{Definitions, Origin, Reader, Shape};
use crate::json::Object;

/// What `#[schemars(range, length, pattern, email, url)]` and their like write.
const CONSTRAINTS: [&str; 8] = [
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
    "format",
];

/// The schema of one type, and the named types that it refers to.
#[derive(Clone)]
pub struct Generated {
    pub(super) schema: Value,
    /// An object with `$defs`, which is what the references point into.
    pub(super) root: Value,
}

impl Generated {
    pub(super) fn new(of: fn(&mut SchemaGenerator) -> Schema, settings: SchemaSettings) -> Self {
        let mut generator = settings.into_generator();
        let mut generated = Self {
            schema: of(&mut generator).to_value(),
            root: Value::from_iter([("$defs", generator.take_definitions(false))]),
        };
        // A doc from `include_str!` has the line ends of its checkout.
        for part in [&mut generated.schema, &mut generated.root]
            .into_iter()
            .filter_map(Value::as_object_mut)
        {
            each_schema(part, &mut |schema| {
                if let Some(Value::String(doc)) = schema.get_mut("description") {
                    *doc = toolguide_rules::plain(doc);
                }
            });
        }
        generated
    }

    /// The shape of a parameter's type. If that is `optional`, its own `null` is left out.
    pub fn input_shape(
        of: fn(&mut SchemaGenerator) -> Schema,
        optional: bool,
        definitions: &mut Definitions,
    ) -> Result<Shape, String> {
        let settings = SchemaSettings::draft2020_12().for_deserialize();
        let mut generated = Self::new(of, settings.clone());
        // `schemars` drops a constraint on a field whose type is a `$ref`. It keeps it when it
        // inlines, but then lets a field's doc replace its type's. So each gives what it has.
        // The second run also titles untagged variants, which nothing else tells from tagged ones.
        let is_lacking = |named| can_be_constrained(named) || has_choice(named);
        if has_choice(&generated.schema) || generated.definitions().any(is_lacking) {
            // Only the reader bounds the size of an inlined type, so it goes first.
            generated.read(optional, &mut Definitions::default())?;
            let inlined = Self::new(
                of,
                settings.with(|settings| {
                    settings.inline_subschemas = true;
                    settings.untagged_enum_variant_titles = true;
                }),
            );
            let Self { schema, root } = &mut generated;
            let originals = root["$defs"].clone();
            let mut restorer = Restorer {
                originals: &originals,
                definitions: &mut root["$defs"],
            };
            restorer.visit(schema, &inlined.schema, true);
        }
        generated.read(optional, definitions)
    }

    fn definitions(&self) -> impl Iterator<Item = &Value> {
        self.root["$defs"]
            .as_object()
            .into_iter()
            .flat_map(Object::values)
    }

    fn read(&self, optional: bool, definitions: &mut Definitions) -> Result<Shape, String> {
        let mut reader = Reader::new(&self.root, Origin::Input, definitions);
        match optional {
            true => reader.read_optional(&self.schema),
            false => reader.read(&self.schema),
        }
    }
}

/// Whether a named type is a number, a string or a list, and not a struct or a unit enum.
fn can_be_constrained(definition: &Value) -> bool {
    let is_unit_enum = definition["type"] == "string" && definition.get("enum").is_some();
    definition.get("type").is_some_and(|name| name != "object") && !is_unit_enum
}

fn has_choice(schema: &Value) -> bool {
    let mut inside = schema.as_object().into_iter().flat_map(subschemas);
    schema.get("anyOf").is_some() && wrapped_option(schema).is_none()
        || inside.any(|(_, inner)| has_choice(inner))
}

/// Copies constraints from an inlined schema to its twin that has references.
struct Restorer<'a> {
    originals: &'a Value,
    definitions: &'a mut Value,
}

impl Restorer<'_> {
    /// `is_use` is false at the top of a named type, where `inlined` also has the constraints
    /// of one field of that type. Those must not reach the type's other uses.
    fn visit(&mut self, schema: &mut Value, inlined: &Value, is_use: bool) {
        if is_use && let Some(named) = named_type(self.originals, schema) {
            copy_constraints(self.originals, inlined, named, schema);
        }
        if wrapped_option(schema).is_some() && inlined.get("anyOf").is_none() {
            return self.visit(&mut schema["anyOf"][0], inlined, false);
        }
        for (key, value) in schema.as_object_mut().into_iter().flatten() {
            let twin = &inlined[key];
            match (Holds::of(key), value) {
                (_, target) if key == "$ref" && inlined.get(key).is_none() => {
                    let name = definition_name(target).unwrap_or_default();
                    if let Some(mut named) = self.definitions.get_mut(&name).map(Value::take) {
                        self.visit(&mut named, inlined, false);
                        self.definitions[&name] = named;
                    }
                }
                _ if twin.is_null() => {}
                (Holds::Data, _) => {}
                (Holds::Named, Value::Object(members)) => {
                    for (name, member) in members {
                        self.visit(member, &twin[name], true);
                    }
                }
                (_, Value::Array(items)) => {
                    for (index, item) in items.iter_mut().enumerate() {
                        self.visit(item, &twin[index], true);
                        let named = definition_name(&item["$ref"]).unwrap_or_default();
                        let own_title = item.get("title").or(self.originals[named].get("title"));
                        let title = twin[index].get("title");
                        if key == "anyOf" && title.is_some() && title != own_title {
                            if *item == true {
                                *item = Object::new().into();
                            }
                            if let Value::Object(item) = item {
                                item.insert(UNTAGGED.into(), true.into());
                            }
                        }
                    }
                }
                (_, inner) => self.visit(inner, twin, is_use || key != "items"),
            }
        }
    }
}

/// The named type that `schema` stands for, through any `Option`s and newtypes.
fn named_type<'d>(definitions: &'d Value, schema: &Value) -> Option<&'d Value> {
    let step = |schema: &Value| {
        let target = &wrapped_option(schema).unwrap_or(schema)["$ref"];
        definitions.get(definition_name(target)?)
    };
    // Newtypes can refer to each other in a circle.
    std::iter::successors(step(schema), |named| step(named))
        .take(100)
        .last()
}

/// Adds to `schema` the constraints that `inlined` has and the type `named` lacks.
fn copy_constraints(definitions: &Value, inlined: &Value, named: &Value, schema: &mut Value) {
    if named.get("type").is_none() {
        return;
    }
    for key in CONSTRAINTS {
        if let Some(value) = inlined.get(key).filter(|value| **value != named[key]) {
            schema[key] = value.clone();
        }
    }
    // `#[schemars(inner(…))]`
    if let Some(items) = named.get("items") {
        let mut added = Value::Object(Object::new());
        let items = named_type(definitions, items).unwrap_or(items);
        copy_constraints(definitions, &inlined["items"], items, &mut added);
        if added.as_object().is_some_and(|added| !added.is_empty()) {
            schema["items"] = added;
        }
    }
}
