//! Names that `serde` knows and the schema does not: `#[serde(alias)]` on fields and variants.
//!
//! A value must not pass its bounds, or a hook, under such a name.

use std::collections::{HashMap, HashSet};
use std::{mem, ptr};

use serde_json::Value;

use super::Refusal;
use super::complaint::Trace;
use super::nulls::remove_members;
use super::probe::{Probe, Prober, Read};
use crate::check::{self, Address, Fit, Problems, Survey};
use crate::schema::{Definitions, Kind, Record, Rest, Shape};

/// Each round resolves one more level, and a message nests no deeper than this.
const MOST_ROUNDS: usize = 128;

/// A member whose key is no field's.
struct Unnamed<'s, 'v> {
    record: &'s Record,
    object: &'v Value,
    key: &'v str,
    member: Address,
}

impl<'s, 'v> Unnamed<'s, 'v> {
    fn all(record: &'s Record, object: &'v Value) -> impl Iterator<Item = Self> {
        let members = object.as_object().into_iter().flatten();
        let others = members.filter(move |(key, _)| record.field(key).is_none());
        others.map(move |(key, member)| Self {
            record,
            object,
            key,
            member: Address::of(member),
        })
    }
}

/// The field that reads each unnamed key of each struct, if one does.
#[derive(Default)]
pub struct Aliases(HashMap<*const Record, HashMap<String, Option<&'static str>>>);

/// Refuses an alias, or a field that the schema skips, that passed as the key of a flattened map.
pub fn refuse_aliases(
    (definitions, shape): (&Definitions, &Shape),
    arguments: &Value,
    (read, trace): (Read, &Trace),
    problems: &mut Problems,
) {
    let mut unnamed = Vec::new();
    Survey::new(definitions).each(shape, arguments, |part| {
        if let Kind::Object(record) = &part.shape.kind
            && record.is_open()
        {
            unnamed.extend(Unnamed::all(record, part.value));
        }
    });
    let (mut aliases, mut prober) = (Aliases::default(), Prober::new(arguments, read));
    aliases.learn(&unnamed, &mut prober);
    let mut probed = HashSet::new();
    for it in &unnamed {
        match aliases.taker(it) {
            Some(name) if it.record.field(name).is_some() => {
                let text = format_args!("another name for `{name}`; send it as `{name}`.");
                problems.add_at(arguments, it.member, None, text);
            }
            // The field may be that of an untagged variant which fails anyway.
            Some(_) if problems.is_empty() && probed.insert((ptr::from_ref(it.record), it.key)) => {
                let outcome = prober.run(&Probe::Repeat(&[it.member].into()));
                if outcome.is_some_and(|it| it.refusal.is_some() || it.trace.total > trace.total) {
                    let text = "this name is reserved; leave it out.";
                    problems.add_at(arguments, it.member, None, text);
                }
            }
            _ => {}
        }
    }
    prober.finish(problems);
}

/// For a `lenient` tool: gives every alias its advertised name, and drops unknown keys.
///
/// `serde` then reads what is left, so a name that is missed here cannot reach the tool.
pub fn resolve_names(
    (definitions, shape): (&Definitions, &Shape),
    arguments: &mut Value,
    read: Read,
    problems: &mut Problems,
) {
    let mut aliases = Aliases::default();
    let mut variants = HashMap::new();
    for _ in 0..MOST_ROUNDS {
        let (unnamed, unlisted) = unknown_names(definitions, shape, arguments);
        if unnamed.is_empty() && unlisted.is_empty() {
            return;
        }
        let mut prober = Prober::new(arguments, read);
        aliases.learn(&unnamed, &mut prober);
        let mut new_keys = HashMap::new();
        let mut taken = HashSet::new();
        for it in &unnamed {
            match aliases.field(it) {
                Some(name)
                    if it.object.get(name).is_none()
                        && taken.insert((Address::of(it.object), name)) =>
                {
                    new_keys.insert(it.member, name);
                }
                Some(name) => {
                    let text = format_args!("another name for `{name}`; send only one of them.");
                    return problems.add_at(arguments, it.member, None, text);
                }
                None => {}
            }
        }
        let mut replaced = HashMap::new();
        for (listed, value) in unlisted {
            let known = variants.entry((listed.as_ptr(), value.to_string()));
            let name = known.or_insert_with(|| variant_meant(listed, value, &mut prober));
            replaced.extend(name.map(|name| (Address::of(value), name)));
        }

        if new_keys.is_empty() && replaced.is_empty() {
            let advertised = of_any_variant(definitions, shape, arguments);
            let unknown = unnamed
                .iter()
                .filter(|it| is_dropped(it) && !advertised.contains(&it.member))
                .map(|it| it.member)
                .collect();
            let refusal = misread(&unknown, &mut prober);
            prober.finish(problems);
            if let Some(refusal) = refusal {
                refusal.report(arguments, problems);
            }
            return remove_members(arguments, &unknown);
        }
        rename(arguments, &new_keys, &replaced);
    }
}

type Unlisted<'s, 'v> = (&'s [Value], &'v Value);

/// The keys that structs do not name, and the strings that enums do not list.
fn unknown_names<'s, 'v>(
    definitions: &'s Definitions,
    shape: &'s Shape,
    arguments: &'v Value,
) -> (Vec<Unnamed<'s, 'v>>, Vec<Unlisted<'s, 'v>>) {
    let (mut unnamed, mut unlisted) = (Vec::new(), Vec::new());
    Survey::new(definitions).each(shape, arguments, |part| {
        match (&part.shape.kind, part.shape.allowed.as_deref(), part.value) {
            (Kind::Object(record), _, Value::Object(_))
                if !record.fields.is_empty() || !record.is_open() =>
            {
                unnamed.extend(Unnamed::all(record, part.value));
            }
            (_, Some(listed), Value::String(_)) if !listed.contains(part.value) => {
                unlisted.push((listed, part.value));
            }
            _ => {}
        }
    });
    (unnamed, unlisted)
}

/// The members whose key some variant of their enum names. They are not unknown.
fn of_any_variant(definitions: &Definitions, shape: &Shape, arguments: &Value) -> HashSet<Address> {
    let mut named = HashSet::new();
    Survey::new(definitions).each(shape, arguments, |part| {
        if let (Kind::Union(_), Value::Object(members)) = (&part.shape.kind, part.value) {
            let known = members.iter().filter(|(key, _)| part.shape.names(key));
            named.extend(known.map(|(_, member)| Address::of(member)));
        }
    });
    named
}

fn is_dropped(it: &Unnamed) -> bool {
    it.record.rest == Rest::Dropped && it.record.unnamed(it.key).is_none()
}

/// An alias with a wrong value fails before it is known for one. It must not be dropped as unknown.
fn misread(unknown: &HashSet<Address>, prober: &mut Prober) -> Option<Refusal> {
    if unknown.is_empty() {
        return None;
    }
    let with = prober.run(&Probe::Hide(&HashSet::new()))?;
    if with.trace.total == 0 || with.trace.total <= prober.run(&Probe::Hide(unknown))?.trace.total {
        return None;
    }
    with.refusal
}

/// The listed name that `serde` reads as the same variant as `value`.
fn variant_meant<'s>(listed: &'s [Value], value: &Value, prober: &mut Prober) -> Option<&'s Value> {
    let mut read_as = |name: &Value| prober.run(&Probe::Replace(Address::of(value), name));
    let sent = read_as(value)?;
    if let Some(variant) = sent.trace.variant {
        let is_same = |name: &&Value| {
            read_as(name).is_some_and(|it| it.trace.variant.as_ref() == Some(&variant))
        };
        return listed.iter().find(is_same);
    }
    // The variant cannot be seen in a buffer, or behind a `Deserialize` of the author's.
    let text = value.as_str().filter(|_| sent.refusal.is_none())?;
    let mut alike = listed.iter().filter(|name| {
        name.as_str()
            .is_some_and(|it| it.eq_ignore_ascii_case(text))
    });
    alike.next().filter(|_| alike.next().is_none())
}

