//! Follows text into guides and topics, so that a description which only moved is no warning.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::json;
use toolguide_rules::POINTER;

use super::change::{Change, Class, Kind, show, was_now};
use super::sentences::{self, Ledger, Pool};
use crate::{Manifest, Tool};

/// What one version carries beside its definitions.
pub struct Guides<'a> {
    /// Whether it has any guide or topic.
    pub are_carried: bool,
    /// Whether its tools point to guides, and it has none.
    pub are_missing: bool,
    topics: HashMap<&'a str, Vec<&'a str>>,
    /// The sentences of the topics that come with no tool, which count for every tool.
    common: Pool,
}

impl<'a> Guides<'a> {
    pub fn of(manifest: &'a Manifest) -> Self {
        let are_carried = manifest.has_guides();
        let claimed: HashSet<_> = manifest.tools.iter().flat_map(|t| &t.topics).collect();
        let (mut topics, mut common) = (HashMap::<_, Vec<_>>::new(), Pool::default());
        for topic in &manifest.topics {
            match claimed.contains(&topic.name) {
                true => topics.entry(&*topic.name).or_default().push(&*topic.guide),
                false => common.add(&topic.guide),
            }
        }
        Self {
            are_carried,
            are_missing: !are_carried && manifest.tools.iter().any(points_to_a_guide),
            topics,
            common,
        }
    }

    fn lack_that_of(&self, tool: &Tool) -> bool {
        !self.are_carried && points_to_a_guide(tool)
    }

    /// The sentences of the topics that count for `tool`.
    fn topics_of(&self, tool: &Tool) -> Pool {
        let mut pool = self.common.clone();
        let texts = tool
            .topics
            .iter()
            .filter_map(|name| self.topics.get(&**name));
        texts.flatten().for_each(|text| pool.add(text));
        pool
    }
}

fn points_to_a_guide(tool: &Tool) -> bool {
    tool.description()
        .is_some_and(|text| text.ends_with(POINTER))
}

/// Replaces each changed description with what became of its sentences, and compares the guides.
pub fn follow(
    (old_guides, old): (&Guides, &Tool),
    (new_guides, new): (&Guides, &Tool),
    mut changes: Vec<Change>,
) -> Vec<Change> {
    let [was, now] = [old, new].map(|tool| tool.guide.as_deref().unwrap_or_default());
    let guide_changed =
        was != now && !old_guides.lack_that_of(old) && !new_guides.lack_that_of(new);
    let reworded_guide = || Change::reworded(Kind::GuideChanged, "guide", "guide", was, now);
    if !new_guides.are_carried {
        changes.extend(guide_changed.then(reworded_guide));
        return changes;
    }
    let ledger = LazyCell::new(|| {
        Ledger::new(
            (old_guides.topics_of(old), old),
            (new_guides.topics_of(new), new),
        )
    });
    let in_guide = match guide_changed {
        true => ledger.guide(was, now),
        false => Vec::new(),
    };
    let guide_gained = in_guide.iter().any(|c| c.kind == Kind::SentenceAdded);
    let is_guided = new.guide.is_some() || !new.topics.is_empty();
    let has_text = changes.iter().any(|change| change.text.is_some());
    let mut out = Vec::new();
    for change in changes {
        let Some(text) = (change.text.as_ref()).filter(|_| change.class == Class::Warning) else {
            out.push(change);
            continue;
        };
        let quoted = ledger.description(&change.field, &text.old, &text.new);
        let is_own = matches!(
            change.kind,
            Kind::SilentRedefinition | Kind::DescriptionChanged
        );
        let [before, after] = [&text.old, &text.new].map(|text| sentences::split(text));
        let only_reordered =
            before != after && BTreeSet::from_iter(&before) == after.iter().collect();
        let has_moved = !only_reordered && (is_guided || before != after);
        match quoted.is_empty() {
            true if is_own && guide_gained => {}
            true if has_moved => {
                let message = "Every sentence survives in the head, the guide or a topic.";
                out.push(Change::new(Kind::MovedToGuide, change.field, message));
            }
            false if is_guided => out.extend(quoted),
            // Nothing was moved, so this is a rewording like any other.
            _ => {
                out.push(change);
                out.extend(quoted.into_iter().filter(|_| is_own));
            }
        }
    }
    if guide_changed && in_guide.is_empty() && !has_text {
        out.push(reworded_guide());
    }
    out.extend(in_guide);
    let topics = [old, new].map(|tool| BTreeSet::from_iter(&tool.topics));
    if topics[0] != topics[1] && old_guides.are_carried {
        let [was, now] = topics.map(|names| (!names.is_empty()).then(|| show(&json!(names))));
        let message = was_now("topics", was, now);
        out.push(Change::new(Kind::GuideChanged, "topics", message));
    }
    out
}

/// A topic's sentences may have come from any tool, or gone to any.
pub fn topics(old: &Manifest, new: &Manifest) -> Vec<Change> {
    if old.topics == new.topics {
        return Vec::new();
    }
    let [said, says] = [old, new].map(|side| {
        let mut pool = Pool::default();
        side.tools.iter().for_each(|tool| pool.add_tool(tool));
        side.topics.iter().for_each(|topic| pool.add(&topic.guide));
        pool
    });
    let [was, now] = [old, new]
        .map(|side| HashMap::<_, _>::from_iter(side.topics.iter().map(|t| (&*t.name, t))));
    let mut changes = Vec::new();
    for name in BTreeSet::from_iter(was.keys().chain(now.keys())) {
        let field = format!("topics.{name}");
        let [was, now] = [&was, &now].map(|topics| topics.get(name));
        let [before, after] = [was, now].map(|topic| topic.map_or("", |topic| &topic.guide));
        let mut found = says.lacking(before, Kind::SentenceDropped, &field);
        found.extend(said.lacking(after, Kind::SentenceAdded, &field));
        if found.is_empty() && was.is_some() && before != after {
            found.push(Change::reworded(
                Kind::GuideChanged,
                &field,
                "topic",
                before,
                after,
            ));
        }
        if let Some((was, now)) = was.zip(now).filter(|(was, now)| was.summary != now.summary) {
            let [was, now] = [was, now].map(|topic| topic.summary.as_deref().unwrap_or_default());
            found.push(Change::reworded(
                Kind::GuideChanged,
                &field,
                "summary",
                was,
                now,
            ));
        }
        if found.is_empty() && was.is_none() {
            let message = "A new topic, made of sentences that were there before.";
            found.push(Change::new(Kind::MovedToGuide, &field, message));
        }
        changes.extend(found);
    }
    changes
}
