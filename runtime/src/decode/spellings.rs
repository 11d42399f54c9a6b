//! Keys and items that are spelled differently and read as one, such as `::1` and `0::1`.
//!
//! `serde` lets the later replace the earlier, and shows a deserializer neither. All that can
//! be seen is the name of the collection's type, so this knows the common types by name.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use serde_json::Value;

pub enum Spellings {
    Address,
    Socket,
    Path,
    Uuid,
}

impl Spellings {
    /// How the keys of the map or set called `collection` vary, if they do.
    pub fn of(collection: &str) -> Option<Self> {
        let (outer, inner) = collection.split_once('<')?;
        if !outer.ends_with("Map") && !outer.ends_with("Set") {
            return None;
        }
        match inner.split([',', '>']).next()?.rsplit(':').next()? {
            "IpAddr" | "Ipv6Addr" => Some(Self::Address),
            "SocketAddr" | "SocketAddrV4" | "SocketAddrV6" => Some(Self::Socket),
            "PathBuf" => Some(Self::Path),
            "Uuid" => Some(Self::Uuid),
            _ => None,
        }
    }

    /// Two keys or items of `collection` that mean the same.
    pub fn twins(self, collection: &Value) -> Option<[&str; 2]> {
        let keys = collection.as_object().into_iter().flatten();
        let items = collection.as_array().into_iter().flatten();
        let texts = keys
            .map(|(key, _)| key.as_str())
            .chain(items.filter_map(Value::as_str));
        match self {
            Self::Address => twins(texts, |text| text.parse::<IpAddr>().ok()),
            Self::Socket => twins(texts, |text| text.parse::<SocketAddr>().ok()),
            Self::Path => twins(texts, |text| Some(Path::new(text))),
            Self::Uuid => twins(texts, |text| {
                let digits = text.rsplit(':').next()?.replace(['-', '{', '}'], "");
                u128::from_str_radix(&digits, 16).ok()
            }),
        }
    }
}

fn twins<'v, T: Eq + Hash>(
    mut texts: impl Iterator<Item = &'v str>,
    meaning: impl Fn(&'v str) -> Option<T>,
) -> Option<[&'v str; 2]> {
    let mut seen = HashMap::new();
    texts.find_map(|text| Some([seen.insert(meaning(text)?, text)?, text]))
}
