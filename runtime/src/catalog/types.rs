//! The shapes of Rust types. Tools share most of their types, so each is read once.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use crate::decode::{self, Node};
use crate::schema::{Definitions, Generated, Shape};
use crate::tool::parameter::Codec;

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
        let shape = Generated::input_shape(codec.schema, optional, &mut self.definitions)?;
        // The author's own build finds these, so a release need not spend its start on them.
        if cfg!(debug_assertions) {
            decode::refuse_clashes(&shape, &|node: Node| node.read(codec.decode).err())?;
        }
        let shape = shape.into();
        let input = Input { shape, optional };
        self.inputs.insert((codec.id)(), input.clone());
        Ok(input)
    }
}
