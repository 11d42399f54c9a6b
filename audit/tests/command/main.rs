//! The `toolguide` command, run as a process.

mod answers;
mod audit;
mod budget;
mod call;
mod cost;
mod diff;
mod docs;
mod events;
mod findings;
mod http;
mod input;
mod listing;
mod migrate;
mod mock;
mod mutation;
mod page;
#[path = "../stand_in/sdk.rs"]
mod sdk;
mod sessions;
mod stdio;
mod stored;
mod support;
mod traps;
