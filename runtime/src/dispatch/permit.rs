//! Stage two: whether this caller has the scopes, and calls to spare.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rmcp::ErrorData;
use serde_json::json;

use super::Dispatcher;
use crate::tool::output::failure;
use crate::{Context, Outcome};

const INSUFFICIENT_SCOPE: &str = "insufficient_scope";

pub enum Denial {
    /// It lacks one of these scopes.
    Scopes(&'static [&'static str]),
    /// It has used up its calls, as this says.
    Rate(String),
}

impl Dispatcher {
    pub(super) fn permit(
        &self,
        scopes: &'static [&'static str],
        context: &Context,
    ) -> Result<(), Denial> {
        self.has_scopes(scopes, context)?;
        match &self.settings.rate_limit {
            Some(limit) => limit.spend(context.identity().map(|id| id.subject()), Instant::now()),
            None => Ok(()),
        }
    }

    pub(super) fn has_scopes(
        &self,
        scopes: &'static [&'static str],
        context: &Context,
    ) -> Result<(), Denial> {
        let is_local = self.settings.is_local;
        let has = |scope: &&str| {
            context
                .identity()
                .map_or(is_local, |id| id.has_scope(scope))
        };
        scopes
            .iter()
            .all(has)
            .then_some(())
            .ok_or(Denial::Scopes(scopes))
    }
}

impl Denial {
    /// A model can wait, so it is told of a rate limit. Only the client can get more scopes.
    pub fn into_outcome(self) -> Outcome {
        match self {
            Self::Rate(reason) => failure(reason),
            Self::Scopes(_) => Err(self.into()),
        }
    }
}

impl From<Denial> for ErrorData {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Rate(reason) => Self::invalid_request(reason, None),
            Denial::Scopes(scopes) => {
                let scope = scopes.join(" ");
                Self::invalid_request(
                    format!(
                        "This did not run: it needs the scopes `{scope}`. Authorize them first."
                    ),
                    Some(json!({ "error": INSUFFICIENT_SCOPE, "scope": scope })),
                )
            }
        }
    }
}

/// The scopes that `error` asks for, with spaces between them, if it is such a denial.
#[cfg(feature = "http")]
pub fn scopes_needed(error: &ErrorData) -> Option<&str> {
    let data = error.data.as_ref()?;
    data["scope"]
        .as_str()
        .filter(|_| data["error"] == INSUFFICIENT_SCOPE)
}

/// At most `calls` in any span of `per`, for each subject. Callers without one count together.
pub struct RateLimit {
    calls: usize,
    per: Duration,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    recent: HashMap<Option<String>, VecDeque<Instant>>,
    /// The size at which subjects that have gone quiet are next forgotten.
    sweep_at: usize,
}

impl RateLimit {
    pub fn new(calls: u32, per: Duration) -> Self {
        Self {
            calls: calls as usize,
            per,
            log: Mutex::default(),
        }
    }

    fn spend(&self, subject: Option<&str>, now: Instant) -> Result<(), Denial> {
        let Self { calls, per, .. } = *self;
        let counts = |call: &Instant| now.duration_since(*call) < per;
        let mut log = self.log.lock().expect("nothing panics under this lock");
        if log.recent.len() >= log.sweep_at {
            log.recent.retain(|_, made| made.back().is_some_and(counts));
            log.sweep_at = 2 * log.recent.len() + 64;
        }
        let made = log.recent.entry(subject.map(Into::into)).or_default();
        while made.front().is_some_and(|call| !counts(call)) {
            made.pop_front();
        }
        match made.front() {
            Some(&oldest) if made.len() >= calls => {
                let wait = (per - now.duration_since(oldest)).as_secs_f64().ceil();
                Err(Denial::Rate(format!(
                    "This did not run: the rate limit is {calls} calls in {per:?}. \
                     Retry in {wait} s."
                )))
            }
            _ => {
                made.push_back(now);
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_span_holds_more_calls_than_the_limit_and_none_is_refused_below_it() {
        let (mut rng, per) = (fastrand::Rng::with_seed(1), Duration::from_secs(10));
        let limit = RateLimit::new(3, per);
        let (mut now, mut allowed) = (Instant::now(), Vec::<(String, Instant)>::new());
        for _ in 0..3_000 {
            now += Duration::from_millis(rng.u64(..100));
            let subject = rng.u8(..100).to_string();
            let recent = allowed
                .iter()
                .filter(|(by, at)| *by == subject && now - *at < per);
            let expected = recent.count() < 3;
            assert_eq!(limit.spend(Some(&subject), now).is_ok(), expected);
            allowed.extend(expected.then_some((subject, now)));
        }
        assert!(allowed.len() < 2_900);
    }
}
