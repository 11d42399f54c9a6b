//! Fills a `confirm` template with a call's arguments, as plain text of bounded size.

use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitationSchema, JsonObject};
use serde_json::Value;
use toolguide_rules::{Piece, Question};

use crate::text;

/// The most characters that are shown of one value.
const VALUE_CHARS: usize = 200;

/// A form without fields, which clients show as a choice between accepting and declining.
pub fn request(template: &str, arguments: Option<&JsonObject>) -> ElicitRequest {
    let mut message = String::new();
    for piece in Question::parse(template).expect("the macro has checked the template") {
        match piece {
            Piece::Text(text) => message += text,
            Piece::Name(name) => message += &shown(arguments.and_then(|sent| sent.get(name))),
        }
    }
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: ElicitationSchema::new(Default::default()),
    })
}

fn shown(value: Option<&Value>) -> String {
    let whole = match value {
        None => return "(not given)".into(),
        Some(Value::String(text)) if !text.trim().is_empty() => text,
        Some(other) => &other.to_string(),
    };
    let start = text::cut(whole, VALUE_CHARS);
    match whole[start.len()..].chars().count() {
        0 => visible(start),
        more => format!("{}… ({more} more characters)", visible(start)),
    }
}

/// A model writes the values. It must not start a line of its own, hide text or reverse it.
fn visible(text: &str) -> String {
    const PLAIN: [char; 3] = ['"', '\'', '\\'];
    let parts = text.split_inclusive(PLAIN).map(|part| {
        let body = part.trim_end_matches(PLAIN);
        format!("{}{}", body.escape_debug(), &part[body.len()..])
    });
    let escaped = |c: char| match is_blank(c) {
        true => c.escape_unicode().to_string(),
        false => c.to_string(),
    };
    parts.collect::<String>().chars().map(escaped).collect()
}

/// Fillers and variation selectors, which `escape_debug` takes for visible.
fn is_blank(c: char) -> bool {
    matches!(
        u32::from(c),
        0x34F | 0x115F | 0x1160 | 0x180B..=0x180F | 0x2800 | 0x3164 | 0xFE00..=0xFE0F | 0xFFA0 | 0xE0100..=0xE01EF
    )
}