fn rename(arguments: &mut Value, keys: &HashMap<Address, &str>, values: &HashMap<Address, &Value>) {
    check::edit(arguments, &mut |part| {
        if let Some(&value) = values.get(&Address::of(part)) {
            *part = value.clone();
        } else if let Value::Object(members) = part {
            let names: Vec<_> = members
                .values()
                .map(|it| keys.get(&Address::of(it)))
                .collect();
            if names.iter().any(Option::is_some) {
                let renamed = mem::take(members).into_iter().zip(names);
                members.extend(
                    renamed.map(|((key, it), name)| (name.map_or(key, ToString::to_string), it)),
                );
            }
        }
    });
}

/// A copy of `value` in which the members at `keys` have those names.
fn renamed(value: &Value, keys: &HashMap<Address, &str>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| renamed(item, keys)).collect(),
        Value::Object(members) => {
            let name = |key, member| keys.get(&Address::of(member)).copied().unwrap_or(key);
            let members = members.iter();
            members
                .map(|(key, it)| (name(key, it), renamed(it, keys)))
                .collect()
        }
        _ => value.clone(),
    }
}

impl Aliases {
    /// Whether `serde` can read `value` as `variant` thanks to an alias.
    pub fn make_readable(
        &mut self,
        (definitions, variant): (&Definitions, &Shape),
        value: &Value,
        prober: &mut Prober,
    ) -> bool {
        let (unnamed, _) = unknown_names(definitions, variant, value);
        self.learn(&unnamed, prober);
        let keys = unnamed
            .iter()
            .filter_map(|it| Some((it.member, self.field(it)?)));
        let keys: HashMap<_, _> = keys.collect();
        !keys.is_empty()
            && Survey::new(definitions).fit(variant, &renamed(value, &keys)) != Fit::Unreadable
    }

