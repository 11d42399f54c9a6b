//! What one choice of a chat completion holds.

use serde_json::Value;

/// The values of `finish_reason` with which providers say that the model did not get to finish.
const CUT_SHORT: [&str; 6] = [
    "length",
    "max_tokens",
    "model_length",
    "content_filter",
    "abort",
    "error",
];

pub(super) enum Completion<'a> {
    Text(String),
    Refused(&'a str),
    /// What it wrote so far may look like an answer that it was about to take back.
    Cut(&'static str),
    Missing,
}

impl<'a> Completion<'a> {
    pub fn of(choice: &'a Value) -> Self {
        let message = &choice["message"];
        let parts = message["content"].as_array().map_or(&[][..], Vec::as_slice);
        let finish = choice["finish_reason"].as_str().unwrap_or_default();
        let mut refusals = [message]
            .into_iter()
            .chain(parts)
            .filter_map(|part| part["refusal"].as_str());
        // Parts of other types, such as the model's thinking, are not its answer.
        let texts = parts.iter().filter(|part| part["type"] == "text");
        let texts = Vec::from_iter(texts.filter_map(|part| part["text"].as_str()));

        if let Some(why) = refusals.find(|why| !why.is_empty()) {
            Self::Refused(why)
        } else if let Some(reason) = CUT_SHORT
            .into_iter()
            .find(|cut| cut.eq_ignore_ascii_case(finish))
        {
            Self::Cut(reason)
        } else if let Some(text) = message["content"].as_str() {
            Self::Text(text.to_owned())
        } else if texts.is_empty() {
            Self::Missing
        } else {
            Self::Text(texts.concat())
        }
    }
}
