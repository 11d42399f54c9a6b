//! The rules on the text that is served: its length, markers, history and repeats.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use serde_json::Value;
use toolguide_rules::{HEAD_CAP, Mistake, PARAM_CAP, chars, check_param, check_unsplit};

use super::Rule;
use super::finding::Findings;
use crate::escape::shorten;
use crate::params::join;
use crate::render::{counted, number};
use crate::subschemas::{Role, each_schema};
use crate::{Manifest, Tool, sentences, tokens};

const CLAUDE_CODE_CHARS: usize = 2_048;

/// A shorter sentence costs less than pointing at a topic would. Parameters rightly share short
/// docs, so theirs must be longer still.
const SHORTEST_REPEAT: usize = 30;
const SHORTEST_PARAM_REPEAT: usize = 100;

/// Six digits or a leading zero would be a colour; `#1` is usually a rank.
static ISSUE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|[\s(\[,;]|[\w.-]+/[\w.-]+)#[1-9]\d{1,4}\b|\b(?:issues?|pr|bug|ticket|fixes) ?#\d+",
        r"|\b(?:see|fixes|fixed in|per) (?:issue|pr|bug|ticket) \d+|\bgh-\d+|/(?:issues|pull)/\d+",
    ))
});

static CHANGE_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:(?:new|added|changed|removed|fixed|renamed|introduced|updated) in|since|as of)",
        r" (?:v\d+(?:\.\d+)*|(?:version|release) \d+(?:\.\d+)*|\d+\.\d+(?:\.\d+)*|this (?:version|release))",
        r"|\b(?:now|no longer) (?:also )?(?:returns|supports|accepts|includes|requires|takes|reports|lists|defaults)\b",
        r"|\b(?:previously|formerly)(?:,| (?:named|called|known as|this|it)\b)|\bused to (?:be|return)\b",
        r"|\brenamed from\b|\bbreaking change:|(?:^|[.\n] ?)(?:changed|changelog|new):",
    ))
});

/// What follows these words in a sentence shows a value, and says nothing of the tool's history.
static EXAMPLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:e\.g\.|examples?\b|such as\b|like\b)"));

fn pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("the pattern is valid")
}

pub(super) fn check(manifest: &Manifest, findings: &mut Findings) {
    let mut repeats = Repeats::default();
    for tool in &manifest.tools {
        for (key, value) in tool.definition() {
            markers(value, &|| join("", key), Some(tool), findings);
        }
        description(tool, findings);
        repeats.add(
            tool,
            "description",
            tool.head().unwrap_or_default(),
            SHORTEST_REPEAT,
        );
        let Some(root) = tool.input_schema() else {
            continue;
        };
        each_schema(
            root,
            "inputSchema",
            Role::Root,
            &mut |schema, place, role| {
                let Some(text) = schema["description"]
                    .as_str()
                    .filter(|_| role != Role::Root)
                else {
                    return;
                };
                if let Err(Mistake::LongParam(length)) = check_param(text) {
                    findings.add(Rule::LongParam, Some(tool), place, over(length, PARAM_CAP));
                }
                repeats.add(tool, place, text, SHORTEST_PARAM_REPEAT);
            },
        );
    }
    markers(
        &manifest.instructions.clone().into(),
        &|| "instructions".into(),
        None,
        findings,
    );
    repeats.report(findings);
}

fn markers(
    value: &Value,
    place: &dyn Fn() -> String,
    tool: Option<&Tool>,
    findings: &mut Findings,
) {
    match value {
        Value::String(text) => {
            if let Err(Mistake::NeverSplit(found)) = check_unsplit(text) {
                findings.add(
                    Rule::Marker,
                    tool,
                    &place(),
                    format!("it holds `{}`", shorten(found, 40)),
                );
            }
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            markers(item, &|| format!("{}[{index}]", place()), tool, findings);
        }),
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            markers(member, &|| join(&place(), key), tool, findings);
        }),
        _ => {}
    }
}

fn description(tool: &Tool, findings: &mut Findings) {
    let text = tool.description().unwrap_or_default();
    let mut add = |rule, message| {
        findings.add(rule, Some(tool), "description", message);
    };
    for (rule, cap) in [
        (Rule::LongHead, HEAD_CAP),
        (Rule::DescriptionCut, CLAUDE_CODE_CHARS),
    ] {
        if chars(text) > cap {
            add(rule, over(chars(text), cap));
        }
    }
    for (rule, pattern) in [
        (Rule::IssueNumber, &ISSUE_NUMBER),
        (Rule::ChangeNotice, &CHANGE_NOTICE),
    ] {
        let in_example = |at: usize| {
            let near = &text.as_bytes()[at.saturating_sub(60)..at];
            let sentence = near
                .windows(3)
                .rposition(|w| w[..2] == *b". " && w[2].is_ascii_uppercase());
            EXAMPLE.is_match(&near[sentence.unwrap_or(0)..])
        };
        if let Some(found) = pattern
            .find_iter(text)
            .find(|found| !in_example(found.start()))
        {
            let words =
                text[found.range()].trim_start_matches(|c: char| !c.is_alphanumeric() && c != '#');
            add(rule, format!("it says \"{}\"", shorten(words, 80)));
        }
    }
}

fn over(length: usize, cap: usize) -> String {
    format!(
        "{} characters, over the cap of {}",
        number(length),
        number(cap)
    )
}

/// Each sentence of each server, and who says it.
#[derive(Default)]
struct Repeats<'a>(HashMap<(&'a Option<String>, String), Repeat<'a>>);

struct Repeat<'a> {
    order: usize,
    field: String,
    tools: Vec<&'a Tool>,
}

impl<'a> Repeats<'a> {
    fn add(&mut self, tool: &'a Tool, field: &str, text: &str, shortest: usize) {
        if text.len() < shortest {
            return;
        }
        for sentence in sentences::split(text)
            .into_iter()
            .filter(|s| s.len() >= shortest)
        {
            let order = self.0.len();
            let first = || Repeat {
                order,
                field: field.to_owned(),
                tools: Vec::new(),
            };
            let tools = &mut self
                .0
                .entry((&tool.server, sentence))
                .or_insert_with(first)
                .tools;
            if tools.last().is_none_or(|&last| !std::ptr::eq(last, tool)) {
                tools.push(tool);
            }
        }
    }

    fn report(self, findings: &mut Findings) {
        let mut repeated: Vec<_> = (self.0.into_iter())
            .filter(|(_, repeat)| repeat.tools.len() > 1)
            .map(|((_, sentence), repeat)| {
                (
                    tokens::count(&sentence) * (repeat.tools.len() - 1),
                    sentence,
                    repeat,
                )
            })
            .collect();
        repeated.sort_by_key(|(saved, _, repeat)| (Reverse(*saved), repeat.order));
        for (saved, sentence, Repeat { field, tools, .. }) in repeated {
            let message = format!(
                "{} say \"{}\"; saying it once saves {}",
                counted(tools.len(), "tool"),
                shorten(&sentence, 160),
                counted(saved, "token"),
            );
            findings
                .add(Rule::RepeatedSentence, Some(tools[0]), &field, message)
                .tokens_saved = Some(saved);
        }
    }
}