    /// The field that the key is another name for.
    fn field(&self, it: &Unnamed) -> Option<&'static str> {
        self.taker(it).filter(|name| *name != it.key)
    }

    fn taker(&self, it: &Unnamed) -> Option<&'static str> {
        *self.0.get(&(it.record as *const _))?.get(it.key)?
    }

    fn learn(&mut self, unnamed: &[Unnamed], prober: &mut Prober) {
        let mut new = Vec::new();
        for it in unnamed {
            let known = self.0.entry(it.record).or_default();
            if !known.contains_key(it.key) {
                known.insert(it.key.to_owned(), None);
                new.push(it);
            }
        }
        self.bisect(&new, prober);
    }

    /// A struct that gets a key twice names its field. Most keys are no alias, so all go at once.
    fn bisect(&mut self, unnamed: &[&Unnamed], prober: &mut Prober) {
        if unnamed.is_empty() {
            return;
        }
        let members = unnamed.iter().map(|it| it.member).collect();
        let outcome = prober.run(&Probe::Repeat(&members));
        let duplicates = outcome.map(|it| it.trace.duplicates).unwrap_or_default();
        match unnamed {
            _ if duplicates.is_empty() => {}
            [it] => {
                let mut others = duplicates.iter().copied().filter(|name| *name != it.key);
                let own = others.clone().find(|name| it.record.field(name).is_some());
                let known = self.0.entry(it.record).or_default();
                known.insert(
                    it.key.to_owned(),
                    own.or(others.next()).or(duplicates.first().copied()),
                );
            }
            _ => {
                let (front, back) = unnamed.split_at(unnamed.len() / 2);
                self.bisect(front, prober);
                self.bisect(back, prober);
            }
        }
    }
}
