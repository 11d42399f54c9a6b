//! The signed state that a client carries from a question to its answer. Any process that has the
//! key can check it, and it fits only the call that it was issued for.

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use rmcp::model::{JsonObject, RequestStateCodec, RequestStateError, SealOptions};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// How long a user has to answer.
pub const PATIENCE: Duration = Duration::from_secs(10 * 60);
const MAX_SPENT: usize = 65_536;

#[derive(Default)]
pub struct Approvals {
    /// A random key is made on first use, unless one was given.
    codec: OnceLock<RequestStateCodec>,
    /// The newest states that this process has redeemed.
    spent: Mutex<BTreeSet<Serial>>,
}

/// When a state was issued, in milliseconds since 1970, and a random number.
type Serial = (u64, u64);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Asked,
    /// The user has approved, and the tool has asked for more, with this state of its own.
    Approved(Option<String>),
}

#[derive(Debug, PartialEq)]
pub enum Invalid {
    /// It has expired or been used, so the user must be asked again.
    Stale,
    /// It is forged, or was issued for another call or with another key.
    Foreign,
}

/// What a state is for. It is signed with the state, and not sent.
pub struct Binding(String);

impl Binding {
    pub fn new(
        server: &str,
        tool: &str,
        subject: Option<&str>,
        arguments: Option<&JsonObject>,
    ) -> Self {
        let mut call = json!(["toolguide/confirm", server, tool, subject, arguments]);
        // A client may repeat a call with its members in another order.
        call.sort_all_objects();
        Self(call.to_string())
    }
}

impl Approvals {
    /// `None` if `key` is too short.
    pub fn with_key(key: &[u8]) -> Option<Self> {
        Some(Self {
            codec: RequestStateCodec::try_new(key).ok()?.into(),
            ..Self::default()
        })
    }

    pub fn issue(&self, step: Step, binding: &Binding) -> String {
        self.issue_for(PATIENCE, step, binding)
    }

    fn issue_for(&self, ttl: Duration, step: Step, binding: &Binding) -> String {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let serial: Serial = (now.as_millis() as u64, u64::from_ne_bytes(random()));
        let options = SealOptions::new()
            .associated_data(binding.0.as_bytes())
            .ttl(ttl);
        (self.codec()).seal_with(json!([serial, step]).to_string().as_bytes(), &options)
    }

    /// Reads `state` and uses it up.
    pub fn redeem(&self, state: &str, binding: &Binding) -> Result<Step, Invalid> {
        let opened = self.codec().open_json_with(state, binding.0.as_bytes());
        let (serial, step): (Serial, Step) = opened.map_err(|error| match error {
            RequestStateError::Expired => Invalid::Stale,
            _ => Invalid::Foreign,
        })?;
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = spent.insert(serial);
        // A state that is older than all that are remembered may have been used, and forgotten.
        let is_too_old = spent.len() > MAX_SPENT && spent.pop_first() == Some(serial);
        (is_new && !is_too_old)
            .then_some(step)
            .ok_or(Invalid::Stale)
    }

    fn codec(&self) -> &RequestStateCodec {
        (self.codec).get_or_init(|| RequestStateCodec::new_unchecked(random::<32>()))
    }
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binding() -> Binding {
        Binding::new("tasks", "delete", None, None)
    }

    #[test]
    fn a_state_expires() {
        let approvals = Approvals::default();
        let state = approvals.issue_for(Duration::ZERO, Step::Asked, &binding());
        std::thread::sleep(Duration::from_millis(2));
        assert_eq!(approvals.redeem(&state, &binding()), Err(Invalid::Stale));
    }

    #[test]
    fn a_used_state_stays_used_when_it_is_crowded_out() {
        let approvals = Approvals::default();
        let state = approvals.issue(Step::Asked, &binding());
        assert_eq!(approvals.redeem(&state, &binding()), Ok(Step::Asked));
        *approvals.spent.lock().unwrap() = (0..MAX_SPENT as u64).map(|n| (u64::MAX, n)).collect();
        assert_eq!(approvals.redeem(&state, &binding()), Err(Invalid::Stale));
        assert_eq!(approvals.spent.lock().unwrap().len(), MAX_SPENT);
    }
}
