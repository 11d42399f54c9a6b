//! The words of a refusal. It holds what a model needs to make its next call right.

use rmcp::model::{CallToolResponse, ContentBlock, ErrorCode, JsonObject};
use serde_json::Value;
use toolguide_rules::{FIND_TOOL, POINTER};

use crate::catalog::{Catalog, Entry, GUIDE_KEY};
use crate::check::Problems;
use crate::search::signature;
use crate::{Outcome, text};

/// Guide text and parameters are added to the problems only up to this size.
const MOST_BYTES: usize = 7_800;

/// How rmcp starts its refusal of a tool's arguments.
const RMCP_REFUSAL: &str = "failed to deserialize parameters";

/// For wrong arguments: the problems, and what the guide says of the parameters `at_fault`.
pub fn of_arguments(
    catalog: &Catalog,
    entry: &Entry,
    problems: &Problems,
    at_fault: &[&str],
) -> String {
    let name = entry.info.name();
    let mut text =
        format!("`{name}` did not run. Fix these arguments and call it again:{problems}");
    let is_at_fault = |path: &str| {
        let mut rests = at_fault.iter().filter_map(|name| path.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let mut heading = "\nFrom its guide:";
    for (path, note) in entry.notes.iter().filter(|(path, _)| is_at_fault(path)) {
        let start = format!("{heading}\n- `{path}`: ");
        if let Some(room) = MOST_BYTES.checked_sub(text.len() + start.len()) {
            let fitting = note.char_indices().take_while(|&(at, _)| at < room);
            text.extend([start, text::shorten(note, fitting.count())]);
            heading = "";
        }
    }
    text += &parameters(catalog, entry, MOST_BYTES.saturating_sub(text.len()));
    if entry.guide.is_some() {
        text.extend(["\n", POINTER.trim_start()]);
    }
    text
}

/// For a call to a `guide_first` tool without its key: the whole guide, which ends with the key.
pub fn of_unread_guide(catalog: &Catalog, entry: &Entry, problems: Option<&Problems>) -> String {
    let name = entry.info.name();
    let mut text = format!(
        "`{name}` did not run. Read its guide, below, and call it again with the `{GUIDE_KEY}` \
         that the guide states."
    );
    if let Some(problems) = problems {
        text += &format!(" Also fix these arguments:{problems}");
        text += &parameters(catalog, entry, MOST_BYTES.saturating_sub(text.len()));
    }
    // Under `full_descriptions`, the description holds the guide and its topics.
    let description = entry.info.definition.description.as_deref();
    let guide = entry.guide.as_ref().map(|guide| &*guide.text);
    let topics = entry.topics().map(|topic| topic.guide);
    text.extend(
        topics
            .chain(guide.or(description))
            .flat_map(|part| ["\n\n", part]),
    );
    text
}

/// A line with the tool's parameters, if the list does not show them.
fn parameters(catalog: &Catalog, entry: &Entry, room: usize) -> String {
    if catalog.lists(entry) {
        return String::new();
    }
    match signature(&entry.info.definition.input_schema) {
        signature if signature.len() <= room => format!("\nIts parameters: {signature}"),
        _ => format!("\n`{FIND_TOOL}` gives its parameters."),
    }
}

/// Whether `arguments` lack a required name, or have one that the tool's schema does not.
pub fn are_misnamed(entry: &Entry, arguments: Option<&JsonObject>) -> bool {
    let schema = &entry.info.definition.input_schema;
    let required = schema.get("required").and_then(Value::as_array);
    let mut required = required.into_iter().flatten().filter_map(Value::as_str);
    let mut sent = arguments.into_iter().flat_map(JsonObject::keys);
    required.any(|name| arguments.is_none_or(|sent| !sent.contains_key(name)))
        || (schema.get("properties"))
            .is_some_and(|known| sent.any(|name| known.get(name).is_none()))
}

/// Adds the parameters to a wrapped handler's answer, if that is a refusal of the arguments.
pub fn add_to_wrapped(catalog: &Catalog, entry: &Entry, misnamed: bool, outcome: &mut Outcome) {
    let line = || parameters(catalog, entry, MOST_BYTES);
    match outcome {
        Err(error) if error.code == ErrorCode::INVALID_PARAMS => {
            error.message.to_mut().push_str(&line());
        }
        Ok(CallToolResponse::Complete(result)) if result.is_error == Some(true) => {
            let mut texts = result.content.iter().filter_map(ContentBlock::as_text);
            if misnamed || texts.any(|block| block.text.starts_with(RMCP_REFUSAL)) {
                result.content.push(ContentBlock::text(line().trim_start()));
            }
        }
        _ => {}
    }
}
