//! The sessions that are kept, and which of them makes way for a new one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use uuid::Uuid;

use super::headers::{self, SESSION};
use super::refusal::Refusal;
use super::session::{Session, not_found, owner};

pub struct Sessions {
    most: usize,
    idle_limit: Duration,
    kept: Mutex<HashMap<Uuid, Kept>>,
}

struct Kept {
    session: Arc<Session>,
    last_used: Instant,
}

impl Sessions {
    pub fn new(most: usize, idle_limit: Duration) -> Self {
        Self {
            most,
            idle_limit,
            kept: Mutex::default(),
        }
    }

    fn kept(&self) -> MutexGuard<'_, HashMap<Uuid, Kept>> {
        self.kept.lock().expect("nothing panics under this lock")
    }

    /// The session that `request` names, if it is this caller's.
    pub fn find(&self, request: &Parts) -> Result<Arc<Session>, Refusal> {
        let id = id(request)?;
        match self.kept().get_mut(&id) {
            Some(kept) if kept.session.owner.as_deref() == owner(request) && self.lives(kept) => {
                kept.last_used = Instant::now();
                Ok(kept.session.clone())
            }
            _ => Err(not_found()),
        }
    }

    pub fn remove(&self, request: &Parts) -> Result<(), Refusal> {
        self.find(request)?.end();
        let id = id(request)?;
        self.kept().remove(&id);
        Ok(())
    }

    /// Keeps `session`, and gives its id.
    pub fn add(&self, session: Session) -> HeaderValue {
        let (id, mut kept) = (Uuid::new_v4(), self.kept());
        let mut ended = Vec::from_iter(
            kept.extract_if(|_, kept| !self.lives(kept))
                .map(|(_, kept)| kept),
        );
        let total =
            |kept: &HashMap<_, Kept>| kept.values().map(|kept| kept.session.size).sum::<usize>();
        while total(&kept) + session.size > self.most
            && let Some(id) = least_missed(&kept, &session)
        {
            ended.extend(kept.remove(&id));
        }
        let (session, last_used) = (Arc::new(session), Instant::now());
        kept.insert(id, Kept { session, last_used });
        drop(kept);
        ended.iter().for_each(|kept| kept.session.end());
        HeaderValue::try_from(id.to_string()).expect("a UUID is ASCII")
    }

    fn lives(&self, kept: &Kept) -> bool {
        kept.last_used.elapsed() < self.idle_limit || kept.session.is_in_use()
    }
}

/// The longest unused session of whoever has the most, so that nobody can push others out.
fn least_missed(kept: &HashMap<Uuid, Kept>, new: &Session) -> Option<Uuid> {
    let mut shares = HashMap::new();
    for session in kept.values().map(|kept| &*kept.session).chain([new]) {
        *shares.entry(&session.owner).or_insert(0) += session.size;
    }
    let rank = |Kept { session, last_used }: &Kept| {
        let share = std::cmp::Reverse(shares[&session.owner]);
        (share, session.is_in_use(), *last_used)
    };
    kept.iter()
        .min_by_key(|(_, kept)| rank(kept))
        .map(|(id, _)| *id)
}

fn id(request: &Parts) -> Result<Uuid, Refusal> {
    let sent = headers::single(&request.headers, &SESSION).map_err(Refusal::bad_request)?;
    let sent = sent.ok_or_else(|| {
        let reason = "send `initialize` first, and then its `Mcp-Session-Id` with every request";
        Refusal::new(StatusCode::BAD_REQUEST, reason)
    })?;
    sent.parse().map_err(|_| not_found())
}
