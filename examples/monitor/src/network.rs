//! Network interfaces: their addresses and their traffic.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use sysinfo::Networks;
use toolguide::{Json, mcp_tool};

use crate::sampling::{SAMPLING, Window};
use crate::{CONTAINERS, nonzero};

#[derive(Serialize, JsonSchema)]
struct Interface {
    name: String,
    /// IPv4 and IPv6, each with its prefix length.
    addresses: Vec<String>,
    /// The largest packet, in bytes.
    mtu: Option<u64>,
    /// Both directions, since the interface was created. Dropped packets are not errors.
    errors: u64,
}

/// Lists interfaces with their IP addresses. Being listed does not mean that a link is up.
///
/// <<GUIDE>>
///
/// No packet is sent, so this proves nothing about routes, DNS or firewalls. Behind NAT, as on most
/// cloud machines, the public address is on no interface. An old count of `errors` is harmless:
/// call twice, and see whether it grows.
#[mcp_tool(read_only, topics = [CONTAINERS], head_says = ["does not mean that a link is up"])]
fn network_interfaces() -> Json<Vec<Interface>> {
    let mut rows = Vec::new();
    for (name, data) in &Networks::new_with_refreshed_list() {
        let mut addresses = data.ip_networks().to_vec();
        addresses.sort();
        rows.push(Interface {
            name: name.clone(),
            addresses: addresses.iter().map(ToString::to_string).collect(),
            mtu: nonzero(data.mtu()),
            errors: data.total_errors_on_received() + data.total_errors_on_transmitted(),
        });
    }
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    Json(rows)
}

#[derive(Serialize, JsonSchema)]
struct Traffic {
    interface: String,
    received_bytes_per_second: u64,
    sent_bytes_per_second: u64,
}

/// Samples traffic, heaviest interface first. A silent one is left out: empty means quiet, not down.
///
/// <<GUIDE>>
///
/// Rates are bytes with packet headers; multiply by 8 to compare with a link's speed. Loopback
/// traffic never leaves the machine. A packet that crosses a bridge, a VPN or a container's
/// interface is counted on each, so do not add rows up. No tool here tells which process or peer
/// the traffic belongs to.
#[mcp_tool(
    read_only,
    topics = [SAMPLING, CONTAINERS],
    head_says = ["A silent one is left out", "empty means quiet, not down"]
)]
fn network_traffic(#[arg(flatten)] window: Window) -> Json<Vec<Traffic>> {
    let mut networks = Networks::new_with_refreshed_list();
    let elapsed = window.wait(|| networks.refresh(true));
    let rows = networks.iter().map(|(name, data)| Traffic {
        interface: name.clone(),
        received_bytes_per_second: elapsed.per_second(data.received()),
        sent_bytes_per_second: elapsed.per_second(data.transmitted()),
    });
    let both_ways = |row: &Traffic| row.received_bytes_per_second + row.sent_bytes_per_second;
    let mut rows: Vec<_> = rows.filter(|row| both_ways(row) > 0).collect();
    rows.sort_by_key(|row| Reverse(both_ways(row)));
    Json(rows)
}
