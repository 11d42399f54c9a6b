//! A Markdown reference of a server's tools, and where it goes in a file that has other text.

mod fields;

use std::ops::Range;

use serde_json::Value;

use crate::escape::{markdown, markdown_code, markdown_prose};
use crate::manifest::NotOneServer;
use crate::render::Column::Left;
use crate::render::{counted, markdown_table};
use crate::{Manifest, Tool, sentences};

/// The line that opens the reference inside a longer file.
pub const START: &str = "<!-- toolguide:start -->";
/// The line that closes it.
pub const END: &str = "<!-- toolguide:end -->";
/// The heading that a full reference has, and a summary lacks.
pub const TITLE: &str = "## Tools";

const NOTICE: &str = "<!-- Written by `toolguide docs`. Edit the tools, not this text. -->";

/// How much a reference says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The count, and a table of names and first sentences.
    Summary,
    /// The summary, then each tool's description, parameters, result and guide, and the topics.
    Full,
}

/// The reference of `manifest`, with its tools sorted by name.
pub fn reference(manifest: &Manifest, detail: Detail) -> Result<String, NotOneServer> {
    manifest.require_every_page()?;
    // Tools are written before they are sorted, since that is how they lie in memory.
    let mut tools = Vec::from_iter(manifest.tools.iter().map(|tool| Entry::new(tool, detail)));
    tools.sort_by_key(|entry| entry.order);
    let mut blocks = vec![NOTICE.to_owned()];
    if detail == Detail::Full {
        blocks.push(TITLE.into());
    }
    blocks.push(format!("{}.", counted(tools.len(), "tool")));
    if !tools.is_empty() {
        blocks.push(markdown_table(
            [Left("Tool"), Left("Does")],
            tools.iter_mut().map(|entry| std::mem::take(&mut entry.row)),
        ));
    }
    if detail == Detail::Full {
        blocks.extend(tools.into_iter().map(|entry| entry.section));
        if !manifest.topics.is_empty() {
            blocks.push("## Topics".into());
        }
        for topic in &manifest.topics {
            blocks.push(format!("### {}", markdown_code(&topic.name)));
            blocks.extend(
                topic
                    .summary
                    .iter()
                    .chain([&topic.guide])
                    .map(|text| prose(text)),
            );
        }
        if let Some(instructions) = &manifest.instructions {
            blocks.extend(["## Instructions".into(), prose(instructions)]);
        }
    }
    Ok(paragraphs(&blocks) + "\n")
}

/// What the reference says of one tool.
struct Entry<'a> {
    order: (Option<&'a str>, &'a str),
    row: [String; 2],
    section: String,
}

impl<'a> Entry<'a> {
    fn new(tool: &'a Tool, detail: Detail) -> Self {
        let sentences = sentences::split(tool.head().unwrap_or_default());
        Self {
            order: (tool.server.as_deref(), tool.name()),
            row: [
                markdown_code(&tool.label()),
                markdown(sentences.first().map_or("", |first| first)),
            ],
            section: match detail {
                Detail::Summary => String::new(),
                Detail::Full => paragraphs(&tool_blocks(tool)),
            },
        }
    }
}

fn paragraphs(blocks: &[String]) -> String {
    let blocks = blocks.iter().map(|block| block.trim_end());
    Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n")
}

/// The part of `file` that holds the reference: the lines between [`START`] and [`END`], or all of
/// a file that is empty or opens with a reference. `None` if it has no place for one.
pub fn place(file: &str) -> Option<Range<usize>> {
    let mut offset = 0;
    let mut start = None;
    let mut fence: Option<&str> = None;
    for line in file.split_inclusive('\n') {
        match (line.trim(), start) {
            (text, None) if fence.is_some() => {
                fence =
                    fence.filter(|open| fence_of(text) != Some(text) || !text.starts_with(open));
            }
            (text, None) if fence_of(text).is_some() => fence = fence_of(text),
            (START, None) => start = Some(offset + line.len()),
            (END, Some(start)) => return Some(start..offset),
            _ => {}
        }
        offset += line.len();
    }
    let is_all_ours = file.trim().is_empty() || file.trim_start().starts_with(NOTICE);
    (start.is_none() && is_all_ours).then_some(0..file.len())
}

/// The run of marks with which `line` opens or closes a block of code. Markers in one are examples.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|it| matches!(it, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let run = &line[..line.len() - rest.len()];
    (run.len() >= 3 && !(mark == '`' && rest.contains('`'))).then_some(run)
}

fn tool_blocks(tool: &Tool) -> Vec<String> {
    let mut blocks = vec![
        format!("### {}", markdown_code(&tool.label())),
        traits(tool),
    ];
    blocks.extend(tool.head().map(prose));
    if let Some(root) = tool.input_schema() {
        blocks.extend(fields::table(root, "Parameter", "Required"));
    } else if let Some(key) = tool.unread_schema_key() {
        blocks.push(format!(
            "Its parameters are under {}, and were not read.",
            markdown_code(key)
        ));
    }
    if let Some(root) = tool.output_schema() {
        blocks.extend(fields::table(root, "Result field", "Always there"));
    }
    if let Some(guide) = tool.guide.as_ref().filter(|guide| !guide.trim().is_empty()) {
        blocks.extend(["**Guide**".into(), prose(guide)]);
    }
    if !tool.topics.is_empty() {
        let topics: Vec<_> = tool
            .topics
            .iter()
            .map(|topic| markdown_code(topic))
            .collect();
        blocks.push(format!("Topics: {}.", topics.join(", ")));
    }
    blocks
}

/// The tool's title, and the annotations that it claims.
fn traits(tool: &Tool) -> String {
    let member = |key| tool.definition().get(key).unwrap_or(&Value::Null);
    let annotations = member("annotations");
    let hints = [
        ("readOnlyHint", "read-only"),
        ("destructiveHint", "destructive"),
        ("idempotentHint", "idempotent"),
        ("openWorldHint", "open world"),
    ];
    let claimed = hints
        .iter()
        .filter(|(key, _)| annotations[key] == true)
        .map(|(_, word)| format!("*{word}*"));
    let title = member("title")
        .as_str()
        .or(annotations["title"].as_str())
        .map(markdown);
    title
        .into_iter()
        .chain(claimed)
        .collect::<Vec<_>>()
        .join(" · ")
}

/// `text` with its paragraphs and bullets. Apart from code spans, no other markup takes effect.
fn prose(text: &str) -> String {
    let mut out = String::new();
    for line in text.trim().lines().map(str::trim) {
        match line.strip_prefix("- ").or(line.strip_prefix("* ")) {
            Some(item) => out += &format!("- {}\n", one_line(item)),
            None if line.is_empty() && out.ends_with("\n\n") => {}
            None => out += &format!("{}\n", one_line(line)),
        }
    }
    out
}

fn one_line(text: &str) -> String {
    markdown_prose(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}
