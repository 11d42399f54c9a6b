//! Calls a tool. Arguments and results keep their numbers as they were written.

use std::collections::HashMap;
use std::str::FromStr;
use std::time::{Duration, Instant};

use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::message::{Incoming, Params, asks_for_input, describe_request};
use super::{Client, Error};
use crate::manifest::{self, json};
use crate::{Progress, Tool};

/// How long a started server gets to finish a call that has timed out.
const WRITE_GRACE: Duration = Duration::from_secs(10);
/// How long it may take to deliver a cancellation.
const CANCELLING: Duration = Duration::from_secs(2);

/// A call's arguments: a JSON object, which is sent as it was typed. The default is `{}`.
#[derive(Clone, Debug)]
pub struct Arguments(Box<RawValue>);

impl Default for Arguments {
    fn default() -> Self {
        "{}".parse().expect("it is an object")
    }
}

impl FromStr for Arguments {
    type Err = manifest::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let value = json::parse(text).map_err(|error| manifest::Error::json(error, 0))?;
        if !value.is_object() {
            return Err(manifest::Error::Entry {
                place: json::kind(&value).into(),
                problem: "is not an object",
            });
        }
        // Over stdio a message is one line. Valid JSON has line breaks only between its tokens.
        let line = RawValue::from_string(text.replace(['\n', '\r'], " "));
        Ok(Self(line.expect("it has been parsed")))
    }
}

/// What a tool answered, its own failure included. It serializes as it was sent.
#[derive(Clone, Debug)]
pub struct CallResult {
    value: Value,
    sent: Box<RawValue>,
}

impl CallResult {
    fn new(response: Incoming) -> Self {
        let members = serde_json::from_str::<HashMap<String, Box<RawValue>>>(&response.text);
        let sent = members.ok().and_then(|mut all| all.remove("result"));
        Self {
            value: response.value,
            sent: sent.expect("the result was parsed from this text"),
        }
    }

    /// The result, with its numbers rounded to 64 bits.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Its `structuredContent`, as it was sent.
    pub fn structured(&self) -> Option<impl Serialize> {
        let members: HashMap<String, &RawValue> = serde_json::from_str(self.sent.get()).ok()?;
        Some(Verbatim(
            self.value.get("structuredContent")?,
            members.get("structuredContent")?,
        ))
    }

    /// Whether the tool reports an error.
    pub fn is_error(&self) -> bool {
        self.value["isError"] == true
    }

    /// A sentence on what the tool asks for, if it needs input before it can finish.
    pub fn needed_input(&self) -> Option<String> {
        let requests = self.value["inputRequests"]
            .as_object()
            .into_iter()
            .flatten();
        let requests = Vec::from_iter(requests.take(10).map(|(_, asked)| describe_request(asked)));
        (self.value["resultType"] == "input_required").then(|| match requests.is_empty() {
            true => asks_for_input("to be called again with its `requestState`"),
            false => asks_for_input(&requests.join("; ")),
        })
    }
}

impl Serialize for CallResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Verbatim(&self.value, &self.sent).serialize(serializer)
    }
}

/// A value and the text that it was parsed from, which has the digits of its numbers.
struct Verbatim<'a>(&'a Value, &'a RawValue);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(_) => self.1.serialize(serializer),
            Value::Array(items) => {
                let sent: Vec<&RawValue> =
                    serde_json::from_str(self.1.get()).map_err(S::Error::custom)?;
                serializer.collect_seq(
                    items
                        .iter()
                        .zip(sent)
                        .map(|(item, sent)| Verbatim(item, sent)),
                )
            }
            Value::Object(members) => {
                let sent: HashMap<String, &RawValue> =
                    serde_json::from_str(self.1.get()).map_err(S::Error::custom)?;
                serializer.collect_map(
                    members
                        .iter()
                        .map(|(key, member)| (key, Verbatim(member, sent[key]))),
                )
            }
            other => other.serialize(serializer),
        }
    }
}

impl Client {
    /// Calls a tool.
    ///
    /// A call that times out is cancelled. It may be a write, which must not be cut in half, so a
    /// server that was started then gets ten seconds to finish and exit. It answers nothing more.
    pub fn call(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        progress: Progress,
    ) -> Result<CallResult, Error> {
        // Only its schema tells which arguments must be repeated in headers.
        let tools = match self.over_http && self.is_stateless() {
            true => self.tools(progress)?.tools,
            false => Vec::new(),
        };
        let listed = tools.iter().find(|listed| listed.name() == tool);
        progress("waiting for the tool", 0, None);
        let called = self.call_or_cancel(tool, arguments, listed.and_then(Tool::input_schema));
        if let Err(Error::Timeout { .. }) = called {
            progress("cancelled; letting the server finish", 0, None);
            let server = match self.transport.let_finish(Instant::now() + WRITE_GRACE) {
                Some(true) => "the server has exited".into(),
                Some(false) => format!("the server was killed {WRITE_GRACE:?} later"),
                None => "the server may still be running it".into(),
            };
            self.warnings.push(format!(
                "the call was cancelled, and {server}. If the tool writes, it may have done all or \
                 part of its work: check before you repeat it"
            ));
        }
        called
    }

    /// Calls a tool, and on a timeout only cancels it, so that other calls can follow.
    pub(crate) fn call_or_cancel(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        input_schema: Option<&Value>,
    ) -> Result<CallResult, Error> {
        let params = Params {
            arguments: Some(&arguments.0),
            input_schema,
            members: json!({"name": tool}),
        };
        let response = self.request("tools/call", params, self.deadline());
        // Stateless HTTP has no such message: to close the stream is to cancel.
        if matches!(response, Err(Error::Timeout { .. }))
            && !(self.over_http && self.is_stateless())
        {
            let params = json!({"requestId": self.last_id, "reason": "timed out"});
            // The timeout is the failure to report, whatever becomes of this.
            let _ = self.notify(
                "notifications/cancelled",
                params,
                Instant::now() + CANCELLING,
            );
        }
        response.map(CallResult::new)
    }
}
