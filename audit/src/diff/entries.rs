//! Sorts changes into the sections of a report, and makes one entry of each that is repeated.
//!
//! An entry names only a few of its places. So changes share one only when they are the same
//! change: a break of another parameter always has an entry of its own.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::Serialize;

use super::Diff;
use super::change::{Change, Class, Kind, Rewording, join};

/// The changes of one class, or those that are listed apart.
#[derive(Serialize)]
pub(crate) struct Section<'a> {
    pub heading: Heading,
    /// How many changes its entries stand for.
    pub count: usize,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Heading {
    Breaking,
    Withdrawn,
    Warnings,
    Compatible,
    Allowed,
}

impl Heading {
    fn of(change: &Change) -> Self {
        match change.class {
            _ if change.allowed => Self::Allowed,
            _ if change.kind == Kind::OutputGuaranteeWithdrawn => Self::Withdrawn,
            Class::Breaking => Self::Breaking,
            Class::Warning => Self::Warnings,
            Class::Compatible => Self::Compatible,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Breaking => "Breaking",
            Self::Withdrawn => "Withdrawn output guarantees",
            Self::Warnings => "Warnings",
            Self::Compatible => "Compatible",
            Self::Allowed => "Allowed",
        }
    }
}

/// One change, and everywhere that it was made.
#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    pub class: Class,
    pub kind: Kind,
    pub message: &'a str,
    #[serde(flatten)]
    pub text: Option<&'a Rewording>,
    /// How many changes it stands for.
    pub count: usize,
    /// How many tools have them.
    pub tools: usize,
    /// Where they are. With `members`, these are the objects that hold them.
    pub places: Vec<String>,
    /// The members of a result's object, when the change was made to several.
    pub members: Vec<&'a str>,
    pub example: Option<Example<'a>>,
    /// What to do about it, where that is not plain.
    pub advice: Option<&'static str>,
}

/// Arguments that a tool no longer takes.
#[derive(Serialize)]
pub(crate) struct Example<'a> {
    pub tool: &'a str,
    /// As text, since a JavaScript number would round a large integer.
    pub json: String,
}

/// One change, or the same change to several members of one object in a result.
type Bundle<'a> = Vec<&'a Change>;

const NULL_ADVICE: &str = "If the server still takes null as \"not given\", as a toolguide server \
                           does, pass `--allow null_dropped`.";

impl Diff {
    /// The sections that have any change, breaks first.
    pub(crate) fn sections(&self) -> Vec<Section<'_>> {
        let mut sections = grouped(&self.changes, |change| Heading::of(change));
        sections.sort_by_key(|changes| Heading::of(changes[0]));
        let section = |changes: Vec<_>| Section {
            heading: Heading::of(changes[0]),
            count: changes.len(),
            entries: match self.groups_repeats {
                true => entries(changes),
                false => changes.iter().map(|&c| Entry::of(&[vec![c]])).collect(),
            },
        };
        sections.into_iter().map(section).collect()
    }
}

fn entries(changes: Vec<&Change>) -> Vec<Entry<'_>> {
    let bundles = grouped(changes, |&change| match change.member() {
        Some((object, _)) => Ok((&change.tool, object, change.kind, &change.message)),
        None => Err(std::ptr::from_ref(change)),
    });
    let repeats = grouped(bundles, |bundle| {
        let names: Vec<_> = bundle.iter().map(|&change| change.subject()).collect();
        (bundle[0].kind, bundle[0].wording(), names)
    });
    repeats.iter().map(|bundles| Entry::of(bundles)).collect()
}

/// The items that have each key, in the order in which the keys first occur.
fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut positions = HashMap::new();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

impl Change {
    /// What it says, as far as that tells one change from another.
    fn wording(&self) -> (&str, Option<&Rewording>) {
        match &self.gist {
            Some(gist) => (gist, None),
            None => (&self.message, self.text.as_ref()),
        }
    }

    /// Whether it is the same change whichever field it is made to.
    fn is_general(&self) -> bool {
        use Kind::*;
        let is_of_style = matches!(self.kind, NullDropped | SchemaRewritten | OutputNarrowed);
        let is_of_text = matches!(self.kind, MovedToGuide | SentenceAdded | SentenceDropped);
        is_of_style || is_of_text || self.text.is_some() || self.gist.is_some()
    }

    /// The object and the member, for a warning about a result. One type is often at many paths.
    fn member(&self) -> Option<(&str, &str)> {
        let is_of_a_result = matches!(
            self.kind,
            Kind::OutputGuaranteeWithdrawn | Kind::OutputSchemaChanged
        );
        (is_of_a_result && !self.is_general()).then(|| self.field.rsplit_once('.'))?
    }

    /// The name that another change must share to be the same.
    fn subject(&self) -> &str {
        match self.member() {
            Some((_, member)) => member,
            None if self.is_general() => "",
            None => &self.field,
        }
    }
}

impl<'a> Entry<'a> {
    fn of(bundles: &[Bundle<'a>]) -> Self {
        let changes = || bundles.iter().flatten().copied();
        let first = bundles[0][0];
        let is_uniform = changes().all(|c| c.message == first.message && c.text == first.text);
        let (message, text) = match is_uniform {
            true => (&*first.message, first.text.as_ref()),
            false => first.wording(),
        };
        let members: Vec<_> = match &bundles[0][..] {
            [_] => Vec::new(),
            several => several.iter().map(|change| change.subject()).collect(),
        };
        let place = |bundle: &Bundle| match bundle[0].member() {
            Some((object, _)) if !members.is_empty() => join(&bundle[0].tool, object),
            _ => bundle[0].place(),
        };
        let example = |change: &'a Change| {
            let (tool, json) = (&*change.tool, change.example.as_ref()?.to_string());
            Some(Example { tool, json })
        };
        let tools: HashSet<_> = changes().map(|change| &change.tool).collect();
        let is_open_habit = first.kind == Kind::NullDropped && !first.allowed && bundles.len() > 1;
        Self {
            class: first.class,
            kind: first.kind,
            message,
            text,
            count: changes().count(),
            tools: tools.iter().filter(|tool| !tool.is_empty()).count(),
            places: bundles.iter().map(place).collect(),
            members,
            example: changes().find_map(example),
            advice: is_open_habit.then_some(NULL_ADVICE),
        }
    }
}
