//! The sessions that are kept, and which of them makes way for a new one.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use uuid::Uuid;

use super::headers::{self, SESSION};
use super::refusal::Refusal;
use super::session::{Session, not_found, owner};

type Kept = HashMap<Uuid, Arc<Session>>;

pub struct Sessions {
    most: usize,
    idle_limit: Duration,
    kept: Mutex<Kept>,
}

impl Sessions {
    pub fn new(most: usize, idle_limit: Duration) -> Self {
        Self {
            most,
            idle_limit,
            kept: Mutex::default(),
        }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().expect("nothing panics under this lock")
    }

    /// The session that `request` names, if it is this caller's.
    pub fn find(&self, request: &Parts) -> Result<Arc<Session>, Refusal> {
        let id = id(request)?;
        let session = self.kept().get(&id).cloned();
        let session = session.filter(|it| it.owner.as_deref() == owner(request) && self.lives(it));
        session
            .inspect(|session| session.touch())
            .ok_or_else(not_found)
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
        let mut ended = Vec::from_iter(kept.extract_if(|_, old| !self.lives(old)));
        while kept.values().map(|old| old.size).sum::<usize>() + session.size > self.most
            && let Some(id) = least_missed(&kept, &session)
        {
            ended.extend(kept.remove_entry(&id));
        }
        kept.insert(id, session.into());
        drop(kept);
        ended.iter().for_each(|(_, session)| session.end());
        HeaderValue::try_from(id.to_string()).expect("a UUID is ASCII")
    }

    fn lives(&self, session: &Session) -> bool {
        session.last_used().elapsed() < self.idle_limit || session.is_in_use()
    }
}

/// The longest unused session of whoever has the most, so that nobody can push others out.
fn least_missed(kept: &Kept, new: &Session) -> Option<Uuid> {
    let mut shares = HashMap::new();
    for session in kept.values().map(|session| &**session).chain([new]) {
        *shares.entry(&session.owner).or_insert(0) += session.size;
    }
    let rank = |it: &Session| (Reverse(shares[&it.owner]), it.is_in_use(), it.last_used());
    let least = kept.iter().min_by_key(|(_, session)| rank(session));
    least.map(|(id, _)| *id)
}

fn id(request: &Parts) -> Result<Uuid, Refusal> {
    let sent = headers::single(&request.headers, &SESSION).map_err(Refusal::bad_request)?;
    let sent = sent.ok_or_else(|| {
        let reason = "send `initialize` first, and then its `Mcp-Session-Id` with every request";
        Refusal::new(StatusCode::BAD_REQUEST, reason)
    })?;
    sent.parse().map_err(|_| not_found())
}
