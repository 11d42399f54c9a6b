//! A schema in typed form, with references and `allOf` resolved.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use serde_json::{Number, Value};

use super::{Format, Pattern};
use crate::json;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub kind: Kind,
    /// `enum` or `const`.
    pub allowed: Option<Vec<Value>>,
    pub rules: Vec<Rule>,
    /// The docs of the type and of its unit variants.
    pub docs: Vec<Doc>,
    /// Keywords that are served as they came, such as `examples`.
    pub verbatim: Vec<(String, Value)>,
    /// Whether it is known to be an untagged variant of a derived enum.
    pub is_untagged_variant: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Any,
    Never,
    Null,
    Boolean,
    Number(Numeric),
    String(Text),
    Array(List),
    Object(Arc<Record>),
    Union(Arc<Union>),
    /// Where a type recurs: an index into [`Definitions`].
    Recursion(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Doc {
    /// The unit variant that this is about.
    pub variant: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numeric {
    pub integer: bool,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub multiple_of: Vec<Number>,
    /// What the Rust type can hold. It is enforced, and too obvious to spend tokens on.
    pub capacity: Option<(Number, Number)>,
    pub float: Option<Float>,
}

/// The floating-point type that a number is read into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Float {
    Single,
    Double,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub value: Number,
    pub exclusive: bool,
}

/// Bounds on a length or a count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Count {
    pub min: u64,
    pub max: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub length: Count,
    pub patterns: Vec<Pattern>,
    pub format: Option<Format>,
    /// For a decimal, which may come as text: the bounds on the number that it spells.
    pub decimal: Option<Box<Numeric>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    /// The leading positions of a tuple.
    pub prefix: Vec<Arc<Shape>>,
    pub items: Arc<Shape>,
    pub count: Count,
    pub unique: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub fields: Vec<Field>,
    pub patterns: Vec<(Pattern, Arc<Shape>)>,
    pub rest: Rest,
    pub count: Count,
}

/// What becomes of a key that no field or pattern takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Rest {
    /// `serde` would drop it in silence.
    #[default]
    Dropped,
    Denied,
    Taken(Arc<Shape>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Cow<'static, str>,
    pub required: bool,
    pub doc: Option<Cow<'static, str>>,
    pub default: Option<Value>,
    /// Whether it is an `Option` with no default, whose `null` was taken out of `shape`.
    pub is_option: bool,
    pub shape: Arc<Shape>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Union {
    pub variants: Vec<Shape>,
    /// The field that tells the variants apart, and its value in each.
    pub tag: Option<(String, Vec<String>)>,
    /// Whether `serde` tries the variants in order, as for an untagged enum.
    pub in_order: bool,
}

/// A keyword that judges a value as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub test: Test,
    /// The keywords as written, to quote in an error.
    pub source: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Not(Arc<Shape>),
    /// `if`, `then` and `else`.
    Branch([Arc<Shape>; 3]),
    ExactlyOne(Vec<Arc<Shape>>),
    Contains(Arc<Shape>, Count),
    Names(Arc<Shape>),
    /// An object with the first key has the others too.
    Needs(String, Vec<String>),
    /// An object with this key has this shape.
    Implies(String, Arc<Shape>),
}

/// The recursive types of a catalog.
#[derive(Debug, Default)]
pub struct Definitions(pub(super) Vec<Shape>);

impl Definitions {
    pub fn resolve<'s>(&'s self, shape: &'s Shape) -> &'s Shape {
        match shape.kind {
            Kind::Recursion(index) => &self.0[index],
            _ => shape,
        }
    }

    /// Whether every value of `shape` is an object.
    pub fn is_object(&self, shape: &Shape) -> bool {
        match &self.resolve(shape).kind {
            Kind::Object(_) => true,
            Kind::Union(union) => union.variants.iter().all(|variant| self.is_object(variant)),
            _ => false,
        }
    }
}

/// Which end of a range.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Min,
    Max,
}

impl Shape {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub fn record(record: Record) -> Self {
        Self::of(Kind::Object(Arc::new(record)))
    }

    /// Whether a number is among the types that it names.
    pub fn takes_numbers(&self) -> bool {
        match &self.kind {
            Kind::Union(union) => union.variants.iter().any(Self::takes_numbers),
            kind => matches!(kind, Kind::Number(_)),
        }
    }

    /// Whether it, or one of its variants, has a field called `key`.
    pub fn names(&self, key: &str) -> bool {
        match &self.kind {
            Kind::Union(union) => union.variants.iter().any(|variant| variant.names(key)),
            kind => matches!(kind, Kind::Object(record) if record.field(key).is_some()),
        }
    }

    pub fn takes_null(&self) -> bool {
        match &self.kind {
            Kind::Union(union) => union.variants.iter().any(Self::takes_null),
            kind => matches!(kind, Kind::Null | Kind::Any),
        }
    }

