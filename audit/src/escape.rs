//! Keeps text from a manifest as text, wherever it is shown.

use std::borrow::Cow;
use std::fmt::Write;

/// Characters that drive a terminal, reorder what it shows, or hide text from the reader.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        )
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn spell_out(text: &str, keep: impl Fn(char) -> bool) -> Cow<'_, str> {
    let spelled = |c| is_unsafe(c) && !keep(c);
    if !text.contains(spelled) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match spelled(c) {
            true => out.extend(c.escape_default()),
            false => out.push(c),
        }
    }
    Cow::Owned(out)
}

/// `text` as one line for a terminal: control characters are spelled out, as `\n` or `\u{1b}`.
pub fn terminal(text: &str) -> Cow<'_, str> {
    spell_out(text, |_| false)
}

/// Like [`terminal`], but line breaks and tabs stay.
pub fn terminal_lines(text: &str) -> String {
    spell_out(&text.replace("\r\n", "\n"), |c| matches!(c, '\n' | '\t')).into_owned()
}

/// `text` as one line of Markdown that renders as written, in a paragraph or a table cell.
pub fn markdown(text: &str) -> String {
    let chars: Vec<char> = terminal(text.trim()).chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let in_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut out = String::with_capacity(text.len());
    for (at, &c) in chars.iter().enumerate() {
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' | '@' => true,
            '_' => !(in_word(at.wrapping_sub(1)) && in_word(at + 1)),
            '-' | '+' | '=' => at == 0,
            '.' | ')' if at == digits => digits > 0 && !in_word(at + 1),
            // These would turn an address into a link.
            ':' => chars[at..].starts_with(&[':', '/', '/']),
            '.' => chars[..at].ends_with(&['w'; 3]),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// `text` as a Markdown code span. [`crate::render::markdown_table`] makes one safe in a cell.
pub(crate) fn markdown_code(text: &str) -> String {
    let text = terminal(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if fence.len() > 1 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `text` as Markdown. What it has between backticks stays code, and all else stays text.
pub(crate) fn markdown_prose(text: &str) -> String {
    // Only single, paired backticks around something are sure to render as code.
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return markdown(text);
    }
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        1 => markdown_code(piece),
        _ => terminal(piece).replacen(&*terminal(piece.trim()), &markdown(piece), 1),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// `text` as a fenced Markdown block that nothing inside it can close.
pub fn markdown_block(language: &str, text: &str) -> String {
    let text = terminal_lines(text);
    let fence = "`".repeat((longest_backtick_run(&text) + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Serialized JSON with the same value, and no character left in it that drives a terminal.
pub fn json(json: &str) -> Cow<'_, str> {
    // Serializers escape these inside strings, so any that remain are layout.
    let escaped = |c| c > '\u{1f}' && is_unsafe(c);
    if !json.contains(escaped) {
        return Cow::Borrowed(json);
    }
    let mut out = String::with_capacity(json.len() + 8);
    for c in json.chars() {
        if escaped(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        } else {
            out.push(c);
        }
    }
    Cow::Owned(out)
}

/// The first `limit` characters of `text`, with an ellipsis if it was longer.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_are_spelled_out() {
        assert_eq!(
            terminal("a\x1b[2J\n\u{9b}\u{202e}é"),
            r"a\u{1b}[2J\n\u{9b}\u{202e}é"
        );
        assert_eq!(terminal_lines("a\r\n\tb\r"), "a\n\tb\\r");
    }

    #[test]
    fn markdown_markup_is_escaped_and_plain_words_are_not() {
        assert_eq!(markdown("list_files, 1.5 s."), "list_files, 1.5 s.");
        assert_eq!(
            markdown("1. <b>_x_ [a](http://b)"),
            r"1\. \<b\>\_x\_ \[a\](http\://b)"
        );
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(markdown_code("a`b"), "`` a`b ``");
        assert_eq!(markdown_block("", "```"), "````\n```\n````\n");
    }

    #[test]
    fn escaped_json_keeps_its_value() {
        let value = serde_json::json!(["\u{9b}\u{7f}\u{e0041}\x1b"]);
        let text = serde_json::to_string_pretty(&value).unwrap();
        let safe = json(&text);
        assert!(safe.is_ascii());
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&safe).unwrap(),
            value
        );
    }
}
