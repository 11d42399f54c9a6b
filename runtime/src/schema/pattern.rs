//! Patterns. Authors write them in Rust's syntax, and clients compile them as ECMA-262.

use std::iter::Peekable;
use std::str::Chars;

use regex_lite::Regex;
use serde_json::Value;

use super::parts::{describe, each_schema};
use crate::json::Object;

/// What `\s`, `\S` and `.` mean in JSON Schema. `regex-lite` knows ASCII spaces and `\n` only.
const SPACES: &str =
    r"\s\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const NOT_SPACES: &str = concat!(
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}",
    r"\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}"
);
const NOT_LINE_ENDS: &str = r"[^\n\r\x{2028}\x{2029}]";

/// The only punctuation that ECMA-262 lets a Unicode pattern escape, beside `-` in a class.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

#[derive(Clone, Debug)]
pub struct Pattern {
    pub source: String,
    /// The same pattern as JavaScript and Python both read it, if there is one.
    pub portable: Option<String>,
    pub regex: Regex,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let mut scanner = Scanner {
            chars: source.chars().peekable(),
            enforced: String::new(),
            portable: Some(String::new()),
            has_flags: false,
        };
        scanner.pattern();
        match Regex::new(&scanner.enforced) {
            Ok(regex) => Ok(Self {
                source: source.to_owned(),
                portable: scanner.portable,
                regex,
            }),
            Err(error) => Err(format!(
                "the pattern `{source}` cannot be enforced ({error}); simplify it, \
                 and check the rest in the tool"
            )),
        }
    }

    /// Whether Python takes every text that matches `source`. Its `\w` and `\d` are wider than
    /// ECMA-262's, so their opposites are narrower, and its `\s` is another set.
    pub fn suits_results(source: &str) -> bool {
        let has = |parts: &[&str]| parts.iter().any(|part| source.contains(part));
        let is_negated = has(&["[^"]) && has(&[r"\w", r"\d"]);
        !is_negated && !has(&[r"\W", r"\D", r"\S", r"\s", r"\b", r"\B"])
    }

    /// What a description says in place of a pattern that cannot be served.
    pub fn sentence(subject: &str, source: &str) -> String {
        format!("{subject} must match the Rust regex `{source}`.")
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

/// Rewrites every pattern in `schema` so that clients compile it. One that has no such form
/// is removed, and is stated in words if `state` is set. Returns whether all were kept.
pub fn make_patterns_portable(schema: &mut Object, state: bool) -> bool {
    let portable = |source: &str| Pattern::new(source).ok()?.portable;
    let mut all_kept = true;
    each_schema(schema, &mut |schema| {
        let mut removed = Vec::new();
        if let Some(Value::String(source)) = schema.get_mut("pattern") {
            match portable(source) {
                Some(portable) => *source = portable,
                None => {
                    removed.push(Pattern::sentence("It", source));
                    schema.shift_remove("pattern");
                }
            }
        }
        if let Some(Value::Object(members)) = schema.get_mut("patternProperties") {
            let rewritten = members
                .iter()
                .map(|(source, member)| Some((portable(source)?, member.clone())));
            match rewritten.collect() {
                Some(rewritten) => *members = rewritten,
                None => {
                    let sources: Vec<_> = members.keys().map(String::as_str).collect();
                    removed.push(Pattern::sentence("Keys", &sources.join("` or `")));
                    // These would now judge the members that the patterns took.
                    for key in [
                        "patternProperties",
                        "additionalProperties",
                        "unevaluatedProperties",
                    ] {
                        schema.shift_remove(key);
                    }
                }
            }
        }
        all_kept &= removed.is_empty();
        for sentence in removed.iter().filter(|_| state) {
            describe(schema, sentence);
        }
    });
    all_kept
}

/// Reads a pattern once, and writes it for `regex-lite` and for clients.
///
/// It need not find syntax errors: `regex-lite` does, and then nothing is served.
struct Scanner<'a> {
    chars: Peekable<Chars<'a>>,
    enforced: String,
    portable: Option<String>,
    has_flags: bool,
}

