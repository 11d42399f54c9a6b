//! Cuts the input into lines, in bounded memory, and answers for those that are no message.

use std::io::{BufRead, BufReader, Read};

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId};

use crate::lifecycle::Limits;
use crate::transport::outline::{Kind, Outline};
use crate::transport::{parse, weigh};

const BUFFER_BYTES: usize = 64 << 10;

pub enum Line {
    /// A message, and the memory that it takes.
    Message(Box<ClientJsonRpcMessage>, usize),
    /// What to tell the client about a line that is not one.
    Refused(ErrorData, Option<RequestId>),
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    limits: Limits,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, limits: Limits) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            line: Vec::new(),
            limits,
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
        let mut outline = Outline::of(&self.line);
        while !ended {
            ended = self.read(BUFFER_BYTES);
            outline.extend(&self.line);
        }
        refuse(&outline, weigh::too_long(&self.limits))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let ended = self.read(self.limits.message_bytes.saturating_add("\r\n".len()));
            if self.line.is_empty() {
                return None;
            }
            let text = self
                .line
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&self.line)
                .trim_ascii();
            let line = if !ended || text.len() > self.limits.message_bytes {
                self.skip_oversized(ended)
            } else if text.is_empty() {
                None
            } else {
                let weight = weigh::weigh(text, &self.limits);
                match weight.and_then(|weight| Ok((parse::message(text, &self.limits)?, weight))) {
                    Ok((message, weight)) => Some(Line::Message(message.into(), weight)),
                    Err(error) => refuse(&Outline::of(text), error),
                }
            };
            if line.is_some() {
                return line;
            }
        }
    }
}

fn refuse(outline: &Outline, error: ErrorData) -> Option<Line> {
    match outline.kind(&error) {
        Kind::Request(id) => Some(Line::Refused(error, id)),
        Kind::Notification => None,
        Kind::Response(id) => Some(Line::Message(
            ClientJsonRpcMessage::error(error, id).into(),
            0,
        )),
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
        let limits = Limits {
            message_bytes: LIMIT,
            ..Limits::default()
        };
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
                Lines::new(Trickle(input.as_bytes(), rng.fork()), limits).map(|line| match line {
                    Line::Message(message, _) => (message.into_request().unwrap().1, true),
                    Line::Refused(_, id) => (id.unwrap(), false),
                });
            assert_eq!(lines.collect::<Vec<_>>(), expected, "{input}");
        }
    }
}
