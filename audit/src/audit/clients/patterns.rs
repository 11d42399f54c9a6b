//! The regular expressions that JavaScript or Python cannot compile.

use std::collections::HashMap;

use serde_json::Value;

use super::{Clients, PYTHON, Rule, Sink, TYPESCRIPT, TYPESCRIPT_1, TYPESCRIPT_2, quoted};
use crate::subschemas::{Place, each_within};

/// Longer ones are not compiled, which takes stack in proportion to their alternatives.
const LONGEST_COMPILED: usize = 4_000;

/// What is wrong with each pattern that has been seen. Tools share most of theirs.
#[derive(Default)]
pub(super) struct Patterns<'a>(HashMap<&'a str, Faults>);

struct Faults {
    javascript: Option<String>,
    python: Option<&'static str>,
}

impl<'a> Patterns<'a> {
    /// The official clients pass an input schema on. These two are reported to compile its patterns.
    pub fn check_input(&mut self, root: &'a Value, sink: &mut Sink) {
        let clients: [Clients; 3] = [&["LangChain.js"], &["OpenAI"], &["LangChain.js", "OpenAI"]];
        self.check(root, "inputSchema", clients, sink);
    }

    pub fn check_output(&mut self, root: &'a Value, sink: &mut Sink) {
        let clients = [TYPESCRIPT, &[PYTHON], &[TYPESCRIPT_1, TYPESCRIPT_2, PYTHON]];
        self.check(root, "outputSchema", clients, sink);
    }

    fn check(
        &mut self,
        root: &'a Value,
        key: &str,
        [in_javascript, in_python, in_both]: [Clients; 3],
        sink: &mut Sink,
    ) {
        each_within(root, &Place::Top(key), &mut |schema, place| {
            let named = schema.get("patternProperties").and_then(Value::as_object);
            let named = named
                .into_iter()
                .flat_map(|all| all.keys().map(String::as_str));
            for pattern in named.chain(schema.get("pattern").and_then(Value::as_str)) {
                let faults = self.0.entry(pattern).or_insert_with(|| Faults::of(pattern));
                let (clients, why) = match (&faults.javascript, faults.python) {
                    (None, None) => continue,
                    (None, Some(syntax)) => {
                        (in_python, format!("has `{syntax}`, which Python lacks"))
                    }
                    (Some(reason), python) => (
                        if python.is_some() {
                            in_both
                        } else {
                            in_javascript
                        },
                        format!("is not valid in JavaScript: {reason}"),
                    ),
                };
                sink.add(
                    Rule::Pattern,
                    clients,
                    place,
                    format!("{} {why}", quoted(&pattern.into())),
                );
            }
        });
    }
}

impl Faults {
    fn of(pattern: &str) -> Self {
        let flags = regress::Flags {
            unicode: true,
            no_opt: true,
            ..Default::default()
        };
        let compiled =
            (pattern.len() <= LONGEST_COMPILED).then(|| regress::Regex::with_flags(pattern, flags));
        Self {
            javascript: compiled
                .and_then(Result::err)
                .map(|error| error.text.to_lowercase()),
            python: lacking_in_python(pattern),
        }
    }
}

/// The first piece of JavaScript's or Rust's syntax that Python's `re` refuses.
fn lacking_in_python(pattern: &str) -> Option<&'static str> {
    const ESCAPES: [&str; 7] = [r"\p", r"\P", r"\u{", r"\x{", r"\k", r"\c", r"\z"];
    let mut chars = pattern.char_indices();
    let mut in_class = false;
    while let Some((at, c)) = chars.next() {
        let rest = &pattern[at..];
        match c {
            '\\' => match ESCAPES.into_iter().find(|escape| rest.starts_with(escape)) {
                None => drop(chars.next()),
                escape => return escape,
            },
            '[' if !in_class && rest.starts_with("[^]") && !rest[3..].contains(']') => {
                return Some("[^]");
            }
            '[' => in_class = true,
            ']' => in_class = false,
            '(' if !in_class
                && rest
                    .strip_prefix("(?<")
                    .is_some_and(|name| !name.starts_with(['=', '!'])) =>
            {
                return Some("(?<name>");
            }
            _ => {}
        }
    }
    None
}