impl Scanner<'_> {
    fn write(&mut self, enforced: &str, portable: Option<&str>) {
        self.enforced += enforced;
        self.portable = self
            .portable
            .take()
            .zip(portable)
            .map(|(all, more)| all + more);
    }

    fn keep(&mut self, text: &str) {
        self.write(text, Some(text));
    }

    /// The characters up to and including `end`.
    fn through(&mut self, end: char) -> String {
        let mut text: String = self.chars.by_ref().take_while(|&c| c != end).collect();
        text.push(end);
        text
    }

    fn pattern(&mut self) {
        // Rust lets anything repeat, even an anchor or another repetition.
        let mut can_repeat = false;
        while let Some(c) = self.chars.next() {
            let is_anchor = c == '\\' && self.chars.peek().is_some_and(|c| "AzbB".contains(*c));
            match c {
                '\\' => self.escape(false),
                '[' => self.class(),
                '(' => self.group(),
                '*' | '+' | '?' | '{' => self.repetition(c, can_repeat),
                '.' if !self.has_flags => self.write(NOT_LINE_ENDS, Some(".")),
                ']' | '}' => self.keep(&format!("\\{c}")),
                _ => self.keep(&c.to_string()),
            }
            can_repeat = !is_anchor && !"^$(|*+?{".contains(c);
        }
    }

    fn repetition(&mut self, first: char, can_repeat: bool) {
        let mut text = first.to_string();
        while first == '{'
            && !text.ends_with('}')
            && let Some(c) = self.chars.next()
        {
            text.push(c);
        }
        text.extend(self.chars.next_if_eq(&'?'));
        let is_plain = can_repeat && !text.contains(char::is_whitespace);
        self.write(&text, is_plain.then_some(&text));
    }

    fn group(&mut self) {
        if self.chars.next_if_eq(&'?').is_none() {
            return self.keep("(");
        }
        let ahead: String = self.chars.clone().take(2).collect();
        if self.chars.next_if_eq(&':').is_some() {
            self.keep("(?:");
        } else if ahead == "P<" || ahead.starts_with('<') && !ahead.ends_with(['=', '!']) {
            // JavaScript and Python spell a group's name differently, and nothing reads it.
            self.through('>');
            self.keep("(");
        } else {
            self.has_flags = true;
            self.write("(?", None);
        }
    }

    fn class(&mut self) {
        self.keep("[");
        if self.chars.next_if_eq(&'^').is_some() {
            self.keep("^");
        }
        if self.chars.next_if_eq(&']').is_some() {
            self.keep(r"\]");
        }
        while let Some(c) = self.chars.next() {
            match c {
                ']' => return self.keep("]"),
                '\\' => self.escape(true),
                '[' => {
                    let posix_class = self.through(']');
                    self.write(&format!("[{posix_class}"), None);
                }
                // After a leading `-`, Rust reads another as itself and not as a range.
                '-' if self.enforced.ends_with("[-") || self.enforced.ends_with("[^-") => {
                    self.write("-", None);
                }
                _ => self.keep(&c.to_string()),
            }
        }
    }

    fn escape(&mut self, in_class: bool) {
        let Some(c) = self.chars.next() else {
            return self.write("\\", None);
        };
        let text = &format!("\\{c}");
        match c {
            's' | 'S' => {
                let ranges = if c == 's' { SPACES } else { NOT_SPACES };
                match in_class {
                    true => self.write(ranges, Some(text)),
                    false => self.write(&format!("[{ranges}]"), Some(text)),
                }
            }
            'A' => self.write(text, Some("^")),
            'z' => self.write(text, Some("$")),
            'a' => self.keep(r"\x07"),
            'x' | 'u' | 'U' => self.code_point(c),
            'd' | 'D' | 'w' | 'W' | 'b' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' => self.keep(text),
            _ if SYNTAX.contains(c) || in_class && c == '-' => self.keep(text),
            _ if c.is_alphanumeric() || "<>".contains(c) => self.write(text, None),
            _ => self.write(text, Some(&c.to_string())),
        }
    }

    fn code_point(&mut self, letter: char) {
        let digits: String = match (self.chars.peek(), letter) {
            (Some('{'), _) => self.through('}'),
            (_, 'x') => self.chars.by_ref().take(2).collect(),
            (_, 'u') => self.chars.by_ref().take(4).collect(),
            _ => self.chars.by_ref().take(8).collect(),
        };
        let text = format!("\\{letter}{digits}");
        let code = u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok();
        let portable = match code {
            _ if letter != 'U' && !digits.starts_with('{') => Some(text.clone()),
            Some(code @ ..0x10000) => Some(format!("\\u{code:04x}")),
            _ => code.and_then(char::from_u32).map(String::from),
        };
        self.write(&text, portable.as_deref());
    }
}
