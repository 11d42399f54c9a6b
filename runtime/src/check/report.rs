//! The problems of one value, as lines that a model can act on.

use std::fmt;

use serde_json::Value;

use super::address::Address;
use super::describe;
use super::json_text::{MOST_VALUES, Unfit};
use super::verdict::{Finding, MOST_PROBLEMS, Problem, Step, Verdict};
use crate::schema::{Definitions, Record};
use crate::{json, text};

/// However large the call was, its problems are listed in about this many bytes.
const MOST_BYTES: usize = 6_000;

#[derive(Default)]
pub struct Problems {
    lines: Vec<String>,
    bytes: usize,
    count: usize,
    /// The members of the root that have a problem.
    members: Vec<String>,
    /// Whether `serde` must not see the value at all.
    fatal: bool,
}

impl Problems {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether `serde` could still say something new about this member of the root.
    pub fn spares(&self, member: &str) -> bool {
        !self.fatal && !self.is_full() && !self.concerns(member)
    }

    pub fn in_one_line(&self) -> String {
        self.lines.join(" ")
    }

    pub fn add(&mut self, path: &str, text: impl fmt::Display) {
        self.count += 1;
        self.list(path, text);
    }

    /// Adds a problem with the part of `root` at `address`, or with its member `key`.
    pub fn add_at(
        &mut self,
        root: &Value,
        address: Address,
        key: Option<&str>,
        text: impl fmt::Display,
    ) {
        self.count += 1;
        if !self.is_full() {
            let mut steps = address.steps_back_to(root).unwrap_or_default();
            steps.reverse();
            steps.extend(key.map(|key| Step::Key(key.to_owned())));
            self.list_at(&Vec::from_iter(&steps), text);
        }
    }

    /// Whether this member of the root has a problem.
    pub fn concerns(&self, member: &str) -> bool {
        self.members.iter().any(|known| known == member)
    }

    pub fn withhold_from_serde(&mut self) {
        self.fatal = true;
        if self.is_empty() {
            self.add(
                "",
                "look-alike variants nest too deeply to be read; send a flatter value.",
            );
        }
    }

    pub(super) fn add_verdict(
        &mut self,
        definitions: &Definitions,
        verdict: &Verdict,
        value: &Value,
    ) {
        if verdict.faults() > 0 {
            self.count += verdict.faults();
            let mut place = Place {
                definitions,
                steps: Vec::new(),
                explained: Vec::new(),
            };
            self.visit(&mut place, &verdict.finding, Some(value));
        }
    }

    fn is_full(&self) -> bool {
        self.lines.len() >= MOST_PROBLEMS || self.bytes >= MOST_BYTES
    }

    fn list_at(&mut self, steps: &[&Step], text: impl fmt::Display) {
        self.list(&path(steps), text);
        let member = steps.iter().find_map(|step| match step {
            Step::Key(key) => Some(key),
            _ => None,
        });
        let member = member.filter(|member| !self.members.contains(member));
        self.members.extend(member.cloned());
    }

    fn list(&mut self, path: &str, text: impl fmt::Display) {
        if !self.is_full() {
            let text = text::shorten(&text.to_string(), 1_000);
            let line = if path.is_empty() {
                text
            } else {
                format!("`{path}`: {text}")
            };
            self.bytes += line.len();
            self.lines.push(line);
        }
    }

    fn visit<'f>(&mut self, place: &mut Place<'f>, finding: &'f Finding, value: Option<&'f Value>) {
        match finding {
            Finding::Nothing | Finding::Slip(_) | Finding::Unset => {}
            _ if self.is_full() => {}
            Finding::Parsed(parsed) => self.visit(place, &parsed.1, Some(&parsed.0)),
            Finding::Problem(problem) => {
                let text = place.explain(*problem, value);
                self.list_at(&place.steps, text);
            }
            Finding::Inside(findings) => {
                for (step, finding) in findings.iter() {
                    let member = value.and_then(|value| match step {
                        Step::Here => Some(value),
                        Step::Key(key) => value.get(key),
                        Step::Index(index) => value.get(index),
                    });
                    place.steps.push(step);
                    self.visit(place, finding, member);
                    place.steps.pop();
                }
            }
        }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines
            .iter()
            .try_for_each(|line| write!(f, "\n- {line}"))?;
        match self.count.saturating_sub(self.lines.len()) {
            0 => Ok(()),
            more => write!(f, "\n- and {more} more"),
        }
    }
}

