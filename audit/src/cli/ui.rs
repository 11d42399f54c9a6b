//! `toolguide ui`.

use anyhow::{Context, Result};
use toolguide_audit::page::Server;

use super::{Outcome, output};

/// Serve a local page to paste or drop manifests into
///
/// It listens on 127.0.0.1 only, and nothing that it reads leaves this machine.
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; by default, any free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let server = Server::bind(self.port).with_context(|| {
            format!(
                "cannot listen on port {}; leave out --port to take a free one",
                self.port
            )
        })?;
        output::print(&format!("{}\n", server.url()))?;
        output::note("Open this address in a browser. Ctrl-C stops the page.");
        server.run()?;
        Ok(Outcome::Passed)
    }
}
