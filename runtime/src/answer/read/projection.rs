//! `fields`: an item with only the chosen members.

use serde_json::Value;

use super::field::Field;
use crate::answer::document::Node;

/// The chosen members of one value, in the order asked for. With none, all of it is chosen.
#[derive(Default)]
pub struct Projection(Vec<Chosen>);

struct Chosen {
    name: String,
    /// `"name":`
    label: String,
    within: Projection,
}

impl Projection {
    /// `None` where items stay whole.
    pub fn new(fields: &[String], list: Node<'_>) -> Result<Option<Self>, String> {
        let fields = fields.iter().map(|text| Field::new(text, list));
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let paths: Vec<_> = fields.iter().map(|field| &field.0[..]).collect();
        Ok(Some(Self::along(&paths)).filter(|chosen| !chosen.0.is_empty()))
    }

    fn along(paths: &[&[String]]) -> Self {
        let steps: Option<Vec<_>> = paths.iter().map(|path| path.split_first()).collect();
        let (steps, mut chosen) = (steps.unwrap_or_default(), Vec::<Chosen>::new());
        for &(name, _) in &steps {
            if chosen.iter().all(|earlier| earlier.name != *name) {
                let rests = steps.iter().filter(|step| step.0 == name);
                chosen.push(Chosen {
                    name: name.clone(),
                    label: format!("{}:", Value::from(name.as_str())),
                    within: Self::along(&rests.map(|step| step.1).collect::<Vec<_>>()),
                });
            }
        }
        Self(chosen)
    }

    /// The chosen members that `item` has, as a JSON object.
    pub fn of(&self, item: Node<'_>) -> String {
        let mut json = String::new();
        self.write(item, &mut json);
        json
    }

    /// Says whether it found any.
    fn write(&self, value: Node<'_>, json: &mut String) -> bool {
        if self.0.is_empty() {
            json.push_str(value.raw());
            return true;
        }
        let mut found = false;
        json.push('{');
        for chosen in &self.0 {
            if let Some(member) = value.child(&chosen.name) {
                let start = json.len();
                json.extend([if found { "," } else { "" }, &chosen.label]);
                match chosen.within.write(member, json) {
                    true => found = true,
                    false => json.truncate(start),
                }
            }
        }
        json.push('}');
        found
    }
}
