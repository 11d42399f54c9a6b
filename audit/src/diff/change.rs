//! One line of a diff, and the kinds that it can be.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

/// What a change means for a caller written against the old version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// A call that worked may now fail.
    Breaking,
    /// Calls still go through, but may mean or return something else.
    Warning,
    /// Every call that worked still does.
    Compatible,
}

macro_rules! kinds {
    ($($class:ident { $($(#[$doc:meta])+ $kind:ident = $id:literal,)+ })+) => {
        /// What changed. The kind decides the [`Class`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($($(#[$doc])+ $kind,)+)+
        }

        impl Kind {
            /// Every kind, the breaking ones first.
            pub const ALL: &[Self] = &[$($(Self::$kind,)+)+];

            /// The class of every change of this kind.
            pub fn class(self) -> Class {
                match self {
                    $($(Self::$kind)|+ => Class::$class,)+
                }
            }

            /// The name that reports use, such as `tool_removed`.
            pub fn id(self) -> &'static str {
                match self {
                    $($(Self::$kind => $id,)+)+
                }
            }
        }
    };
}

kinds! {
    Breaking {
        /// A tool is gone.
        ToolRemoved = "tool_removed",
        /// A parameter is gone.
        ParameterRemoved = "parameter_removed",
        /// A parameter, new or not, must now be sent.
        NewlyRequired = "newly_required",
        /// A type is no longer accepted.
        TypeNarrowed = "type_narrowed",
        /// An optional parameter no longer takes `null`.
        NullDropped = "null_dropped",
        /// A listed value is gone, or a free value must now come from a list.
        EnumNarrowed = "enum_narrowed",
        /// A limit on a number, a length or a count is tighter.
        BoundNarrowed = "bound_narrowed",
        /// A pattern rejects strings that were accepted.
        PatternNarrowed = "pattern_narrowed",
        /// Undeclared members are now refused.
        AdditionalPropertiesClosed = "additional_properties_closed",
        /// A branch of a union is gone.
        AlternativeRemoved = "alternative_removed",
        /// Any other rule is new or tighter: a dependency, a condition, `uniqueItems`.
        ConstraintNarrowed = "constraint_narrowed",
    }
    Warning {
        /// A tool's description changed and its input schema did not.
        SilentRedefinition = "silent_redefinition",
        /// A tool's description changed, and so did its input schema.
        DescriptionChanged = "description_changed",
        /// A parameter's description changed.
        ParameterDescriptionChanged = "parameter_description_changed",
        /// A guide or a topic changed.
        GuideChanged = "guide_changed",
        /// The server's instructions changed.
        InstructionsChanged = "instructions_changed",
        /// A sentence is in neither head, guide nor topic any more.
        SentenceDropped = "sentence_dropped",
        /// A sentence is new.
        SentenceAdded = "sentence_added",
        /// A parameter's default changed.
        DefaultChanged = "default_changed",
        /// A `format` is new or different. Only some validators check formats.
        FormatChanged = "format_changed",
        /// A hint, a title or other metadata changed.
        AnnotationChanged = "annotation_changed",
        /// A result may lack a member that it used to promise.
        OutputGuaranteeWithdrawn = "output_guarantee_withdrawn",
        /// A result may hold what the old output schema ruled out, or may mean something else.
        OutputSchemaChanged = "output_schema_changed",
        /// A change that could not be ranked.
        Unclassified = "unclassified",
    }
    Compatible {
        /// A tool is new.
        ToolAdded = "tool_added",
        /// An optional parameter is new.
        ParameterAdded = "parameter_added",
        /// A parameter may now be left out.
        NoLongerRequired = "no_longer_required",
        /// Another type is accepted.
        TypeWidened = "type_widened",
        /// A list of values grew or is gone.
        EnumWidened = "enum_widened",
        /// A limit is looser or gone.
        BoundWidened = "bound_widened",
        /// A pattern is looser or gone.
        PatternWidened = "pattern_widened",
        /// Undeclared members are now accepted.
        AdditionalPropertiesOpened = "additional_properties_opened",
        /// A union has a new branch.
        AlternativeAdded = "alternative_added",
        /// Any other rule is looser or gone.
        ConstraintWidened = "constraint_widened",
        /// A schema is written differently and allows what it did.
        SchemaRewritten = "schema_rewritten",
        /// An output schema promises more, and every result still fits the old one.
        OutputNarrowed = "output_narrowed",
        /// Text moved between head, guide and topic, and no sentence was lost or added.
        MovedToGuide = "moved_to_guide",
    }
}

impl Kind {
    /// Whether it says that a tool came or went, which needs no further words.
    pub(super) fn is_of_a_whole_tool(self) -> bool {
        matches!(self, Self::ToolAdded | Self::ToolRemoved)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// One difference between two versions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means for a caller.
    pub class: Class,
    /// What changed.
    pub kind: Kind,
    /// Whether [`Diff::allow`](super::Diff::allow) has accepted it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allowed: bool,
    /// The tool's [label](crate::Tool::label). Empty for instructions and topics.
    pub tool: String,
    /// A parameter's path, such as `labels[].name`, or a key of the definition, such as
    /// `annotations.readOnlyHint`. Empty for the tool, or its arguments, as a whole.
    pub field: String,
    /// The change as a sentence.
    pub message: String,
    /// Whole arguments that a validator accepts under the old schema and rejects under the new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// Both versions of a text that changed.
    #[serde(flatten)]
    pub text: Option<Rewording>,
    /// The message without its particulars, where changes that differ only in those are one entry.
    #[serde(skip)]
    pub(super) gist: Option<String>,
}

/// A text before and after. A side that had none is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Rewording {
    /// The old text.
    pub old: String,
    /// The new text.
    pub new: String,
}

impl Change {
    pub(super) fn new(kind: Kind, field: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            class: kind.class(),
            kind,
            allowed: false,
            tool: String::new(),
            field: field.into(),
            message: message.into(),
            example: None,
            text: None,
            gist: None,
        }
    }

    /// A change to the text called `noun`.
    pub(super) fn reworded(kind: Kind, field: &str, noun: &str, old: &str, new: &str) -> Self {
        let verb = match (old, new) {
            ("", _) => "is new",
            (_, "") => "is gone",
            _ => "changed",
        };
        let message = format!("The {noun} {verb}.");
        Self {
            text: Some(Rewording {
                old: old.into(),
                new: new.into(),
            }),
            gist: new.is_empty().then(|| message.clone()),
            ..Self::new(kind, field, message)
        }
    }

    /// The tool and the field as one name, such as `create_issue.labels[].name`.
    pub fn place(&self) -> String {
        join(&self.tool, &self.field)
    }
}

/// `name` under `path`, with a dot between them if both are there.
pub(super) fn join(path: &str, name: &str) -> String {
    match (path, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{path}.{name}"),
    }
}

/// A value for a message: compact JSON, cut short.
pub(super) fn show(value: &Value) -> String {
    crate::escape::shorten(&value.to_string(), 120).into_owned()
}

/// The sentence for a value that was set, changed or removed.
pub(super) fn was_now(name: &str, old: Option<String>, new: Option<String>) -> String {
    match (old, new) {
        (Some(old), Some(new)) if old == new => format!("`{name}` changed."),
        (Some(old), Some(new)) => format!("`{name}` was {old} and is now {new}."),
        (Some(old), None) => format!("`{name}` was {old} and is no longer set."),
        (None, new) => format!("`{name}` is now set to {}.", new.unwrap_or_default()),
    }
}
