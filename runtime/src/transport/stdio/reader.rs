//! Cuts the input into lines, in bounded memory, and answers for those that are no message.

use std::io::{BufRead, BufReader, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};
use serde::Deserialize;
use serde_json::Value;

use super::parse;

const BUFFER_BYTES: usize = 64 << 10;

pub enum Line {
    /// A message, and its size.
    Message(Box<ClientJsonRpcMessage>, usize),
    /// What to tell the client about a line that is not one.
    Refused(ErrorData, Option<RequestId>),
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    most_bytes: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, most_bytes: usize) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            line: Vec::new(),
            most_bytes,
        }
    }

    /// Reads up to a line break or `most` bytes, and tells whether the line has ended.
    fn read(&mut self, most: usize) -> bool {
        self.line.clear();
        self.line.shrink_to(4 << 20);
        // To the session, input that cannot be read has ended.
        let _ = self
            .input
            .by_ref()
            .take(most as u64)
            .read_until(b'\n', &mut self.line);
        self.line.len() < most || self.line.ends_with(b"\n")
    }

    fn skip_oversized(&mut self, mut ended: bool) -> Option<Line> {
        let mut outline = Outline::default();
        outline.extend(&self.line);
        while !ended {
            ended = self.read(BUFFER_BYTES);
            outline.extend(&self.line);
        }
        let reason = format!(
            "the message is over the limit of {} bytes; send less at a time",
            self.most_bytes
        );
        outline.refuse(ErrorData::invalid_request(reason, None))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let ended = self.read(self.most_bytes.saturating_add("\r\n".len()));
            if self.line.is_empty() {
                return None;
            }
            let text = self
                .line
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&self.line)
                .trim_ascii();
            let line = if !ended || text.len() > self.most_bytes {
                self.skip_oversized(ended)
            } else if text.is_empty() {
                None
            } else {
                match parse::message(text) {
                    Ok(message) => Some(Line::Message(message.into(), text.len())),
                    Err(error) => {
                        let mut outline = Outline::default();
                        outline.extend(text);
                        outline.refuse(error)
                    }
                }
            };
            if line.is_some() {
                return line;
            }
        }
    }
}

/// The outermost object of a message with everything nested in it left out.
///
/// A refusal needs the message's `id`, which some clients write last.
#[derive(Default)]
struct Outline {
    text: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Outline {
    const MOST_BYTES: usize = 4_096;

    fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                b'\\' => self.escaped = self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b' ' | b'\t' => continue,
                _ => {}
            }
            if before.min(self.depth) <= 1 && self.text.len() < Self::MOST_BYTES {
                self.text.push(byte);
            }
        }
    }

    fn refuse(self, error: ErrorData) -> Option<Line> {
        let outline: Value = serde_json::from_slice(&self.text).unwrap_or_default();
        let has = |key| outline.get(key).is_some();
        let id = RequestId::deserialize(&outline["id"]).ok();
        if outline["method"].is_string()
            && !has("id")
            && error.code != rmcp::model::ErrorCode::PARSE_ERROR
        {
            // A notification is never answered.
            None
        } else if !has("method") && (has("result") || has("error")) {
            // Nor is a response. The tool that waits for it gets the error.
            Some(Line::Message(
                ClientJsonRpcMessage::error(error, id).into(),
                0,
            ))
        } else {
            Some(Line::Refused(error, id))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Hands out its bytes a few at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], fastrand::Rng);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            let most = buffer.len().min(self.1.usize(1..40));
            self.0.read(&mut buffer[..most])
        }
    }

    #[test]
    fn every_request_is_passed_on_or_refused_under_its_own_id() {
        const LIMIT: usize = 120;
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (mut input, mut expected) = (String::new(), Vec::new());
            for id in 0..rng.i64(1..8) {
                let noise = ["\"", "\\", "{", "]", "é", "\n", "\"id\":9", " "];
                let text: String = (0..rng.usize(..30))
                    .map(|_| rng.choice(noise).unwrap())
                    .collect();
                let params = json!({ "name": "t", "arguments": { "id": [text] } });
                let line =
                    json!({ "method": "tools/call", "params": params, "jsonrpc": "2.0", "id": id })
                        .to_string();
                expected.push((RequestId::Number(id), line.len() <= LIMIT));
                input += rng.choice(["", "\n", "\r\n"]).unwrap();
                input += &line;
                input += rng.choice(["\n", "\r\n"]).unwrap();
            }
            let input = if rng.bool() { input.trim_end() } else { &input };
            let lines =
                Lines::new(Trickle(input.as_bytes(), rng.fork()), LIMIT).map(|line| match line {
                    Line::Message(message, _) => (message.into_request().unwrap().1, true),
                    Line::Refused(_, id) => (id.unwrap(), false),
                });
            assert_eq!(lines.collect::<Vec<_>>(), expected, "{input}");
        }
    }
}
