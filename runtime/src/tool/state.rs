//! Values that the server holds and lends to its tools.

use std::ops::Deref;
use std::sync::Arc;

/// A parameter that receives the value given to [`Server::state`](crate::Server::state).
///
/// It is not advertised. A server that lacks the value stops at start.
///
/// ```
/// use std::sync::atomic::{AtomicU64, Ordering};
/// use toolguide::{State, mcp_tool};
///
/// /// Counts its calls.
/// #[mcp_tool]
/// fn count(calls: State<AtomicU64>) -> u64 {
///     calls.fetch_add(1, Ordering::Relaxed) + 1
/// }
///
/// let server = toolguide::server!().state(AtomicU64::new(0));
/// assert_eq!(count(State::new(AtomicU64::new(41))), 42);
/// ```
#[derive(Debug)]
pub struct State<T>(Arc<T>);

impl<T> State<T> {
    /// Makes a state of its own, to call a tool's function from a test.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> From<Arc<T>> for State<T> {
    fn from(value: Arc<T>) -> Self {
        Self(value)
    }
}

impl<T> Clone for State<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