struct Place<'f> {
    definitions: &'f Definitions,
    steps: Vec<&'f Step>,
    /// The objects whose keys are already listed, so that no later problem repeats them.
    explained: Vec<*const Record>,
}

impl Place<'_> {
    fn explain(&mut self, problem: Problem, got: Option<&Value>) -> String {
        let (expected, choices): (_, Vec<&str>) = match problem {
            Problem::Repeated => return "repeats an earlier item; every item must differ.".into(),
            Problem::Text(Unfit::RepeatedKey) => {
                return "its JSON text has a key twice; send each key once.".into();
            }
            Problem::Text(Unfit::TooLarge) => {
                return format!(
                    "more than {MOST_VALUES} values came as JSON text; send them without the quotes."
                );
            }
            Problem::Breaks(rule) => {
                return match rule.source["not"]
                    .as_object()
                    .filter(|not| not.len() == 1)
                    .and_then(|not| not.get("const"))
                {
                    Some(value) => format!("must not be {}.", json::excerpt(value, 64)),
                    None => format!("must satisfy {}.", json::excerpt(&rule.source, 400)),
                };
            }
            Problem::Shadowed(variant) => {
                let form = describe::expected(self.definitions, variant, None);
                return format!(
                    "the tool would take this for part of {form}, and drop it; send a value that \
                     cannot be mistaken for that."
                );
            }
            Problem::Mixed => {
                return "belongs to another variant than the rest; send the names of one variant only.".into();
            }
            Problem::Unknown(record) => return self.unknown(record),
            Problem::Tag(union) => {
                let values = union.tag.as_ref().map_or(&[][..], |(_, values)| values);
                (
                    describe::tags(values),
                    values.iter().map(String::as_str).collect(),
                )
            }
            Problem::Expected(shape) => (
                describe::expected(self.definitions, shape, got),
                shape
                    .allowed
                    .iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .collect(),
            ),
        };
        let Some(got) = got else {
            return format!("missing; expected {expected}.");
        };
        let shown = json::excerpt(got, 60);
        let (size, hint) = match got {
            Value::String(text) if shown.ends_with('…') => (
                format!(" ({} characters)", text.chars().count()),
                String::new(),
            ),
            Value::String(text) => (String::new(), text::did_you_mean(text, choices)),
            Value::Array(items) if shown.ends_with('…') => {
                (format!(" ({} items)", items.len()), String::new())
            }
            _ => Default::default(),
        };
        format!("expected {expected}, got {shown}{size}.{hint}")
    }

    fn unknown(&mut self, record: &Record) -> String {
        let mut text = String::from("unknown name.");
        if let Some(Step::Key(key)) = self.steps.last() {
            text += &text::did_you_mean(key, record.fields.iter().map(|field| &*field.name));
        }
        if !self.explained.contains(&std::ptr::from_ref(record)) {
            self.explained.push(record);
            match describe::names(record) {
                names if names.is_empty() => text += " No names are accepted here.",
                names => text += &format!(" Accepted here: {names}."),
            }
        }
        text
    }
}

fn path(steps: &[&Step]) -> String {
    let mut path = String::new();
    for step in steps {
        match step {
            Step::Here => {}
            Step::Index(index) => path += &format!("[{index}]"),
            Step::Key(key) => {
                path += if path.is_empty() { "" } else { "." };
                path += text::quote(key).trim_matches('`');
            }
        }
    }
    // The end of a long path says more than its start.
    match path.char_indices().nth_back(200) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path,
    }
}
