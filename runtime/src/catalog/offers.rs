//! The prompts and resources of a catalog. Each has an entry, as a tool does.

use std::sync::Arc;

use rmcp::model::{Prompt, PromptArgument, Resource, ResourceTemplate};
use serde_json::Value;
use toolguide_rules::Mistake;

use super::route::Route;
use super::types::Types;
use super::{Edition, Entry, Kind, Style, declared};
use crate::json::Object;
use crate::tool::offer::Offer;

#[derive(Default)]
pub struct Offers {
    /// In the order of their names.
    pub prompts: Vec<Offered>,
    /// In the order in which they are tried on a URI.
    pub resources: Vec<(Route, Offered)>,
}

pub struct Offered {
    pub offer: &'static Offer,
    pub entry: Arc<Entry>,
}

impl Offers {
    /// Every offer in the program, in the order of their names.
    pub(super) fn linked() -> Vec<&'static Offer> {
        let mut offers = Vec::from_iter(inventory::iter::<Offer>());
        offers.sort_by_key(|offer| (offer.tool.name, offer.tool.file, offer.tool.line));
        offers
    }

    pub(super) fn build(
        linked: &[&'static Offer],
        edition: &Edition,
        types: &mut Types,
        mistakes: &mut Vec<String>,
    ) -> Self {
        let mut built = Self::default();
        for &offer in linked.iter().filter(|&&offer| edition.keeps(&offer.into())) {
            if let Err(found) = built.add(offer, types) {
                mistakes.extend(
                    found
                        .iter()
                        .map(|found| format!("{}: {found}", place(offer))),
                );
            }
        }
        let Self { prompts, resources } = &mut built;
        resources.sort_by_cached_key(|(route, _)| route.rank());

        let mut twins = |first: &Offered, second: &Offered, fault: &str| {
            let [first, second] = [first, second].map(|twin| place(twin.offer));
            mistakes.push(format!(
                "{first} and {second} {fault}, or leave it out of this edition"
            ));
        };
        for pair in prompts.windows(2) {
            if pair[0].name() == pair[1].name() {
                twins(&pair[0], &pair[1], "have one name; rename one");
            }
        }
        for pair in resources.windows(2) {
            if pair[0].0.rank() == pair[1].0.rank() {
                twins(&pair[0].1, &pair[1].1, "match the same URIs; change one");
            }
        }
        built
    }

    fn add(&mut self, offer: &'static Offer, types: &mut Types) -> Result<(), Vec<String>> {
        // Clients get no schema for these, so a default is stated in its parameter's description.
        let style = Style {
            strip_defaults: true,
            ..Style::default()
        };
        let mut entry = declared::entry(&offer.tool, None, style, types)?;
        // A type that tools share may have a marker in its docs. Its head is served.
        (entry.guide, entry.notes) = (None, Vec::new());
        entry.info.definition.description = Some(offer.tool.description.trim().into());
        entry.info.kind = kind(offer);
        let entry = Arc::new(entry);
        let offered = Offered { offer, entry };
        let Some(uri) = offer.uri else {
            self.prompts.push(offered);
            return Ok(());
        };

        let route = Route::new(uri).map_err(|mistake| vec![mistake])?;
        let names = Vec::from_iter(offered.parameters().map(|(name, _)| name));
        let unread = names
            .iter()
            .filter(|name| route.variables().all(|it| it != **name));
        let untaken = route.variables().filter(|name| !names.contains(name));
        let unread = unread.map(|name| Mistake::NoVariable(name).to_string());
        let untaken = untaken.map(|name| Mistake::NoParameter(name).to_string());
        match Vec::from_iter(unread.chain(untaken)) {
            mistakes if mistakes.is_empty() => self.resources.push((route, offered)),
            mistakes => return Err(mistakes),
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Offered> {
        let resources = self.resources.iter().map(|(_, offered)| offered);
        self.prompts.iter().chain(resources)
    }

    pub fn prompt(&self, name: &str) -> Option<&Offered> {
        self.prompts.iter().find(|prompt| prompt.name() == name)
    }

    /// The resource that is declared with just this URI or template.
    pub fn declared_as(&self, uri: &str) -> Option<&Offered> {
        self.iter().find(|offered| offered.offer.uri == Some(uri))
    }
}

fn kind(offer: &Offer) -> Kind {
    offer.uri.map_or(Kind::Prompt, |_| Kind::Resource)
}

fn place(offer: &Offer) -> String {
    let tool = &offer.tool;
    format!(
        "{}:{}: {} `{}`",
        tool.file,
        tool.line,
        kind(offer),
        tool.name
    )
}

/// Every value of an enum or a `bool`, as a client sends it.
fn choices(schema: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    match schema["enum"].as_array() {
        Some(values) => values.iter().filter(|it| !it.is_null()).map(text).collect(),
        None if schema["type"] == "boolean" => vec!["false".into(), "true".into()],
        None => Vec::new(),
    }
}

/// A parameter's doc, and what to type for it, since a user is shown no schema.
fn explained(schema: &Value) -> Option<String> {
    let doc = schema["description"].as_str().unwrap_or_default();
    let (choices, items) = (choices(schema), &schema["items"]);
    let form = match schema["type"].as_str() {
        _ if !choices.is_empty() => format!("One of: {}.", choices.join(", ")),
        Some("array") if items["enum"].is_array() => {
            format!("A JSON list with any of {}.", items["enum"])
        }
        Some("array") if items["type"] == "string" => r#"A JSON list, such as ["a","b"]."#.into(),
        Some("array") => "A JSON list, in square brackets.".into(),
        Some("object") => "A JSON object.".into(),
        _ => return (!doc.is_empty()).then(|| doc.into()),
    };
    let stop = if doc.ends_with(char::is_alphanumeric) {
        "."
    } else {
        ""
    };
    Some(format!("{doc}{stop} {form}").trim_start().into())
}

/// Copies the members that every kind of list item has.
macro_rules! described {
    ($item:expr, $offered:expr) => {{
        let (mut item, ours) = ($item, &$offered.entry.info.definition);
        item.title.clone_from(&ours.title);
        item.description = ours.description.as_deref().map(Into::into);
        item.icons.clone_from(&ours.icons);
        item.meta.clone_from(&ours.meta);
        item
    }};
}

impl Offered {
    pub fn name(&self) -> &str {
        self.entry.info.name()
    }

    fn schema(&self) -> &Object {
        &self.entry.info.definition.input_schema
    }

    /// Each parameter that a caller sends, with its schema.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Value)> {
        let properties = self.schema().get("properties").and_then(Value::as_object);
        let properties = properties.into_iter().flatten();
        properties.map(|(name, schema)| (name.as_str(), schema))
    }

    fn is_required(&self, name: &str) -> bool {
        let required = self.schema().get("required").and_then(Value::as_array);
        required.is_some_and(|names| names.iter().any(|required| required == name))
    }

    /// Every value of the parameter `name`, if it is an enum or a `bool`.
    pub fn choices(&self, name: &str) -> Vec<String> {
        let parameter = self.parameters().find(|(other, _)| *other == name);
        parameter.map_or_else(Vec::new, |(_, schema)| choices(schema))
    }

    /// Drops the fields that a user left blank in a client's form, unless blank text is a value.
    pub fn drop_blanks(&self, arguments: &mut Object) {
        for (name, schema) in self.parameters() {
            let is_text = schema["type"] == "string"
                && ["enum", "format", "pattern", "minLength"]
                    .iter()
                    .all(|key| schema.get(key).is_none());
            let sent = arguments.get(name).and_then(Value::as_str);
            let is_choice = |sent| choices(schema).iter().any(|choice| choice == sent);
            let is_blank = sent.is_some_and(|sent| sent.trim().is_empty() && !is_choice(sent));
            if is_blank && !is_text && !self.is_required(name) {
                arguments.shift_remove(name);
            }
        }
    }

    pub fn as_prompt(&self) -> Option<Prompt> {
        if self.offer.uri.is_some() {
            return None;
        }
        let arguments = Vec::from_iter(self.parameters().map(|(name, schema)| {
            let mut argument = PromptArgument::new(name).with_required(self.is_required(name));
            argument.description = explained(schema);
            argument
        }));
        let arguments = Some(arguments).filter(|arguments| !arguments.is_empty());
        Some(described!(
            Prompt::new(self.name(), None::<String>, arguments),
            self
        ))
    }

    pub fn as_resource(&self) -> Option<Resource> {
        let uri = self.offer.uri.filter(|uri| !uri.contains('{'))?;
        let mut resource = described!(Resource::new(uri, self.name()), self);
        resource.mime_type = self.offer.mime_type.map(Into::into);
        Some(resource)
    }

    pub fn as_template(&self) -> Option<ResourceTemplate> {
        let uri = self.offer.uri.filter(|uri| uri.contains('{'))?;
        let mut template = described!(ResourceTemplate::new(uri, self.name()), self);
        template.mime_type = self.offer.mime_type.map(Into::into);
        // A template has no other place for what its variables mean.
        let docs = self
            .parameters()
            .filter_map(|(name, schema)| Some(format!("\n{name}: {}", explained(schema)?)));
        template.description.get_or_insert_default().extend(docs);
        Some(template)
    }
}
