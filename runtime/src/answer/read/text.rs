//! A page of text, counted in characters.

use serde_json::Value;

use super::{Counts, Request, next, refusal};
use crate::answer::document::{Kind, Text};

pub fn page(request: &Request<'_>) -> Result<String, String> {
    let Request { query, node, .. } = *request;
    if query.order().is_some() || !query.fields.is_empty() || !query.conditions.is_empty() {
        return Err(format!(
            "{} is read as text, so it has no items for `fields`, `where` or `sort`. \
             Use `find`, `from` and `count`.",
            refusal::place(&request.at),
        ));
    }

    let whole = node.text();
    let found = query.needle().map(|needle| {
        let all = node.decoded();
        let lines = all.split_inclusive('\n').filter(|line| needle.is_in(line));
        lines.fold((String::new(), 0), |(text, count), line| {
            (text + line, count + 1)
        })
    });
    let of = whole.len();
    let (text, matched) = match &found {
        Some((lines, count)) => (Text::plain(lines), *count),
        None => (whole, of),
    };

    let from = query.start(text.len());
    let shown = fitting(text.chars(from).take(query.most()), request.room());
    let counts = Counts {
        path: request.at.as_str(),
        of,
        matched,
        from,
        next: next(from, shown.chars().count(), text.len()),
    };
    let flag = match node.kind() {
        Kind::String => "",
        _ => r#""json":true,"#,
    };
    Ok(counts.followed_by(&[flag, r#""text":"#, &Value::from(shown).to_string()]))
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
