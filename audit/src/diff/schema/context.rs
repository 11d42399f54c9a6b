//! What one comparison shares: the table of references, the validator, and a limit on its work.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use jsonschema::canonical::{self, Containment};
use jsonschema::{PatternCache, Validator};
use serde_json::{Value, json};
use typed_arena::Arena;

use super::normal::{REF_PREFIX, members, subschemas};

/// The steps that one pair of schemas may take. A step is about a microsecond.
pub const STEPS: usize = 3_000_000;
/// The steps that compiling takes for each subschema, and once more for the whole.
const COMPILE_STEPS: usize = 10;
/// The heaviest schemas put to the validator's containment check, which has no limit of its own
/// on references that multiply.
const MAX_WEIGHT: usize = 20_000;

/// Schemas that all apply to one value. With none, any value is accepted.
pub type Parts<'a> = Vec<&'a Value>;

/// Identifies a schema by where it is held, which is stable for the whole comparison.
pub type Address = *const Value;

pub struct Context<'a> {
    table: &'a [Value],
    arena: &'a Arena<Value>,
    validators: RefCell<HashMap<Address, Option<Validator>>>,
    patterns: PatternCache,
    /// Pairs already compared by [`Context::same`].
    pub(super) compared: RefCell<HashMap<(Address, Address, bool), bool>>,
    steps: Cell<usize>,
    gave_up: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(table: &'a [Value], arena: &'a Arena<Value>) -> Self {
        Self {
            table,
            arena,
            validators: RefCell::default(),
            patterns: PatternCache::new(),
            compared: RefCell::default(),
            steps: Cell::new(STEPS),
            gave_up: Cell::new(false),
        }
    }

    /// Keeps a schema made along the way for as long as those that were read.
    pub fn keep(&self, schema: Value) -> &'a Value {
        self.arena.alloc(schema)
    }

    /// Takes `steps` from the limit. False once it is used up.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_sub(steps));
        self.steps.get() > 0
    }

    /// Records that some question went unanswered.
    pub fn give_up(&self) {
        self.gave_up.set(true);
    }

    /// Whether every question so far had a real answer.
    pub fn is_complete(&self) -> bool {
        self.steps.get() > 0 && !self.gave_up.get()
    }

    /// What `schema` refers to.
    pub fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.table.get(index(schema)?)
    }

    /// Whether the validator accepts `value` under all of `parts`.
    pub fn accepts(&self, parts: &[&'a Value], value: &Value) -> bool {
        let mut validators = self.validators.borrow_mut();
        parts.iter().all(|&part| {
            let validator = validators.entry(part).or_insert_with(|| {
                self.spend(COMPILE_STEPS).then_some(())?;
                let options = jsonschema::options().offline();
                let options = options.with_pattern_cache(self.patterns.clone());
                options.build(&self.standalone(&[part])).ok()
            });
            if validator.is_none() {
                self.give_up();
            }
            validator.as_ref().is_some_and(|v| v.is_valid(value))
        })
    }

    /// Whether `outer` accepts all that `inner` does. `None` when that cannot be decided.
    pub fn covers(&self, outer: &[&Value], inner: &[&Value]) -> Option<bool> {
        let mut room = MAX_WEIGHT;
        for schema in outer.iter().chain(inner) {
            self.weigh(schema, 1, &mut Vec::new(), &mut room)?;
        }
        self.spend(500 + MAX_WEIGHT - room).then_some(())?;
        let read = |parts| {
            let options = canonical::options().offline();
            options.canonicalize(&self.standalone(parts)).ok()
        };
        match read(outer)?.covers(&read(inner)?).ok()? {
            Containment::Yes => Some(true),
            Containment::No => Some(false),
            Containment::Unknown(_) => None,
        }
    }

    /// Takes the weight of `schema` from `room`: its size with references written out, doubled
    /// at each keyword that needs its subschemas negated too. `None` if it does not fit.
    fn weigh(
        &self,
        schema: &Value,
        weight: usize,
        open: &mut Vec<usize>,
        room: &mut usize,
    ) -> Option<()> {
        self.spend(1);
        *room = room.checked_sub(weight)?;
        if let Some(index) = index(schema).filter(|index| !open.contains(index)) {
            open.push(index);
            self.weigh(&self.table[index], weight, open, room)?;
            open.pop();
        }
        for (key, rule) in members(schema) {
            let factor = 1 + usize::from(matches!(key, "oneOf" | "not" | "if"));
            for (_, inner) in subschemas(key, rule) {
                self.weigh(inner, weight * factor, open, room)?;
            }
        }
        Some(())
    }

    /// `parts` as one document that holds everything they refer to.
    fn standalone(&self, parts: &[&Value]) -> Value {
        let mut reached = BTreeSet::new();
        let mut pending = parts.to_vec();
        while let Some(schema) = pending.pop() {
            self.spend(COMPILE_STEPS);
            if index(schema).is_some_and(|index| reached.insert(index)) {
                pending.extend(self.target(schema));
            }
            let inside = members(schema).flat_map(|(key, value)| subschemas(key, value));
            pending.extend(inside.map(|(_, schema)| schema));
        }
        let mut document = json!({"allOf": [all_of(parts)]});
        for index in reached {
            document["$defs"][index.to_string()] = self.table[index].clone();
        }
        document
    }
}

fn index(schema: &Value) -> Option<usize> {
    let reference = schema["$ref"].as_str()?;
    reference.strip_prefix(REF_PREFIX)?.parse().ok()
}

/// `parts` as one schema.
pub fn all_of(parts: &[&Value]) -> Value {
    match parts {
        [] => json!({}),
        [only] => (*only).clone(),
        _ => json!({"allOf": parts}),
    }
}

/// The schema of the values that `parts` reject.
pub fn none_of(parts: &[&Value]) -> Value {
    json!({"not": all_of(parts)})
}

pub fn addresses(parts: &[&Value]) -> Vec<Address> {
    parts.iter().map(|&part| part as Address).collect()
}
