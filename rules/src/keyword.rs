//! The keywords of JSON Schema, from draft-07 to 2020-12.

/// What JSON Schema says about one keyword.
///
/// ```
/// use toolguide_rules::keyword::{Holds, Keyword, Purpose};
///
/// let items = Keyword::named("items").unwrap();
/// assert_eq!((items.purpose, items.holds), (Purpose::OneType("array"), Holds::Schema));
/// assert_eq!(Keyword::named("x-mine"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyword {
    /// What it is for.
    pub purpose: Purpose,
    /// What its value is made of.
    pub holds: Holds,
}

/// What a keyword is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It constrains the values of this type and lets all others pass. Integers are `"number"`.
    OneType(&'static str),
    /// It constrains values of any type.
    AnyType,
    /// It points to another schema.
    Reference,
    /// It names a schema or its dialect, or keeps schemas for references to point to.
    Bookkeeping,
    /// It tells a reader about a value, and constrains nothing.
    Annotation,
}

/// What a keyword's value is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// No schema, even where it looks like one.
    Data,
    /// One schema. In draft-07, `items` may be a list of them.
    Schema,
    /// A list of schemas.
    List,
    /// Schemas by name. A member of `dependencies` may be a list of names instead.
    Named,
}

impl Keyword {
    /// The keyword called `name`, unless that is an extension.
    pub fn named(name: &str) -> Option<Self> {
        use {Holds::*, Purpose::*};
        let (purpose, holds) = match name {
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
                (OneType("number"), Data)
            }
            "minLength" | "maxLength" | "pattern" | "format" => (OneType("string"), Data),
            "minItems" | "maxItems" | "uniqueItems" | "minContains" | "maxContains" => {
                (OneType("array"), Data)
            }
            "items" | "additionalItems" | "unevaluatedItems" | "contains" => {
                (OneType("array"), Schema)
            }
            "prefixItems" => (OneType("array"), List),
            "required" | "minProperties" | "maxProperties" | "dependentRequired" => {
                (OneType("object"), Data)
            }
            "additionalProperties" | "unevaluatedProperties" | "propertyNames" => {
                (OneType("object"), Schema)
            }
            "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
                (OneType("object"), Named)
            }
            "type" | "enum" | "const" => (AnyType, Data),
            "not" | "if" | "then" | "else" => (AnyType, Schema),
            "allOf" | "anyOf" | "oneOf" => (AnyType, List),
            "$ref" | "$dynamicRef" | "$recursiveRef" => (Reference, Data),
            "$schema" | "$id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor"
            | "$vocabulary" | "$comment" => (Bookkeeping, Data),
            "$defs" | "definitions" => (Bookkeeping, Named),
            "title" | "description" | "default" | "examples" | "deprecated" | "readOnly"
            | "writeOnly" | "contentEncoding" | "contentMediaType" => (Annotation, Data),
            "contentSchema" => (Annotation, Schema),
            _ => return None,
        };
        Some(Self { purpose, holds })
    }
}

impl Holds {
    /// What the value of the keyword called `name` is made of. An extension holds data.
    pub fn of(name: &str) -> Self {
        Keyword::named(name).map_or(Self::Data, |keyword| keyword.holds)
    }
}
