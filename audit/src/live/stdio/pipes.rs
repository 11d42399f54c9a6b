//! Reads a started server's output by lines, and keeps what may explain a failure.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Arc, Mutex};

use super::process::lock;
use crate::live::error::excerpt;

const STDERR_LINES_KEPT: usize = 12;
const UNFINISHED_BYTES_KEPT: usize = 400;

/// The start of the line that a pipe has stopped in. A prompt is such a line.
#[derive(Clone, Default)]
pub(super) struct Unfinished(Arc<Mutex<Vec<u8>>>);

impl Unfinished {
    /// `pipe`, with what passes through it watched.
    pub fn watch<R: Read>(&self, pipe: R) -> Watched<R> {
        Watched(pipe, self.clone())
    }

    pub fn text(&self) -> Option<String> {
        Some(excerpt(&plain(&lock(&self.0)))).filter(|text| !text.is_empty())
    }
}

pub(super) struct Watched<R>(R, Unfinished);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        let mut kept = lock(&self.1.0);
        let mut last_line = &buffer[..read];
        if last_line.contains(&b'\n') {
            let mut lines = last_line.rsplit(|&byte| byte == b'\n');
            last_line = lines.next().unwrap_or_default();
            kept.clear();
        }
        let room = UNFINISHED_BYTES_KEPT - kept.len();
        kept.extend(last_line.iter().take(room));
        Ok(read)
    }
}

/// `bytes` as text without colours.
fn plain(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&anstream::adapter::strip_bytes(bytes).into_vec()).into_owned()
}

/// The lines of `pipe`. One that is longer than `limit` comes in pieces.
pub(super) fn lines(pipe: impl Read, limit: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let read = pipe
            .by_ref()
            .take(limit as u64)
            .read_until(b'\n', &mut line)
            .ok()?;
        (read > 0).then_some(line)
    })
}

/// Keeps the last lines of `pipe`, without the stack frames that would push the message out.
pub(super) fn keep_last_lines(pipe: impl Read, kept: &Mutex<VecDeque<String>>) {
    let (mut in_backtrace, mut in_line) = (false, false);
    for piece in lines(pipe, 4096) {
        if std::mem::replace(&mut in_line, !piece.ends_with(b"\n")) {
            continue;
        }
        let line = plain(&piece);
        let (text, is_indented) = (line.trim(), line.starts_with([' ', '\t']));
        // Rust's frames need their heading: the causes of an error are numbered in the same way.
        in_backtrace = text.eq_ignore_ascii_case("stack backtrace:")
            || (in_backtrace && (is_indented || text.contains("RUST_BACKTRACE")));
        // As JavaScript, Java and .NET write them.
        let is_frame = is_indented && text.starts_with("at ") && text.contains([':', '(']);
        if in_backtrace || is_frame || text.is_empty() {
            continue;
        }
        let mut kept = lock(kept);
        if kept.len() == STDERR_LINES_KEPT {
            kept.pop_front();
        }
        kept.push_back(excerpt(text));
    }
}
