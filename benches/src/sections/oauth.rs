//! What checking an OAuth token costs, beside comparing a fixed one.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::client::{Call, Era, http};
use crate::options::Options;
use crate::project::{cargo, folder, root, timed};
use crate::table::{Table, interleave, number, verdict};

pub fn run(options: &Options) {
    let note = "`echo` calls a second over HTTP. The access token is RS256, and is sent again with \
                each call, as clients do. The bearer token has 32 characters.";
    let columns = ["OAuth", "Bearer token", "Ratio", "Target"];
    let mut table = Table::new(options, "OAuth", note, &columns);
    for era in Era::BOTH {
        for in_flight in [64, 1] {
            table.row(&format!("OAuth, {era}, {in_flight} in flight"), || {
                let server = build()?;
                let (rates, _) = interleave(options, &["oauth", "bearer"], |guard| {
                    let mut command = Command::new(&server);
                    command.arg(guard);
                    let call = Call::echo(era, "echo");
                    http::Server::spawn(command)?.rate(era, &call, in_flight, options.duration())
                })?;
                let ratio = rates[0] / rates[1];
                let judged = [
                    format!("{ratio:.2}"),
                    format!("0.5, {}", verdict(ratio >= 0.5)),
                ];
                Ok(rates.into_iter().map(number).chain(judged).collect())
            });
        }
    }
}

/// A crate of its own, so that the `oauth` feature weighs on no other section.
fn build() -> Result<PathBuf> {
    let (package, target) = (folder("servers/toolguide-oauth")?, folder("build")?);
    fs::create_dir_all(package.join("src"))?;
    for (template, file) in [("manifest.toml", "Cargo.toml"), ("main.rs", "src/main.rs")] {
        let text = fs::read(root().join("templates/oauth").join(template))?;
        if !fs::read(package.join(file)).is_ok_and(|old| old == text) {
            fs::write(package.join(file), text)?;
        }
    }
    timed(&mut cargo(&package, &target, &["build", "--release"]))?;
    Ok(target.join("release/toolguide-oauth"))
}
