//! Writes a default the same way in every run, so that the list and its pins do not change.

use serde_json::Value;

use super::{Float, Kind, Shape};
use crate::json;

impl Shape {
    /// `default` as it is served. A `HashSet` or a `HashMap` has a new order each time.
    pub fn canonical_default(&self, mut default: Value) -> Value {
        default.sort_all_objects();
        self.canonicalize(&mut default);
        default
    }

    fn canonicalize(&self, value: &mut Value) {
        match (&self.kind, &mut *value) {
            (Kind::Array(list), Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    list.item(index).canonicalize(item);
                }
                if list.unique {
                    items.sort_by_key(Value::to_string);
                }
            }
            (Kind::Object(record), Value::Object(members)) => {
                for (key, member) in members {
                    if let Some(shape) = record.member(key) {
                        shape.canonicalize(member);
                    }
                }
            }
            (Kind::Union(union), _) => {
                for (index, variant) in union.variants.iter().enumerate() {
                    let tag = union.tag.as_ref();
                    if tag.is_none_or(|(tag, values)| value[tag] == values[index]) {
                        variant.canonicalize(value);
                    }
                }
            }
            // `schemars` widens an `f32`, and 0.7 becomes 0.699999988079071.
            (Kind::Number(numeric), Value::Number(number))
                if number.is_f64() && numeric.float == Some(Float::Single) =>
            {
                let wide = number.as_f64().unwrap_or_default();
                if f64::from(wide as f32) == wide
                    && let Ok(narrow) = json::to_value(wide as f32)
                {
                    *value = narrow;
                }
            }
            _ => {}
        }
    }
}
