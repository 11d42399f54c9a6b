//! The steps from the arguments as sent to the values that the function takes.
//!
//! Names are resolved, the whole is held to its shape, `serde` reads it, and what `serde`
//! made of it is verified. Hooks are shown the very value that `serde` read.

use std::borrow::Cow;

use serde_json::Value;

use super::signature::{Plan, Signature};
use crate::check::{self, Address, Problems};
use crate::decode::{self, Node, Refusal};
use crate::json::Object;
use crate::schema::{Definitions, Record};
use crate::tool::descriptor::{Argument, Param};
use crate::tool::parameter::{Codec, Source};

/// What came of each parameter, in order. One that the server supplies has no value yet.
type Decoded = Vec<Result<Option<Argument>, Unread>>;

enum Unread {
    Missing(&'static str),
    Refused(Refusal),
}

impl Signature {
    /// A value for each parameter that the caller sends, or everything that is wrong.
    ///
    /// `seen`, if given, gets the arguments as the tool gets them.
    pub fn check(
        &self,
        arguments: Object,
        ignored: &[String],
        definitions: &Definitions,
        seen: Option<&mut Object>,
    ) -> Result<Vec<Option<Argument>>, Problems> {
        let mut problems = Problems::default();
        let mut arguments = Value::Object(arguments);
        let unmirrored = self
            .headers
            .iter()
            .filter(|path| !has_value(&arguments, path));
        let unmirrored: Vec<_> = unmirrored.collect();

        self.tidy(&mut arguments, ignored, &mut problems);
        let mended = match self.lenient {
            true => self.conform_leniently(definitions, &mut arguments, &mut problems),
            false => self.conform(definitions, &mut arguments, &mut problems),
        };
        // The transport compared headers with the arguments as sent, and found no value there.
        for path in unmirrored
            .into_iter()
            .filter(|path| has_value(&arguments, path))
        {
            let advice =
                "it is also an HTTP header, so send it under this name and not in JSON text.";
            problems.add(&path.join("."), advice);
        }
        let values = self.decode(definitions, &mut arguments, &mut problems);

        if let Some(seen) = seen {
            *seen = self.completed(definitions, mended.unwrap_or(arguments));
        }
        problems.is_empty().then_some(values).ok_or(problems)
    }

    /// The parameters that `problems` are about. An unknown name is the caller's text, and is left out.
    pub fn at_fault(&self, problems: &Problems) -> impl Iterator<Item = &str> {
        let names = self.record().fields.iter().map(|field| &*field.name);
        names.filter(|name| problems.concerns(name))
    }

    /// Renames `#[arg]` aliases, and drops what clients add by themselves.
    fn tidy(&self, arguments: &mut Value, ignored: &[String], problems: &mut Problems) {
        let Value::Object(arguments) = arguments else {
            return;
        };
        for Param { name, aliases, .. } in self.params {
            for alias in *aliases {
                match arguments.shift_remove(*alias) {
                    Some(_) if arguments.contains_key(*name) => {
                        problems.add(
                            alias,
                            format_args!("another name for `{name}`; send only one of them."),
                        );
                    }
                    Some(value) => drop(arguments.insert((*name).into(), value)),
                    None => {}
                }
            }
        }
        arguments.retain(|key, _| !ignored.contains(key) || self.record().field(key).is_some());
    }

    /// Mends `arguments` in place, so there is no mended copy to return.
    fn conform(
        &self,
        definitions: &Definitions,
        arguments: &mut Value,
        problems: &mut Problems,
    ) -> Option<Value> {
        let shape = self.given.as_deref().unwrap_or(&self.shape);
        check::conform(definitions, shape, arguments, problems);
        if self.given.is_some() {
            check::screen(definitions, &self.shape, arguments, problems);
        }
        None
    }

    /// `serde` gets the slips of a lenient tool, since a deserializer may want just those.
    /// Constraints are checked on a mended copy, which is returned if it differs.
    fn conform_leniently(
        &self,
        definitions: &Definitions,
        arguments: &mut Value,
        problems: &mut Problems,
    ) -> Option<Value> {
        // A parameter with `min` or `max` is mended as in any tool.
        let bounded = self
            .params
            .iter()
            .filter(|param| param.min.or(param.max).is_some());
        let bounded = bounded.filter_map(|param| self.record().field(param.name));
        if let Value::Object(members) = arguments {
            let is_optional = |key: &str| bounded.clone().any(|it| it.name == key && !it.required);
            let is_nullable =
                |key: &str| self.record().member(key).is_some_and(|it| it.takes_null());
            members.retain(|key, value| !value.is_null() || !is_optional(key) || is_nullable(key));
        }
        if self.has_untagged && check::would_stall(definitions, &self.shape, arguments) {
            problems.withhold_from_serde();
            return None;
        }
        let read = &|node: Node| self.first_refusal(node);
        decode::resolve_names((definitions, &self.shape), arguments, read, problems);

        let mut mended = Cow::Borrowed(&*arguments);
        check::conform_leniently(definitions, &self.shape, &mut mended, problems);
        if let Some(given) = self.given.as_deref().filter(|_| problems.is_empty()) {
            check::conform(
                definitions,
                given,
                &mut mended.clone().into_owned(),
                problems,
            );
        }
        let Cow::Owned(mended) = mended else {
            return None;
        };
        for field in bounded {
            if let Some(value) = mended.get(&*field.name) {
                arguments[&*field.name] = value.clone();
            }
        }
        Some(mended)
    }