    /// Applies `#[arg(min)]` or `#[arg(max)]` to whatever this type has: a value,
    /// a length or a count.
    pub fn limit(&mut self, end: End, value: &Number) -> Result<(), String> {
        let count = match &mut self.kind {
            Kind::Number(numeric) => {
                numeric.limit(end, value, false);
                return match (&numeric.min, &numeric.max) {
                    (Some(min), Some(max)) if !max.admits(End::Max, &min.value) => {
                        Err(NOTHING_FITS.into())
                    }
                    _ => Ok(()),
                };
            }
            Kind::String(text) if self.allowed.is_none() => &mut text.length,
            Kind::Array(list) => &mut list.count,
            Kind::Object(record) if record.fields.is_empty() => &mut Arc::make_mut(record).count,
            Kind::Union(union) => {
                let is_other =
                    |variant: &Shape| !variant.takes_numbers() && variant.kind != Kind::Null;
                if union.variants.iter().any(Self::takes_numbers)
                    && union.variants.iter().any(is_other)
                {
                    return Err(NOT_ONLY_NUMBERS.into());
                }
                let variants = Arc::make_mut(union).variants.iter_mut();
                let mut variants = variants.filter(|variant| variant.kind != Kind::Null);
                return variants.try_for_each(|variant| variant.limit(end, value));
            }
            _ => return Err("`min` and `max` suit a number, a string, a list or a map".into()),
        };
        let Some(value) = value.as_u64() else {
            return Err(format!("a length is a whole number, which {value} is not"));
        };
        count.limit(end, value);
        count
            .admits(count.min)
            .then_some(())
            .ok_or(NOTHING_FITS.into())
    }

    /// Whether `test` holds for this shape, or for any shape inside it.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let inside = |shape: &Arc<Shape>| shape.any(test);
        test(self)
            || match &self.kind {
                Kind::Array(list) => list.prefix.iter().chain([&list.items]).any(inside),
                Kind::Union(union) => union.variants.iter().any(|shape| shape.any(test)),
                Kind::Object(record) => {
                    record.fields.iter().any(|field| inside(&field.shape))
                        || record.patterns.iter().any(|(_, shape)| inside(shape))
                        || matches!(&record.rest, Rest::Taken(shape) if inside(shape))
                }
                _ => false,
            }
    }

    /// Whether `test` holds for any doc in this shape.
    pub fn any_doc(&self, test: fn(&str) -> bool) -> bool {
        let documented = |field: &Field| field.doc.as_deref().is_some_and(test);
        self.any(&|shape| {
            shape.docs.iter().any(|doc| test(&doc.text))
                || matches!(&shape.kind, Kind::Object(record) if record.fields.iter().any(documented))
        })
    }
}

const NOTHING_FITS: &str = "no value fits between its `min` and its `max`; widen them";
const NOT_ONLY_NUMBERS: &str = "it takes a number or something else, such as a decimal in a string, \
                                whose value `min` and `max` cannot bound; check it in the tool";

impl Numeric {
    /// Keeps the tighter of two bounds.
    pub fn limit(&mut self, end: End, value: &Number, exclusive: bool) {
        let bound = if end == End::Min {
            &mut self.min
        } else {
            &mut self.max
        };
        if bound.as_ref().is_none_or(|bound| bound.admits(end, value)) {
            let value = value.clone();
            *bound = Some(Bound { value, exclusive });
        }
    }
}

impl Bound {
    pub fn admits(&self, end: End, value: &Number) -> bool {
        match json::compare(value, &self.value) {
            Ordering::Equal => !self.exclusive,
            Ordering::Greater => end == End::Min,
            Ordering::Less => end == End::Max,
        }
    }
}

impl Count {
    pub fn limit(&mut self, end: End, value: u64) {
        match end {
            End::Min => self.min = self.min.max(value),
            End::Max => self.max = Some(self.max.map_or(value, |max| max.min(value))),
        }
    }

    pub fn admits(&self, count: u64) -> bool {
        count >= self.min && self.max.is_none_or(|max| count <= max)
    }
}

impl List {
    pub fn item(&self, index: usize) -> &Shape {
        self.prefix.get(index).unwrap_or(&self.items)
    }
}

impl Union {
    /// The `T` of an `Option<T>`.
    pub fn option_of(&self) -> Option<&Shape> {
        match &self.variants[..] {
            [some, none] if none.kind == Kind::Null => Some(some),
            _ => None,
        }
    }

    /// The variant that the tag in `value` names.
    pub fn tagged(&self, value: &Value) -> Option<usize> {
        let (tag, values) = self.tag.as_ref()?;
        let sent = value.get(tag)?.as_str()?;
        values.iter().position(|value| value == sent)
    }

    /// Whether it is an untagged enum, whose variant `serde` finds by trying each in turn.
    pub fn is_untagged(&self) -> bool {
        self.in_order && self.option_of().is_none()
    }
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The shape of the member called `key`, if it takes that key.
    pub fn member(&self, key: &str) -> Option<&Arc<Shape>> {
        let named = self.field(key).map(|field| &field.shape);
        named.or_else(|| self.unnamed(key))
    }

    /// The shape of a member whose key is no field's, if it takes that key.
    pub fn unnamed(&self, key: &str) -> Option<&Arc<Shape>> {
        let mut patterns = self.patterns.iter();
        match (
            patterns.find(|(pattern, _)| pattern.regex.is_match(key)),
            &self.rest,
        ) {
            (Some((_, shape)), _) | (None, Rest::Taken(shape)) => Some(shape),
            (None, _) => None,
        }
    }

    /// Whether it takes keys that it does not name.
    pub fn is_open(&self) -> bool {
        !self.patterns.is_empty() || matches!(self.rest, Rest::Taken(_))
    }
}

impl Doc {
    pub fn plain(text: String) -> Self {
        Self {
            variant: None,
            text,
        }
    }
}
