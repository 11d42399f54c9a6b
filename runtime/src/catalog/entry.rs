//! One served tool, and how its text is divided between the list and its guide.

use rmcp::model;
use toolguide_rules::{Description, Guide, POINTER, chars, check_head, check_unsplit};

use super::{Class, Kind, Signature, guide_key};
use crate::json;
use crate::schema::Shape;
use crate::search::Labels;
use crate::tool::descriptor::Tool;
use crate::tool::topic::{Topic, check_guide};

/// A served tool, as [`visible_if`](crate::Server::visible_if) and
/// [`around`](crate::Server::around) see it.
#[derive(Debug)]
pub struct ToolInfo {
    pub(crate) definition: model::Tool,
    pub(crate) tags: &'static [&'static str],
    pub(crate) kind: Kind,
}

impl ToolInfo {
    /// Whether it is a tool. `visible_if` is also asked about prompts and resources.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name that it is served under.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether its `tags` hold `tag`.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.contains(&tag)
    }

    /// Whether it is marked `read_only`.
    pub fn is_read_only(&self) -> bool {
        is_read_only(&self.definition)
    }

    /// What `tools/list` serves for it.
    pub fn definition(&self) -> &model::Tool {
        &self.definition
    }
}

pub fn is_read_only(tool: &model::Tool) -> bool {
    tool.annotations
        .as_ref()
        .and_then(|hints| hints.read_only_hint)
        == Some(true)
}

/// The member of a tool's `_meta` that keeps it in every list.
pub const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";

pub struct Entry {
    pub info: ToolInfo,
    pub guide: Option<ServedGuide>,
    /// What its guide says of each parameter, by path.
    pub notes: Vec<(String, String)>,
    /// What a call must bring, under `guide_first`.
    pub guide_key: Option<String>,
    pub runner: Runner,
}

pub struct ServedGuide {
    pub text: String,
    pub chars: usize,
    pub topics: &'static [Topic],
}

pub enum Runner {
    Declared {
        tool: &'static Tool,
        signature: Box<Signature>,
        output: Option<Box<Shape>>,
        /// What runs in place of the descriptor's body, for a tool of our own.
        builtin: Option<Builtin>,
    },
    Wrapped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Guide,
    ReadAnswer,
    Find,
    /// The runner of tools up to this class.
    Run(Class),
}

/// The settings that change how every tool is served.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub strip_defaults: bool,
    pub full_descriptions: bool,
    pub on_demand: bool,
    pub answer_limit: Option<usize>,
    pub without_output_schemas: bool,
}

impl Entry {
    /// A tool of the wrapped handler, exactly as that lists it.
    pub fn unsplit(definition: model::Tool) -> Self {
        Self {
            info: ToolInfo {
                definition,
                tags: &[],
                kind: Kind::Tool,
            },
            guide: None,
            notes: Vec::new(),
            guide_key: None,
            runner: Runner::Wrapped,
        }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        match self.runner {
            Runner::Declared { builtin, .. } => builtin,
            Runner::Wrapped => None,
        }
    }

    /// The class that it may run, if it is a runner.
    pub fn runs(&self) -> Option<Class> {
        match self.builtin()? {
            Builtin::Run(class) => Some(class),
            _ => None,
        }
    }

    pub fn class(&self) -> Class {
        Class::of(&self.info.definition)
    }

    pub fn is_always_loaded(&self) -> bool {
        let meta = self.info.definition.meta.as_ref();
        meta.and_then(|meta| meta.get(ALWAYS_LOAD)?.as_bool()) == Some(true)
    }

    pub fn labels(&self) -> Labels<'_> {
        Labels {
            name: self.info.name(),
            tags: self.info.tags,
            module: match self.runner {
                Runner::Declared { tool, .. } => {
                    tool.module.rsplit_once("::").map(|(_, last)| last)
                }
                Runner::Wrapped => None,
            },
        }
    }

    /// Whether it is a plain `fn`.
    pub fn blocks(&self) -> bool {
        matches!(self.runner, Runner::Declared { tool, builtin: None, .. } if tool.body.blocks())
    }

    pub fn scopes(&self) -> &'static [&'static str] {
        match self.runner {
            Runner::Declared { tool, .. } => tool.scopes,
            Runner::Wrapped => &[],
        }
    }

    /// The template of what the user must approve before it runs.
    pub fn question(&self) -> Option<&'static str> {
        match self.runner {
            Runner::Declared { tool, .. } => tool.confirm,
            Runner::Wrapped => None,
        }
    }

    /// Each topic of its guide, once.
    pub fn topics(&self) -> impl Iterator<Item = &'static Topic> + Clone + use<> {
        let topics: &[Topic] = self.guide.as_ref().map_or(&[], |guide| guide.topics);
        let numbered = topics.iter().enumerate();
        numbered.filter_map(|(at, topic)| (!topics[..at].contains(topic)).then_some(topic))
    }

    pub fn location(&self) -> String {
        match &self.runner {
            _ if self.builtin().is_some() => "built in".into(),
            Runner::Declared { tool, .. } => format!("{}:{}", tool.file, tool.line),
            Runner::Wrapped => "wrapped".into(),
        }
    }

    /// Serves the head of `description`, and keeps the rest with `guide`'s notes.
    pub fn split(
        &mut self,
        description: Description,
        mut guide: Guide,
        topics: &'static [Topic],
        style: Style,
        mistakes: &mut Vec<String>,
    ) {
        guide.text = description.guide().unwrap_or_default().to_owned();
        let (head, mut text) = (description.head(), guide.to_string());
        // The cap is on the author's text, so the key's line is not counted.
        let size = chars(&text);
        self.notes = guide.params;
        if matches!(self.runner, Runner::Declared { tool, .. } if tool.guide_first) {
            mistakes.extend(guide_key::add_to_schema(&mut self.info.definition).err());
            let key = guide_key::digest(self.info.name(), &text, topics);
            text += if text.is_empty() { "" } else { "\n\n" };
            text += &guide_key::statement(self.guide_key.insert(key));
        }
        let verdicts = [check_head(head), check_guide(size, topics)];
        mistakes.extend(
            verdicts
                .iter()
                .filter_map(|verdict| Some(verdict.err()?.to_string())),
        );

        let served = if style.full_descriptions {
            let mut parts = vec![head, &text];
            parts.extend(topics.iter().map(|topic| topic.guide));
            parts.retain(|part| !part.is_empty());
            parts.join("\n\n")
        } else {
            self.guide = Some(ServedGuide {
                text,
                chars: size,
                topics,
            });
            [head, POINTER].concat()
        };
        self.info.definition.description = Some(served.into());
    }

    /// The last guard: whatever way a marker came in, it does not reach the wire.
    pub fn check_no_marker(&self, mistakes: &mut Vec<String>) {
        let tool = &self.info.definition;
        let find = |text: &str| Some(check_unsplit(text).err()?.to_string());
        let objects = [
            Some(&*tool.input_schema),
            tool.output_schema.as_deref(),
            tool.meta.as_deref(),
        ];
        let titles = [
            tool.title.as_ref(),
            tool.annotations
                .as_ref()
                .and_then(|hints| hints.title.as_ref()),
        ];
        let icons = tool.icons.iter().flatten().map(|icon| &icon.src);
        let in_objects = objects
            .into_iter()
            .flatten()
            .filter_map(|object| json::find_in_text(object, &find));
        let in_text = titles
            .into_iter()
            .flatten()
            .chain(icons)
            .filter_map(|text| find(text));
        mistakes.extend(in_objects.chain(in_text));
    }
}
