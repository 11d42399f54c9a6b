//! Explains an HTTP status in the server's own words, less any credential that they quote.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use ureq::http::response::Parts;
use url::Url;

use crate::escape::shorten;
use crate::live::error::{Error, excerpt};
use crate::live::options::Header;

/// A word that shares this many bytes with a credential is hidden, since servers quote parts of keys.
const SHARED_BYTES: usize = 6;
/// The words of a credential that are not secret.
const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

/// The words, in lower case, of everything that the user gave us to send.
pub(super) struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(url: &Url, headers: &[Header]) -> Self {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut values = Vec::from_iter(
            headers
                .iter()
                .map(|header| String::from_utf8_lossy(header.value.as_bytes()).into_owned()),
        );
        let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
        let query = pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let login = url.password().or(Some(url.username()));
        values.extend(
            query
                .chain(login)
                .flat_map(|value| [value.to_owned(), decoded(value)]),
        );
        if url.authority().contains('@') {
            let password = url.password().unwrap_or_default();
            values.push(BASE64_STANDARD.encode(format!("{}:{password}", url.username())));
        }
        let words = values.iter().flat_map(|value| value.split(is_separator));
        let words = words.map(str::to_lowercase);
        Self(
            words
                .filter(|word| !word.is_empty() && !SCHEMES.contains(&word.as_str()))
                .collect(),
        )
    }

    /// The start of `text`, with each word that quotes a secret hidden.
    pub fn hide(&self, text: &str) -> String {
        let quotes_one = |word: &str| {
            let word = word.to_lowercase();
            let shares = |secret: &String| {
                let mut runs = secret.as_bytes().windows(SHARED_BYTES);
                runs.any(|run| word.as_bytes().windows(SHARED_BYTES).any(|own| own == run))
            };
            self.0
                .iter()
                .any(|secret| secret == word.trim_end_matches('.') || shares(secret))
        };
        let mut out = String::new();
        for piece in shorten(text, 2_000).split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            out += if quotes_one(word) { "[hidden]" } else { word };
            out += &piece[word.len()..];
        }
        out
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\"'`,:;=&?()[]{}<>".contains(c)
}

/// The error for a response that holds no message.
pub(super) fn refusal(head: &Parts, body: &str, secrets: &Secrets) -> Error {
    let status = head.status.as_u16();
    let challenge = head
        .headers
        .get("www-authenticate")
        .and_then(|value| value.to_str().ok());
    let reason = reason(body);
    let mut hint = match status {
        403 if challenge.is_some() => "the token may lack a scope",
        403 if reason.is_some() => "it does not allow this request",
        403 => "it does not allow this host name, this address or this token",
        401 => "give it a valid token with --header 'Authorization: Bearer TOKEN'",
        404 | 405 | 200..300 => {
            "this is not a Streamable HTTP endpoint (its path is often /mcp; the older /sse \
             transport is not supported)"
        }
        429 => "it is limiting requests, so try again later",
        _ => "its log may say why",
    }
    .to_owned();
    for (label, text) in [
        ("It says", reason.as_deref()),
        ("WWW-Authenticate", challenge),
    ] {
        hint.extend(text.map(|text| format!("\n{label}: {}", excerpt(&secrets.hide(text)))));
    }
    Error::Status { status, hint }
}

/// The message in a body of JSON or plain text. A page is too noisy to quote.
fn reason(body: &str) -> Option<String> {
    let body = shorten(body.trim(), 16_384);
    let json: Value = serde_json::from_str(&body).unwrap_or_default();
    let members = [
        "/error/message",
        "/error_description",
        "/message",
        "/detail",
        "/error",
    ];
    let message = members
        .into_iter()
        .find_map(|at| json.pointer(at)?.as_str());
    let text = message.unwrap_or(&body);
    (!text.is_empty() && !text.starts_with('<')).then(|| text.to_owned())
}
