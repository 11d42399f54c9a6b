//! Reads a resource's arguments back from a URI.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use toolguide_rules::{UriPiece, UriTemplate};

use crate::json::Object;

pub struct Route {
    pieces: Vec<UriPiece<'static>>,
    pattern: Regex,
}

impl Route {
    pub fn new(uri: &'static str) -> Result<Self, String> {
        let pieces = Vec::from_iter(UriTemplate::parse(uri).map_err(|it| it.to_string())?);
        let parts = pieces.iter().map(|piece| match piece {
            UriPiece::Text(text) => regex_lite::escape(text),
            UriPiece::Segment(_) => "([^/?#]+)".into(),
            UriPiece::Path(_) => "((?s).*)".into(),
        });
        let pattern = Regex::new(&format!("^{}$", String::from_iter(parts)));
        let pattern = pattern.map_err(|error| error.to_string())?;
        Ok(Self { pieces, pattern })
    }

    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        self.pieces.iter().filter_map(|piece| piece.variable())
    }

    /// Of two routes that match a URI, the lesser serves it. Equal ones match the same URIs.
    pub fn rank(&self) -> impl Ord + use<> {
        let (mut text, mut paths) = (0, 0);
        for piece in &self.pieces {
            match piece {
                UriPiece::Text(literal) => text += literal.len(),
                UriPiece::Path(_) => paths += 1,
                UriPiece::Segment(_) => {}
            }
        }
        let is_template = self.variables().next().is_some();
        (is_template, Reverse(text), paths, self.pattern.to_string())
    }

    /// The variables, if `uri` matches, or why one of them is refused.
    pub fn read(&self, uri: &str) -> Option<Result<Object, String>> {
        // Most routes part from a URI within their first piece, which is quick to tell.
        if matches!(self.pieces[..], [UriPiece::Text(start), ..] if !uri.starts_with(start)) {
            return None;
        }
        let found = self.pattern.captures(uri)?;
        let values = self.variables().zip(found.iter().skip(1).flatten());
        let arguments =
            values.map(
                |(name, value)| match decoded(value.as_str(), &uri[..value.start()]) {
                    Ok(value) => Ok((name.into(), value.into())),
                    Err(reason) => Err(format!("`{name}` {reason}.")),
                },
            );
        Some(arguments.collect())
    }
}

/// A variable's value, unless it could lead out of the folder that a function joins it to.
fn decoded(sent: &str, before: &str) -> Result<String, &'static str> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let value = percent_decode_str(sent).decode_utf8();
    let value = value.map_err(|_| "is not UTF-8 once it is percent-decoded")?;
    if value.split(SEPARATORS).any(|segment| segment == "..") {
        return Err("has a `..` segment; name the resource directly");
    }
    if value.starts_with(SEPARATORS) && !(sent.starts_with('/') && path_follows(before)) {
        return Err("starts with a slash, as an absolute path does; remove it");
    }
    Ok(value.into_owned())
}

/// Whether a URI's own path, which starts with a slash, comes right after `before`.
fn path_follows(before: &str) -> bool {
    match before.split_once("://") {
        Some((scheme, "")) => scheme == "file",
        Some((_, host)) => !host.contains(['/', '?', '#']),
        None => before == "file:",
    }
}
