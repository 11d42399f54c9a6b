//! The `toolguide` command, run as a process.

mod audit;
mod budget;
mod diff;
mod docs;
mod findings;
mod http;
mod input;
mod mock;
mod mutation;
mod page;
#[path = "../stand_in/sdk.rs"]
mod sdk;
mod stdio;
mod support;
mod traps;
