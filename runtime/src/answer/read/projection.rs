//! `fields`: an item with only the chosen members.

use serde_json::Value;

use super::field::{self, Field};
use super::refusal;
use crate::answer::document::{Entry, Kind, Node};

/// The chosen members of one value, in the order asked for. With none, all of it is chosen.
#[derive(Default)]
pub struct Projection(Vec<Chosen>);

struct Chosen {
    name: String,
    /// `"name":`
    label: String,
    within: Projection,
}

/// What `fields` chooses from.
pub enum Choice {
    Everything,
    OfEachItem(Projection),
    /// The object that is read is one record, and not a map of them.
    OfRecord(Projection),
}

impl Choice {
    pub fn new(texts: &[String], node: Node<'_>) -> Result<Self, String> {
        let is_record = is_record(texts, node);
        let fields = texts.iter().map(|text| match is_record {
            true => Field::find_own(text, node).ok_or_else(|| refusal::no_such_member(text, node)),
            false => Field::new(text, node),
        });
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let paths: Vec<_> = fields.iter().map(|field| &field.0[..]).collect();
        Ok(match Projection::along(&paths) {
            chosen if chosen.0.is_empty() => Self::Everything,
            chosen if is_record => Self::OfRecord(chosen),
            chosen => Self::OfEachItem(chosen),
        })
    }

    pub fn is_of_record(&self) -> bool {
        matches!(self, Self::OfRecord(_))
    }

    pub fn includes(&self, entry: Entry<'_>) -> bool {
        match self {
            Self::OfRecord(chosen) => chosen.member(&entry.name()).is_some(),
            _ => true,
        }
    }

    /// What is chosen of the value of `entry`, unless that is all of it.
    pub fn of(&self, entry: Entry<'_>) -> Option<String> {
        let chosen = match self {
            Self::Everything => return None,
            Self::OfEachItem(chosen) => chosen,
            Self::OfRecord(chosen) => chosen.member(&entry.name())?,
        };
        (!chosen.0.is_empty()).then(|| {
            let mut json = String::new();
            chosen.write(entry.value, &mut json);
            json
        })
    }
}

/// Whether `texts` are meant as members of `node` itself. Where they could as well be those of its
/// values, a string or a number among these tells a record from a map.
fn is_record(texts: &[String], node: Node<'_>) -> bool {
    if texts.is_empty() || node.kind() != Kind::Object {
        return false;
    }
    let is_in_items = |text: &String| Field::find(text, node).is_some();
    let is_plain = |value: Node<'_>| !value.has_entries() && value.raw() != "null";
    let has_plain = node.entries(0).any(|entry| is_plain(entry.value));
    match (texts.iter()).any(|text| Field::find_own(text, node).is_some()) {
        true => has_plain || !texts.iter().all(is_in_items),
        false => has_plain && !texts.iter().any(is_in_items),
    }
}

impl Projection {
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

    fn member(&self, name: &str) -> Option<&Self> {
        let found = self.0.iter().find(|chosen| chosen.name == name);
        found.map(|chosen| &chosen.within)
    }

    /// Says whether it found any.
    fn write(&self, value: Node<'_>, json: &mut String) -> bool {
        if self.0.is_empty() {
            json.push_str(value.raw());
            return true;
        }
        if !(self.0.iter()).any(|chosen| field::leads_into_items(value, &chosen.name)) {
            return self.write_members(value, json);
        }
        // Every item keeps its place, so that a path means the same here as in the answer.
        json.push('[');
        for item in value.entries(0) {
            json.push_str(if item.ordinal > 0 { "," } else { "" });
            match self.member(&item.name()) {
                Some(_) => json.push_str(item.value.raw()),
                None => _ = self.write_members(item.value, json),
            }
        }
        json.push(']');
        true
    }

    fn write_members(&self, value: Node<'_>, json: &mut String) -> bool {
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
