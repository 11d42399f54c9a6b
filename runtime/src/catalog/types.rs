//! The shapes of Rust types. Tools share most of their types, so each is read once.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use schemars::generate::SchemaSettings;
use serde_json::json;

use crate::schema::{Definitions, Origin, Reader, Shape};
use crate::tool::parameter::{Codec, SchemaFn};

#[derive(Default)]
pub struct Types {
    pub definitions: Definitions,
    inputs: HashMap<TypeId, Input>,
}

#[derive(Clone)]
pub struct Input {
    pub shape: Arc<Shape>,
    /// Whether the type has a value for an argument that is left out.
    pub optional: bool,
}

impl Types {
    pub fn input(&mut self, codec: &Codec) -> Result<Input, String> {
        if let Some(input) = self.inputs.get(&(codec.id)()) {
            return Ok(input.clone());
        }
        let optional = (codec.absent)().is_some();
        let shape = self.read(codec.schema, Origin::Input, optional)?.into();
        let input = Input { shape, optional };
        self.inputs.insert((codec.id)(), input.clone());
        Ok(input)
    }

    pub fn output(&mut self, schema: SchemaFn) -> Result<Shape, String> {
        self.read(schema, Origin::Output, false)
    }

    fn read(&mut self, schema: SchemaFn, origin: Origin, optional: bool) -> Result<Shape, String> {
        let settings = SchemaSettings::draft2020_12();
        let settings = match origin {
            Origin::Output => settings.for_serialize(),
            _ => settings.for_deserialize(),
        };
        // Not inlined by `schemars`, which would let a field's doc replace its type's.
        let mut generator = settings.into_generator();
        let schema = schema(&mut generator).to_value();
        let root = json!({ "$defs": generator.take_definitions(false) });
        let mut reader = Reader::new(&root, origin, &mut self.definitions);
        match optional {
            true => reader.read_optional(&schema),
            false => reader.read(&schema),
        }
    }
}
