//! Gives a default the one form that every run serves.

use serde_json::Value;

use super::keywords::LARGEST_F32;
use super::{Kind, Numeric, Shape};
use crate::json;

impl Shape {
    /// `default` as it is served. A `HashSet` or a `HashMap` has a new order each time.
    pub fn steady(&self, mut default: Value) -> Value {
        default.sort_all_objects();
        self.settle(&mut default);
        default
    }

    fn settle(&self, value: &mut Value) {
        match (&self.kind, &mut *value) {
            (Kind::Array(list), Value::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    list.prefix.get(index).unwrap_or(&list.items).settle(item);
                }
                if list.unique {
                    items.sort_by_key(Value::to_string);
                }
            }
            (Kind::Object(record), Value::Object(members)) => {
                for (key, member) in members {
                    let named = record.field(key).map(|field| &field.shape);
                    if let Some(shape) = named.or_else(|| record.unnamed(key)) {
                        shape.settle(member);
                    }
                }
            }
            (Kind::Union(union), _) => {
                for (index, variant) in union.variants.iter().enumerate() {
                    let tag = union.tag.as_ref();
                    if tag.is_none_or(|(tag, values)| value[tag] == values[index]) {
                        variant.settle(value);
                    }
                }
            }
            // `schemars` widens an `f32`, and 0.7 becomes 0.699999988079071.
            (Kind::Number(numeric), Value::Number(number))
                if number.is_f64() && is_f32(numeric) =>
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

fn is_f32(numeric: &Numeric) -> bool {
    let largest = numeric.capacity.as_ref().and_then(|(_, max)| max.as_f64());
    largest == Some(LARGEST_F32)
}
