//! Finds out which era of the protocol a server speaks.

use std::time::{Duration, Instant};

use serde_json::json;

use super::message::STATELESS_VERSION;
use super::{Client, Error, Options};
use crate::Source;

/// How long a started server may ignore `server/discover` before it is taken for an older one.
const STDIO_PATIENCE: Duration = Duration::from_secs(2);

impl Client {
    /// Starts or reaches the server, and agrees on a protocol revision.
    ///
    /// Over HTTP it prefers 2026-07-28, whose requests any replica can answer. Over stdio it opens
    /// with `initialize`, since older servers may hang or exit on anything else.
    pub fn connect(source: &Source, options: &Options) -> Result<Self, Error> {
        match source {
            Source::Url(_) => Self::connect_stateless_first(source, options),
            _ => Self::connect_in_session_first(source, options),
        }
    }

    /// Like [`connect`](Self::connect), but prefers 2026-07-28 over stdio too. Only then can a
    /// result say what input its tool needs.
    pub fn connect_stateless_first(source: &Source, options: &Options) -> Result<Self, Error> {
        let mut client = Self::open(source, options)?;
        let patience = match client.over_http {
            true => options.timeout / 2,
            false => STDIO_PATIENCE.min(options.timeout / 2),
        };
        match client.discover(Instant::now() + patience) {
            Ok(true) => return Ok(client),
            Err(error @ Error::WantsTerminal { .. }) => return Err(error),
            _ => {}
        }
        // A server that has survived the question need not be started again.
        if !client.over_http {
            match client.initialize(client.deadline()) {
                Err(Error::Ended { .. } | Error::Refused { .. }) => {}
                started => return started.map(|()| client),
            }
        }
        drop(client);
        Self::connect_in_session_first(source, options)
    }

    fn connect_in_session_first(source: &Source, options: &Options) -> Result<Self, Error> {
        let mut client = Self::open(source, options)?;
        let refusal = match client.initialize(client.deadline()) {
            Err(refusal) if refusal.may_be_another_era() => refusal,
            started => return started.map(|()| client),
        };
        drop(client);
        let mut client = Self::open(source, options)?;
        match client.discover(client.deadline()) {
            Ok(_) => Ok(client),
            Err(error @ Error::Version(_)) => Err(error),
            Err(_) => Err(refusal),
        }
    }

    /// Tells whether the server names our stateless revision among its own.
    fn discover(&mut self, deadline: Instant) -> Result<bool, Error> {
        self.version = Some(STATELESS_VERSION.to_owned());
        let result = self
            .request("server/discover", json!({}).into(), deadline)?
            .value;
        self.meet(&result);
        let versions = result["supportedVersions"].as_array();
        Ok(versions.is_some_and(|all| all.iter().any(|version| version == STATELESS_VERSION)))
    }
}
