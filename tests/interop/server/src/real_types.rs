//! The types that real servers use, whose formats and patterns clients validate.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolguide::{Json, mcp_tool};

macro_rules! lists {
    ($($(#[$attribute:meta])* $name:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        struct Lists {$(
            $(#[$attribute])*
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            $name: Vec<$type>,
        )*}
    };
}

lists! {
    url: url::Url,
    uuid: uuid::Uuid,
    decimal: rust_decimal::Decimal,
    chrono_instant: chrono::DateTime<chrono::FixedOffset>,
    chrono_date: chrono::NaiveDate,
    chrono_time: chrono::NaiveTime,
    chrono_local: chrono::NaiveDateTime,
    chrono_delta: chrono::TimeDelta,
    jiff_instant: jiff::Timestamp,
    jiff_zoned: jiff::Zoned,
    jiff_date: jiff::civil::Date,
    jiff_time: jiff::civil::Time,
    jiff_local: jiff::civil::DateTime,
    jiff_span: jiff::Span,
    jiff_duration: jiff::SignedDuration,
    path: PathBuf,
    ip: IpAddr,
    ipv4: Ipv4Addr,
    ipv6: Ipv6Addr,
    socket: SocketAddr,
    letter: char,
    by_id: BTreeMap<u32, bool>,
    #[schemars(inner(email))]
    email: String,
    #[schemars(inner(regex(pattern = r"(?i)^[a-f]+$")))]
    flagged: String,
    #[schemars(inner(regex(pattern = r"\A(?P<word>[[:alpha:]]+)\z")))]
    posix: String,
    #[schemars(inner(regex(pattern = r"\A(?P<key>\w+)\-\x{1F980}\z")))]
    escaped: String,
    #[schemars(inner(regex(pattern = r"^\W\D\S.$")))]
    classes: String,
}

/// Returns its arguments, as their types write them.
#[mcp_tool(read_only)]
fn echo_types(#[arg(flatten)] lists: Lists) -> Json<Lists> {
    Json(lists)
}