    fn decode(
        &self,
        definitions: &Definitions,
        arguments: &mut Value,
        problems: &mut Problems,
    ) -> Vec<Option<Argument>> {
        let shape = (definitions, &self.shape);
        let read = &|node: Node| self.first_refusal(node);
        let observe = |arguments: &Value| {
            decode::observe(arguments, |node| {
                self.read(node, &|name| problems.spares(name))
            })
        };
        let mut reading = observe(arguments);
        if let Some((_, trace)) = reading.as_ref().filter(|_| problems.is_empty())
            && decode::remove_refused_nulls(shape, arguments, (read, trace))
        {
            reading = observe(arguments);
        }
        let Some((decoded, trace)) = reading else {
            problems.withhold_from_serde();
            return Vec::new();
        };

        let values = decoded.into_iter().map(|value| {
            value.unwrap_or_else(|unread| {
                match unread {
                    Unread::Missing(name) => {
                        problems.add_at(arguments, Address::of(arguments), Some(name), "missing.");
                    }
                    Unread::Refused(refusal) => refusal.report(arguments, problems),
                }
                None
            })
        });
        let values = values.collect();
        if problems.is_empty() && self.has_map && trace.has_unlisted_fields {
            decode::refuse_aliases(shape, arguments, (read, &trace), problems);
        }
        if problems.is_empty() && (self.has_untagged || !trace.is_clean()) {
            let were_typed = !self.lenient && self.given.is_none();
            decode::verify(shape, arguments, (read, &trace), were_typed, problems);
        }
        values
    }

    /// Decodes each parameter whose members are all `wanted`.
    fn read(&self, root: Node, wanted: &dyn Fn(&str) -> bool) -> Decoded {
        let read = |(param, plan): (&Param, &Plan)| match (param.source, plan) {
            (Source::Argument(codec), Plan::Flatten(record)) => {
                let takes = |key: &str| self.is_taken_by(record, key, root.is_probed());
                let names = record.fields.iter().map(|field| &*field.name);
                let mut names = names.chain(root.keys().filter(|key| takes(key)));
                match names.all(wanted) {
                    true => decoded(codec, root.only(&takes)),
                    false => Ok(None),
                }
            }
            (Source::Argument(codec), _) if wanted(param.name) => {
                match (root.member(param.name), plan) {
                    (Some(sent), _) => decoded(codec, sent),
                    (None, Plan::Default(default)) => decoded(codec, Node::unsent(default)),
                    (None, _) => (codec.absent)()
                        .map(Some)
                        .ok_or(Unread::Missing(param.name)),
                }
            }
            _ => Ok(None),
        };
        self.params.iter().zip(&self.plans).map(read).collect()
    }

    fn first_refusal(&self, root: Node) -> Option<Refusal> {
        let mut decoded = self.read(root, &|_| true).into_iter();
        decoded.find_map(|value| match value {
            Err(Unread::Refused(refusal)) => Some(refusal),
            _ => None,
        })
    }

    /// Whether the argument `key` belongs to the flattened parameter `record`.
    fn is_taken_by(&self, record: &Record, key: &str, is_probe: bool) -> bool {
        // A probe of a lenient tool asks each struct whether an unknown name is its alias.
        let takes_unnamed = record.is_open() || self.lenient && is_probe;
        record.field(key).is_some() || takes_unnamed && self.record().field(key).is_none()
    }

    /// `arguments` with every default that the tool gets.
    fn completed(&self, definitions: &Definitions, mut arguments: Value) -> Object {
        for (param, plan) in self.params.iter().zip(&self.plans) {
            if let (Plan::Default(default), None) = (plan, arguments.get(param.name)) {
                arguments[param.name] = (**default).clone();
            }
        }
        check::complete(definitions, &self.shape, &mut arguments);
        match arguments {
            Value::Object(arguments) => arguments,
            _ => unreachable!("mending leaves an object an object"),
        }
    }
}

fn decoded(codec: &Codec, node: Node) -> Result<Option<Argument>, Unread> {
    node.read(codec.decode).map(Some).map_err(Unread::Refused)
}

fn has_value(arguments: &Value, path: &[String]) -> bool {
    !path
        .iter()
        .fold(arguments, |value, key| &value[key])
        .is_null()
}
