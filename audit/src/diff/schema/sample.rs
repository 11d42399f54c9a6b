//! Builds a small value that a schema accepts, by trying candidates on the validator.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::case::{Case, Cases, Split};
use super::context::{Address, Context, Parts, addresses};
use super::family::Family;
use super::negate::{EXTRA, REPEAT};
use super::normal::{NOTES, UNREAD, identity, list};
use super::scalars::{self, MAX_SIZE};

/// The candidates that one search may try, at all depths together.
const TRIES: usize = 20_000;
/// How deep a value that is built may nest.
const MAX_DEPTH: usize = 32;

/// A value that all of `parts` accept and that is `wanted`.
pub fn find<'a>(
    context: &Context<'a>,
    parts: &[&'a Value],
    wanted: &dyn Fn(&Value) -> bool,
) -> Option<Value> {
    let mut search = Search {
        context,
        tries: TRIES,
        open: Vec::new(),
    };
    search.find(parts, 0, wanted)
}

struct Search<'c, 'a> {
    context: &'c Context<'a>,
    tries: usize,
    /// The schemas of the values being built. Meeting one again means that it recurs.
    open: Vec<Vec<Address>>,
}

impl<'a> Search<'_, 'a> {
    /// Each `variant` starts from different candidates, for items that must be unique.
    fn find(
        &mut self,
        parts: &[&'a Value],
        variant: usize,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<Value> {
        let key = addresses(parts);
        if self.open.len() == MAX_DEPTH || self.open.contains(&key) {
            return None;
        }
        self.open.push(key);
        let mut found = None;
        for case in Cases::new(self.context, parts, Split::Everything) {
            if !self.try_one() {
                break;
            }
            found = self.in_case(&case, parts, variant, wanted);
            if found.is_some() {
                break;
            }
        }
        self.open.pop();
        found
    }

    fn try_one(&mut self) -> bool {
        self.tries = self.tries.saturating_sub(1);
        self.tries > 0 && self.context.spend(2)
    }

    fn in_case(
        &mut self,
        case: &Case<'a>,
        parts: &[&'a Value],
        variant: usize,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<Value> {
        let is_unread = |notes: &Value| UNREAD.iter().any(|key| notes.get(key).is_some());
        if case.each(NOTES).any(is_unread) {
            return None;
        }
        let fits = |search: &mut Self, value: &Value| {
            search.try_one() && search.context.accepts(parts, value) && wanted(value)
        };
        if let Some(values) = case.listed() {
            let (before, after) = values.split_at(variant.min(values.len()));
            let mut values = after.iter().chain(before).copied();
            return values.find(|value| fits(self, value)).cloned();
        }
        // The author's own examples read best, and may meet a pattern that no search can.
        let suggested = case.each(NOTES).flat_map(|notes| list(&notes["examples"]));
        let suggested = suggested.chain(case.each(NOTES).filter_map(|notes| notes.get("default")));
        let suggested = suggested.filter(|v| Family::of(v) == case.family).cloned();
        match case.family {
            Family::String => {
                (suggested.chain(scalars::strings(case, variant))).find(|value| fits(self, value))
            }
            Family::Number => scalars::numbers(case, variant).find(|value| fits(self, value)),
            Family::Array => (0..3).find_map(|more| {
                let array = self.array(case, more, variant)?;
                fits(self, &array).then_some(array)
            }),
            _ => {
                let least = self.object(case, variant)?;
                let optional = case.declared().filter(|name| !least.contains_key(*name));
                let least = Value::Object(least.clone());
                if fits(self, &least) {
                    return Some(least);
                }
                optional.take(32).chain(["extra"]).find_map(|name| {
                    let mut object = least.clone();
                    object[name] = self.member(case, name, &[], variant)?;
                    fits(self, &object).then_some(object)
                })
            }
        }
    }

    fn member(
        &mut self,
        case: &Case<'a>,
        name: &str,
        extra: &[&'a Value],
        variant: usize,
    ) -> Option<Value> {
        let parts = [&case.property(self.context, name), extra].concat();
        self.find(&parts, variant, &|_| true)
    }

    /// An object with no more members than `case` asks for.
    fn object(&mut self, case: &Case<'a>, variant: usize) -> Option<Map<String, Value>> {
        let mut object = Map::new();
        for name in case.required() {
            if !object.contains_key(name) {
                object.insert(name.into(), self.member(case, name, &[], variant)?);
            }
        }
        for extra in case.each(EXTRA) {
            self.add_extra(case, &mut object, extra, variant)?;
        }
        let mut optional = case.declared();
        while object.len() < case.counts("minProperties", "maxProperties").0 {
            match optional.find(|name| !object.contains_key(*name)) {
                Some(name) => {
                    let value = self.member(case, name, &[], variant);
                    object.extend(value.map(|value| (name.into(), value)));
                }
                None => {
                    let name = self.new_name(case, &object, &[])?;
                    let value = self.member(case, &name, &[], variant)?;
                    object.insert(name, value);
                }
            }
        }
        Some(object)
    }

    /// Gives `object` a member that `extra` asks for. The name may be one that `case` declares,
    /// since `extra` may come from another branch of a union, which does not.
    fn add_extra(
        &mut self,
        case: &Case<'a>,
        object: &mut Map<String, Value>,
        extra: &'a Value,
        variant: usize,
    ) -> Option<()> {
        let (context, names) = (self.context, [&extra["name"]]);
        let declared = case.declared().map(String::from);
        let declared = declared.filter(|name| context.accepts(&names, &name.as_str().into()));
        let undeclared = self.new_name(case, object, &names);
        undeclared.into_iter().chain(declared).find_map(|name| {
            let value = self.member(case, &name, &[&extra["value"]], variant)?;
            object.insert(name, value);
            Some(())
        })
    }

    /// A name that matches `rules`, and that `case` allows but does not declare.
    fn new_name(
        &mut self,
        case: &Case<'a>,
        object: &Map<String, Value>,
        rules: &[&'a Value],
    ) -> Option<String> {
        let mut parts: Parts = case.each("propertyNames").collect();
        parts.extend(rules);
        parts.push(Family::String.schema());
        let is_free = |name: &str| !object.contains_key(name) && !case.declares(name);
        let wanted = |name: &Value| name.as_str().is_some_and(is_free);
        let first_choice = Value::from("extra");
        let name = match wanted(&first_choice) && self.context.accepts(&parts, &first_choice) {
            true => first_choice,
            false => self.find(&parts, object.len(), &wanted)?,
        };
        name.as_str().map(String::from)
    }

    /// An array with `more` items than `case` asks for.
    fn array(&mut self, case: &Case<'a>, more: usize, variant: usize) -> Option<Value> {
        let (min, max) = case.counts("minItems", "maxItems");
        let contained: Parts = case.each("contains").collect();
        let matches = case.counts("minContains", "maxContains").0.max(1);
        let matches = if contained.is_empty() { 0 } else { matches };
        let len = min.max(matches).saturating_add(more);
        if len > max {
            return None;
        }
        let unique = case.each("uniqueItems").any(|unique| *unique == true);
        let (mut items, mut seen, mut size) = (Vec::<Value>::new(), HashSet::new(), 0);
        for index in 0..len {
            let mut parts = case.item(index);
            if index >= len - matches {
                parts.extend(&contained);
            }
            let is_like_last = index > case.tuple_len() && index != len - matches && !unique;
            let item = if is_like_last || (index == 1 && case.has(REPEAT)) {
                items[index - 1].clone()
            } else if unique {
                self.find(&parts, variant + index, &|item| {
                    !seen.contains(&identity(item))
                })?
            } else {
                self.find(&parts, variant, &|_| true)?
            };
            let text = identity(&item);
            size += text.len() + 1;
            if size > MAX_SIZE || !self.context.spend(text.len() / 64) {
                self.tries = 0;
                return None;
            }
            seen.insert(text);
            items.push(item);
        }
        Some(items.into())
    }
}
