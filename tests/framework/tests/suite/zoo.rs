//! The forms of `serde` and `schemars` that a schema does not tell all about.
//!
//! A value past a bound refuses to be serialized, so a test can tell which variant got it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use toolguide::Nullable;

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Debug, Serialize, Deserialize, JsonSchema)] $item)* };
}

types! {
    pub struct Window { from: u8, to: u8, step: Option<u8> }
    pub struct Peer { address: IpAddr, port: u8 }
    pub struct Percent(u32);
    #[serde(transparent)]
    pub struct Tags { all: Vec<Percent> }
    #[serde(try_from = "u8")]
    pub struct Even(u8);
    #[serde(rename_all = "lowercase")]
    pub enum Level { Low, #[serde(alias = "max")] High }

    #[serde(untagged)]
    pub enum Selection { Range(Window), Ids(Vec<u32>) }
    #[serde(untagged)]
    pub enum Amount {
        Small(#[schemars(range(max = 5))] #[serde(serialize_with = "at_most_5")] u32),
        Large(u64),
    }
    #[serde(untagged)]
    pub enum Target { Peer(Peer), Name { address: String } }
    #[serde(untagged)]
    pub enum Host { Address(IpAddr), Id(uuid::Uuid), Name(String) }
    #[serde(untagged)]
    pub enum Parity {
        Even(Even),
        Small(#[schemars(range(max = 5))] #[serde(serialize_with = "at_most_5")] u32),
    }
    #[serde(untagged)]
    pub enum Counted {
        Count { #[serde(alias = "n")] count: u32 },
        Other { n: u32 },
    }
    #[serde(untagged)]
    pub enum Word {
        Code(#[schemars(regex(pattern = "^[A-Z]+$"))] #[serde(serialize_with = "in_capitals")] String),
        Text(String),
    }
    pub enum Partly { Level(Level), Peer(Peer), #[serde(untagged)] Text(String) }

    pub struct Limits {
        #[schemars(range(max = 5))] percent: Percent,
        #[schemars(range(min = 1))] least: Option<Percent>,
        #[schemars(length(max = 2), inner(range(max = 5)))] tags: Tags,
        #[schemars(range(max = 5))]
        #[serde(skip_serializing_if = "Nullable::is_absent")]
        cleared: Nullable<u8>,
    }
    pub struct Patch {
        #[serde(default, deserialize_with = "some", skip_serializing_if = "Option::is_none")]
        owner: Option<Option<String>>,
        #[serde(default, deserialize_with = "some", skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        #[serde(default = "three", rename = "retryCount", alias = "retries")]
        retry_count: u8,
    }
    pub struct Search { name: Option<bool>, #[serde(flatten)] window: Option<Window>, #[serde(flatten)] peer: Option<Peer> }
    pub struct Labels {
        #[serde(default, alias = "n")] #[schemars(range(max = 5))] count: u32,
        #[serde(flatten)] rest: BTreeMap<String, u32>,
    }
    pub struct Forgiving { #[serde(deserialize_with = "ok")] address: Option<IpAddr> }
    pub enum Way { Up(u8), Down(u8) }
    pub struct Move { #[serde(flatten)] way: Way, #[serde(flatten)] window: Option<Window> }
    pub struct Route { id: u8, #[serde(flatten)] target: Target }

    #[derive(Default)]
    pub struct All {
        #[serde(skip_serializing_if = "Option::is_none")] word: Option<Word>,
        #[serde(skip_serializing_if = "Option::is_none")] even: Option<Even>,
        #[serde(skip_serializing_if = "Option::is_none")] selection: Option<Selection>,
        #[serde(skip_serializing_if = "Option::is_none")] amount: Option<Amount>,
        #[serde(skip_serializing_if = "Option::is_none")] target: Option<Target>,
        #[serde(skip_serializing_if = "Option::is_none")] host: Option<Host>,
        #[serde(skip_serializing_if = "Option::is_none")] parity: Option<Parity>,
        #[serde(skip_serializing_if = "Option::is_none")] counted: Option<Counted>,
        #[serde(skip_serializing_if = "Option::is_none")] partly: Option<Partly>,
        #[serde(skip_serializing_if = "Option::is_none")] level: Option<Level>,
        #[serde(skip_serializing_if = "Option::is_none")] limits: Option<Limits>,
        #[serde(skip_serializing_if = "Option::is_none")] patch: Option<Patch>,
        #[serde(skip_serializing_if = "Option::is_none")] search: Option<Search>,
        #[serde(skip_serializing_if = "Option::is_none")] labels: Option<Labels>,
        #[serde(skip_serializing_if = "Option::is_none")] step: Option<Move>,
        #[serde(skip_serializing_if = "Option::is_none")] route: Option<Route>,
    }

    #[serde(tag = "kind")]
    pub enum Internal<T> { Empty, Full { of: T } }
    #[serde(tag = "t", content = "c")]
    pub enum Adjacent<T> { Empty, Full(T) }
    pub enum External<T> { Empty, Full(T) }
    #[serde(untagged)]
    pub enum Untagged<T> { Flag(bool), Full { of: T } }
    pub struct Flattened<T> { id: u8, #[serde(flatten)] of: T }
    pub struct Inner<T> { of: T }
    pub struct Optional<T> { #[serde(flatten)] inner: Option<Inner<T>> }
}

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        number
            .is_multiple_of(2)
            .then_some(Self(number))
            .ok_or("it is odd")
    }
}

fn three() -> u8 {
    3
}

fn at_most_5<S: Serializer>(number: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    match number {
        ..=5 => number.serialize(serializer),
        _ => Err(ser::Error::custom("a variant won past its bound")),
    }
}

fn in_capitals<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    match text.bytes().all(|byte| byte.is_ascii_uppercase()) {
        true => text.serialize(serializer),
        false => Err(ser::Error::custom("a variant won against its pattern")),
    }
}

fn some<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

fn ok<'de, D: Deserializer<'de>>(from: D) -> Result<Option<IpAddr>, D::Error> {
    Ok(IpAddr::deserialize(from).ok())
}
