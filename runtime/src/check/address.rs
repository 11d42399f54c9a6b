//! Names a part of a value by where it is in memory, which costs nothing until it is wrong.

use serde_json::Value;

use super::verdict::Step;

/// One part of a value, for as long as what holds that part is not changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(usize);

impl Address {
    pub const NONE: Self = Self(0);

    pub fn of(part: &Value) -> Self {
        Self(std::ptr::from_ref(part).addr())
    }

    /// The way to this part from `value`, last step first.
    pub(super) fn steps_back_to(self, value: &Value) -> Option<Vec<Step>> {
        let (mut steps, step) = match value {
            _ if Self::of(value) == self => return Some(Vec::new()),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| Some((self.steps_back_to(item)?, Step::Index(index))))?,
            Value::Object(members) => members.iter().find_map(|(key, member)| {
                Some((self.steps_back_to(member)?, Step::Key(key.clone())))
            })?,
            _ => return None,
        };
        steps.push(step);
        Some(steps)
    }
}

/// Calls `change` on every part of `value`. The innermost go first, so that each part and
/// its members still have their addresses when its turn comes.
pub fn edit(value: &mut Value, change: &mut dyn FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| edit(item, change)),
        Value::Object(members) => members.values_mut().for_each(|member| edit(member, change)),
        _ => {}
    }
    change(value);
}
