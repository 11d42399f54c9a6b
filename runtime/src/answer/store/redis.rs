//! The shared store for Redis and Valkey.

use std::fmt;
use std::time::Duration;

use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Client, Cmd, FromRedisValue, cmd};
use tokio::sync::OnceCell;

use super::shared::{AnswerStore, StoreError};
use crate::error::{Error, Result};

/// Keeps answers in a Redis or Valkey server, under keys that start with `toolguide:`.
///
/// It connects on first use, and again whenever the connection is lost.
///
/// ```
/// # fn main() -> toolguide::Result<()> {
/// let store = toolguide::RedisStore::new("redis://127.0.0.1:6379")?;
/// let server = toolguide::server!().answer_limit(32 * 1024).answer_store(store);
/// # Ok(()) }
/// ```
pub struct RedisStore {
    client: Client,
    /// It can only be made inside the runtime that will serve.
    connection: OnceCell<ConnectionManager>,
}

impl RedisStore {
    /// A store for the server at `redis://[[user]:password@]host[:port][/database]`.
    ///
    /// For `rediss://`, depend on the `redis` crate with one of its TLS features.
    ///
    /// # Errors
    ///
    /// If `url` is not such an address.
    pub fn new(url: &str) -> Result<Self> {
        // The address is not quoted, since it can hold a password.
        let client = Client::open(url).map_err(|error| {
            Error::Setting(format!(
                "the address of the answer store cannot be used ({error}); \
                 write it as redis://host:port"
            ))
        })?;
        Ok(Self {
            client,
            connection: OnceCell::new(),
        })
    }

    async fn send<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, StoreError> {
        let connect = async || {
            // The caller has a time limit that grows with the answer, and a call is waiting.
            let config = ConnectionManagerConfig::new()
                .set_response_timeout(None)
                .set_number_of_retries(0);
            ConnectionManager::new_lazy_with_config(self.client.clone(), config)
        };
        let mut connection = self.connection.get_or_try_init(connect).await?.clone();
        // A lost connection is only found, and replaced, by using it. Each command can be repeated.
        let reply = match command.query_async(&mut connection).await {
            Err(error) if error.is_io_error() => command.query_async(&mut connection).await,
            reply => reply,
        };
        Ok(reply?)
    }
}

impl AnswerStore for RedisStore {
    async fn put(&self, key: &str, answer: Vec<u8>, keep: Duration) -> Result<(), StoreError> {
        let mut set = cmd("SET");
        set.arg(key).arg(answer).arg("PX").arg(millis(keep));
        self.send(&set).await
    }

    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.send(cmd("GET").arg(key)).await
    }

    async fn renew(&self, key: &str, keep: Duration) -> Result<(), StoreError> {
        self.send(cmd("PEXPIRE").arg(key).arg(millis(keep))).await
    }
}

/// Redis refuses a time of 0, and one that overflows its clock.
fn millis(keep: Duration) -> u64 {
    keep.as_millis().clamp(1, 1 << 53) as u64
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").finish_non_exhaustive()
    }
}
