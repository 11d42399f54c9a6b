//! A task list for many users, each of whom sees only their own.

mod store;
mod tools;

use std::time::Duration;

use toolguide::{Context, Server};

pub use store::Database;

/// The server, without a way to tell its callers apart. `main` adds OAuth, and tests an identity.
pub fn server(database: Database) -> Server {
    toolguide::server!()
        .instructions("The signed-in user's own task list.")
        .state_per_call(move |call: Context| {
            let tasks = call.identity().map(|user| database.of(user.subject()));
            async { tasks.ok_or("Sign in first.") }
        })
        .answer_limit(32 * 1024)
        .rate_limit(600, Duration::from_secs(60))
        .timeout(Duration::from_secs(10))
}
