//! `echo` calls a second, on each transport.

use std::process::Command;

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era, http};
use crate::compare::{Comparison, Peer, Target};
use crate::contender::Contender;
use crate::options::Options;
use crate::project;
use crate::table::{Table, interleave, number};

pub fn run(options: &Options) {
    over_stdio(options);
    over_http(options);
    ceiling(options);
}

fn over_stdio(options: &Options) {
    let note = "Calls a second. `Ratio` is against the peers' default I/O, and the last column \
                counts their one-line alternatives too. One at a time, the aim is to be no slower. \
                rmcp runs a plain `fn` on the async thread, and tower-mcp takes none.";
    let mut table = Comparison::new(options, "Calls over stdio", note, &options.contenders);
    let kinds = [
        ("async", Era::Session),
        ("async", Era::Stateless),
        ("plain fn", Era::Session),
    ];
    for &size in &options.sizes {
        for (kind, era) in kinds {
            let is_plain = kind != "async";
            let call = Call::echo(era, if is_plain { "echo_plain" } else { "echo" });
            for (channel, in_flight) in [64, 1].iter().flat_map(|&n| Channel::BOTH.map(|c| (c, n)))
            {
                let target = match (is_plain, channel, in_flight) {
                    (true, _, 1) => Target::Rate(1.0, Peer::Rmcp),
                    (true, ..) => Target::Rate(4.0, Peer::Rmcp),
                    (_, _, 1) => Target::Rate(1.0, Peer::Best),
                    (_, Channel::Pipes, _) => Target::Rate(2.0, Peer::Best),
                    (_, Channel::Sockets, _) => Target::Rate(10.0, Peer::Best),
                };
                table.row(
                    &format!("{kind}, {channel}, {era}, {in_flight} in flight, {size} tools"),
                    target,
                    |contender| match is_plain && contender.framework() == Contender::TowerMcp {
                        true => Ok(None),
                        false => project::server(contender, size).map(Some),
                    },
                    |binary| {
                        let mut client = Client::start(binary, channel, era)?;
                        client.rate(&call, in_flight, options.duration())
                    },
                );
            }
        }
    }
}

fn over_http(options: &Options) {
    let note = "Calls a second on loopback. Each call in flight has a connection that is kept \
                alive, and in 2025-11-25 a session.";
    let mut table = Comparison::new(options, "Calls over HTTP", note, &options.frameworks());
    for &size in &options.sizes {
        for era in Era::BOTH {
            for in_flight in [64, 1] {
                table.row(
                    &format!("HTTP, {era}, {in_flight} in flight, {size} tools"),
                    Target::Rate(2.0, Peer::Best),
                    |contender| project::server(contender, size).map(Some),
                    |binary| http::rate(binary, era, in_flight, options.duration()),
                );
            }
        }
    }
}

/// A request holds all that is looked for in its answer, so `cat` can stand in for a server.
fn ceiling(options: &Options) {
    let note = "The same client against `cat`, which does no work.";
    let mut table = Table::new(options, "The load generator", note, &["Calls a second"]);
    let call = Call::echo(Era::Stateless, "echo");
    for channel in Channel::BOTH {
        for in_flight in [64, 1] {
            table.row(&format!("cat, {channel}, {in_flight} in flight"), || {
                let (rates, _) = interleave(options, &[()], |()| {
                    let mut client = Client::spawn(Command::new("cat"), channel, Era::Stateless)?;
                    client.rate(&call, in_flight, options.duration())
                })?;
                Ok(vec![number(rates[0])])
            });
        }
    }
}
