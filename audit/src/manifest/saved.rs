//! The form that `toolguide list` saves: `{"tools": […]}`, and what stands beside the tools.

use std::collections::HashMap;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::error::quoted;
use super::{Error, Flaw, Manifest, ServerInfo, Tool, Topic, note_flaws};

/// The tools, each with its keys in the order received.
pub(crate) struct AsSent<'a>(pub &'a [Tool]);

impl Serialize for AsSent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct One<'a>(&'a Tool);
        impl Serialize for One<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.sent_members())
            }
        }
        serializer.collect_seq(self.0.iter().map(One))
    }
}

#[derive(Serialize)]
struct Guide<'a> {
    name: &'a str,
    guide: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    topics: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<&'a str>,
}

/// Writes the form that [`Manifest::parse`] reads back as it was.
impl Serialize for Manifest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_map(None)?;
        out.serialize_entry("tools", &AsSent(&self.tools))?;
        if self.tools.iter().any(|tool| tool.server.is_some()) {
            let servers = Vec::from_iter(self.tools.iter().map(|tool| &tool.server));
            out.serialize_entry("toolServers", &servers)?;
        }
        if self.partial {
            // The real cursor is no use away from its session; that there is one is what counts.
            out.serialize_entry("nextCursor", "…")?;
        }
        if let Some(server) = &self.server {
            out.serialize_entry("serverInfo", server)?;
        }
        if let Some(instructions) = &self.instructions {
            out.serialize_entry("instructions", instructions)?;
        }
        if self.has_guides() {
            let guides = self.tools.iter().filter_map(|tool| {
                Some(Guide {
                    name: tool.name(),
                    guide: tool.guide.as_ref()?,
                    topics: &tool.topics,
                    server: tool.server.as_deref(),
                })
            });
            out.serialize_entry("guides", &Vec::from_iter(guides))?;
            out.serialize_entry("topics", &self.topics)?;
        }
        if let Some(listed) = &self.on_demand {
            out.serialize_entry("onDemand", &json!({"listed": AsSent(listed)}))?;
        }
        if !self.flaws.is_empty() {
            out.serialize_entry("listFlaws", &self.flaws)?;
        }
        out.end()
    }
}

/// Adds what stands beside the tools in `listing`, which are those from `first` on.
pub(super) fn add_extras(
    manifest: &mut Manifest,
    listing: &Value,
    first: usize,
    server: Option<&str>,
) -> Result<(), Error> {
    let tools = &mut manifest.tools[first..];
    for (tool, server) in tools.iter_mut().zip(items(&listing["toolServers"])) {
        tool.server = text(server).or(tool.server.take());
    }

    let guides: HashMap<_, _> = named_guides(listing, "guides")?
        .into_iter()
        .map(|(name, guide, entry)| ((entry["server"].as_str().or(server), name), (guide, entry)))
        .collect();
    for tool in tools {
        if let Some(&(guide, entry)) = guides.get(&(tool.server.as_deref(), tool.name())) {
            tool.topics = items(&entry["topics"]).iter().filter_map(text).collect();
            tool.guide = Some(guide.to_owned());
        }
    }
    for (name, guide, entry) in named_guides(listing, "topics")? {
        manifest.topics.push(Topic {
            name: name.to_owned(),
            summary: text(&entry["summary"]),
            guide: guide.to_owned(),
        });
    }

    if let Some(instructions) = text(&listing["instructions"]) {
        manifest.instructions = Some(match manifest.instructions.take() {
            Some(earlier) => format!("{earlier}\n\n{instructions}"),
            None => instructions,
        });
    }
    manifest.partial |= has_next_page(listing);
    // A map of servers has no one name and no one list, so it stands for their catalogs.
    if server.is_none() {
        manifest.server = ServerInfo::find(listing);
        manifest.on_demand = listing.get("onDemand").map(listed_tools).transpose()?;
    }
    if let Some(flaws) = listing.get("listFlaws") {
        let flaws = Vec::<Flaw>::deserialize(flaws).map_err(|_| altered("listFlaws"))?;
        manifest.flaws.extend(flaws);
    }
    note_flaws(listing, false, &mut manifest.flaws);
    Ok(())
}

/// Whether a saved page says that more follow. Many servers end their list with an empty cursor,
/// and a file cannot be asked whether this is one of them.
pub(super) fn has_next_page(listing: &Value) -> bool {
    // The Python SDK saves its field names.
    ["nextCursor", "next_cursor"]
        .iter()
        .any(|key| !listing[key].is_null() && listing[key] != "")
}

fn listed_tools(on_demand: &Value) -> Result<Vec<Tool>, Error> {
    let tool = |definition: &Value| Tool::new(definition.clone(), None).ok();
    let listed = on_demand["listed"].as_array();
    listed
        .and_then(|all| all.iter().map(tool).collect())
        .ok_or_else(|| altered("onDemand"))
}

fn altered(key: &str) -> Error {
    Error::Entry {
        place: quoted(key),
        problem: "is not as `toolguide list` writes it; save the list again",
    }
}

/// The name, text and entry of each guide under `key`: `[{"name", "guide"}]`, or a map by name.
fn named_guides<'a>(
    listing: &'a Value,
    key: &str,
) -> Result<Vec<(&'a str, &'a str, &'a Value)>, Error> {
    let guide = |entry: &'a Value| entry.as_str().or(entry["guide"].as_str());
    let guides = match &listing[key] {
        Value::Null => Some(Vec::new()),
        Value::Array(all) => all
            .iter()
            .map(|e| Some((e["name"].as_str()?, guide(e)?, e)))
            .collect(),
        Value::Object(all) => all
            .iter()
            .map(|(name, e)| Some((&**name, guide(e)?, e)))
            .collect(),
        _ => None,
    };
    guides.ok_or_else(|| Error::Entry {
        place: quoted(key),
        problem: "is not a list of {\"name\", \"guide\"} objects, as `toolguide list` writes it",
    })
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
