//! A page of text, counted in characters, or in lines under `find`.

use serde_json::Value;

use super::needle::Needle;
use super::{Counts, Request, next, refusal};
use crate::answer::document::Kind;
use crate::json;

/// What a page of found lines takes for its own members, beyond the frame of every page.
const LINES_FRAME: usize = 48;

pub fn page(request: &Request<'_>) -> Result<String, String> {
    let Request { query, node, .. } = *request;
    if query.order().is_some() || !query.fields.is_empty() || !query.conditions.is_empty() {
        return Err(format!(
            "{} is read as text, so it has no items for `fields`, `where` or `sort`. \
             Use `find`, `from` and `count`.",
            refusal::place(&request.at),
        ));
    }

    let (counts, members, text) = match query.needle() {
        Some(needle) => found_lines(request, &needle),
        None => characters(request),
    };
    let flag = match node.kind() {
        Kind::String => "",
        _ => r#""json":true,"#,
    };
    let text = Value::from(text).to_string();
    Ok(counts.followed_by(&[flag, &members, r#""text":"#, &text]))
}

/// A page's counts, any further members as JSON, and its text.
type Page<'a> = (Counts<'a>, String, String);

fn characters<'a>(request: &'a Request<'_>) -> Page<'a> {
    let (query, text) = (request.query, request.node.text());
    let (of, from) = (text.len(), query.start(text.len()));
    let shown = fitting(text.chars(from).take(query.most()), request.room());
    let counts = Counts {
        path: request.at.as_str(),
        of,
        matched: of,
        from,
        next: next(from, shown.chars().count(), of),
    };
    (counts, String::new(), shown)
}

fn found_lines<'a>(request: &'a Request<'_>, needle: &Needle) -> Page<'a> {
    let all = request.node.decoded();
    let (mut found, mut of, mut start) = (Vec::new(), 0, 0);
    for line in all.split_inclusive('\n') {
        found.extend(needle.is_in(line).then_some((start, line)));
        start += line.chars().count();
        of += 1;
    }

    let from = request.query.start(found.len());
    let mut room = request.room() - LINES_FRAME;
    let (mut text, mut starts, mut flag) = (String::new(), Vec::new(), "");
    for &(start, line) in found[from..].iter().take(request.query.most()) {
        if let Some(left) = room.checked_sub(json::size(&(start, line))) {
            text.push_str(line);
            starts.push(start);
            room = left;
            continue;
        }
        if starts.is_empty() {
            // A character takes at most 6 bytes, so most of the room is left for the match.
            let skipped = needle.position(line).unwrap_or(0).saturating_sub(room / 16);
            text = fitting(line.chars().skip(skipped), room);
            starts.push(start + skipped);
            flag = r#""excerpt":true,"#;
        }
        break;
    }
    let counts = Counts {
        path: request.at.as_str(),
        of,
        matched: found.len(),
        from,
        next: next(from, starts.len(), found.len()),
    };
    let members = format!(r#"{flag}"starts":{},"#, Value::from(starts));
    (counts, members, text)
}

/// As many of `chars` as fit `room` bytes once escaped, up to a line end if one is near.
fn fitting(chars: impl Iterator<Item = char>, mut room: usize) -> String {
    let mut text = String::new();
    for char in chars {
        let width = match char {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => 6,
            _ => char.len_utf8(),
        };
        if width > room {
            let line_end = text.rfind('\n').filter(|&end| end >= text.len() / 2);
            text.truncate(line_end.map_or(text.len(), |end| end + 1));
            break;
        }
        room -= width;
        text.push(char);
    }
    text
}
