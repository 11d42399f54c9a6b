//! A server for several users, each of whom is who `X-User` says.

use std::sync::atomic::{AtomicUsize, Ordering};

use toolguide::{Context, Identity, Rejection, Server, State, mcp_resource, mcp_tool};

/// What an API client with the caller's token would be.
struct Account(String);

static ACCOUNTS: AtomicUsize = AtomicUsize::new(0);

/// Says whose account it has, and how many have been made.
#[mcp_tool(read_only, tags = ["users"])]
async fn account(account: State<Account>) -> String {
    format!("{} {}", account.0, ACCOUNTS.load(Ordering::Relaxed))
}

/// Needs two scopes.
#[mcp_tool(tags = ["users"], scopes = ["tasks:read", "tasks:write"])]
async fn scoped() -> &'static str {
    "done"
}

/// The caller's own note.
#[mcp_resource(uri = "notes://{id}", tags = ["users"], scopes = ["notes:read"])]
fn note(id: u8, account: State<Account>) -> String {
    format!("Note {id} of {}", account.0)
}

async fn open_account(context: Context) -> Result<Account, &'static str> {
    ACCOUNTS.fetch_add(1, Ordering::Relaxed);
    match context.identity().map_or("local", Identity::subject) {
        "locked" => Err("This account is locked."),
        subject => Ok(Account(subject.into())),
    }
}

pub fn with_accounts(server: Server) -> Server {
    server.state_per_call(open_account)
}

pub fn authenticated(server: Server) -> Server {
    server.authenticate(async |request| {
        let header = |name| request.headers.get(name).map(|sent| sent.to_str().unwrap());
        match header("x-user").ok_or("Send `X-User`.")? {
            "banned" => Err(Rejection::forbidden("Not you.")),
            "crash" => panic!("hunter2"),
            user => {
                Ok(Identity::new(user).with_scopes(header("x-scopes").unwrap_or("").split(' ')))
            }
        }
    })
}
