//! Turns the arguments of a call into the values that the function takes.

use serde_json::Value;

use super::signature::{Plan, Signature};
use crate::check::{self, Problems};
use crate::json::Object;
use crate::schema::{Definitions, Kind, Record};
use crate::text;
use crate::tool::descriptor::{Argument, Param};
use crate::tool::parameter::{Codec, Source};

impl Signature {
    /// One value for each parameter that is an argument, or everything that is wrong with `arguments`.
    ///
    /// `seen` gets the arguments as the tool gets them, for hooks to read.
    pub fn check(
        &self,
        mut arguments: Object,
        ignored: &[String],
        definitions: &Definitions,
        seen: Option<&mut Object>,
    ) -> Result<Vec<Option<Argument>>, Problems> {
        let mut problems = Problems::default();
        self.tidy(&mut arguments, ignored, &mut problems);
        let mut arguments = Value::Object(arguments);
        let shape = self.enforced.as_deref().unwrap_or(&self.shape);
        check::conform(definitions, shape, &mut arguments, &mut problems);
        if self.enforced.is_some() {
            check::screen(
                definitions,
                &self.shape,
                &arguments,
                self.lenient,
                &mut problems,
            );
        }
        let Value::Object(mut arguments) = arguments else {
            unreachable!("mending leaves an object an object");
        };

        if let Some(seen) = seen {
            seen.clone_from(&arguments);
            for (param, plan) in self.params.iter().zip(&self.plans) {
                if let Plan::Default(default) = plan {
                    seen.entry(param.name)
                        .or_insert_with(|| (**default).clone());
                }
            }
        }

        let mut values = Vec::with_capacity(self.params.len());
        for (param, plan) in self.params.iter().zip(&self.plans) {
            values.push(match (param.source, plan) {
                (Source::Context | Source::State { .. }, _) => None,
                (Source::Argument(codec), Plan::Flatten(record)) => {
                    let fields = self.gather(record, &mut arguments);
                    let names = record.fields.iter().map(|field| &*field.name);
                    let spared = names
                        .chain(fields.keys().map(String::as_str))
                        .all(|name| problems.spares(name));
                    spared
                        .then(|| decode(codec, "", fields.into(), &mut problems))
                        .flatten()
                }
                (Source::Argument(codec), _) => {
                    let value = arguments.swap_remove(param.name);
                    let spared = problems.spares(param.name);
                    spared
                        .then(|| named(param, codec, plan, value, &mut problems))
                        .flatten()
                }
            });
        }
        problems.is_empty().then_some(values).ok_or(problems)
    }

    /// The parameters that `problems` are about. An unknown name is the caller's text, and is left out.
    pub fn at_fault(&self, problems: &Problems) -> impl Iterator<Item = &str> {
        let names = self.record().fields.iter().map(|field| &*field.name);
        names.filter(|name| !problems.spares(name))
    }

    fn record(&self) -> &Record {
        match &self.shape.kind {
            Kind::Object(record) => record,
            _ => unreachable!("parameters make an object"),
        }
    }

    /// Renames aliases, and drops what clients add by themselves.
    fn tidy(&self, arguments: &mut Object, ignored: &[String], problems: &mut Problems) {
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

    /// Takes the arguments that belong to a flattened parameter.
    fn gather(&self, record: &Record, arguments: &mut Object) -> Object {
        let mut fields = Object::new();
        arguments.retain(|key, value| {
            let unnamed = || self.record().field(key).is_none();
            let taken = record.field(key).is_some() || record.is_open() && unnamed();
            if taken {
                fields.insert(key.clone(), value.take());
            } else if self.lenient && unnamed() {
                // It may be a `#[serde(alias)]`, of this struct or of the next.
                fields.insert(key.clone(), value.clone());
            }
            !taken
        });
        fields
    }
}

fn named(
    param: &Param,
    codec: &Codec,
    plan: &Plan,
    value: Option<Value>,
    problems: &mut Problems,
) -> Option<Argument> {
    let value = match (value, plan) {
        (None, Plan::Default(default)) => (**default).clone(),
        (Some(value), _) => value,
        (None, _) => {
            return (codec.absent)().or_else(|| {
                problems.add(param.name, "missing.");
                None
            });
        }
    };
    decode(codec, param.name, value, problems)
}

fn decode(codec: &Codec, name: &str, value: Value, problems: &mut Problems) -> Option<Argument> {
    let refusal = match (codec.decode)(value) {
        Ok(argument) => return Some(argument),
        Err(refusal) => refusal,
    };
    let inside = refusal.path().to_string();
    let path = match &*inside {
        "." => name.to_owned(),
        _ if name.is_empty() || inside.starts_with('[') => format!("{name}{inside}"),
        _ => format!("{name}.{inside}"),
    };
    let reason = text::shorten(&refusal.into_inner().to_string(), 300);
    problems.add(&text::shorten(&path, 200), format_args!("{reason}."));
    None
}
