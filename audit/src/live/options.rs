//! How to reach a live server.

use std::str::FromStr;
use std::time::Duration;

use ureq::http::{HeaderName, HeaderValue};

use super::Error;

/// How to reach a live server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Headers for every HTTP request.
    pub headers: Vec<Header>,
    /// How long each step may take: connecting, the whole list, all the guides, one call. The
    /// default is 30 s.
    pub timeout: Duration,
    /// Whether a started server writes to our standard error. Otherwise the end of what it wrote
    /// is shown if it fails.
    pub show_stderr: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            headers: Vec::new(),
            timeout: Duration::from_secs(30),
            show_stderr: false,
        }
    }
}

/// An HTTP header, parsed from `Name: value`. Its `Debug` form hides the value.
#[derive(Clone, Debug)]
pub struct Header {
    pub(super) name: HeaderName,
    pub(super) value: HeaderValue,
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        let (name, value) = line.split_once(':').ok_or(Error::Header)?;
        let name = name.trim().parse().map_err(|_| Error::Header)?;
        let mut value: HeaderValue = value.trim().parse().map_err(|_| Error::Header)?;
        value.set_sensitive(true);
        Ok(Self { name, value })
    }
}
