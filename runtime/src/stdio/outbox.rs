//! Messages on their way out. Whatever gathers during one write goes out in the next.

use std::io::Write;
use std::sync::{Condvar, Mutex, MutexGuard};

use rmcp::model::ServerJsonRpcMessage;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

/// With this much unwritten, no more requests are started.
const CONGESTED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Outbox {
    state: Mutex<State>,
    /// Wakes the writer.
    filled: Condvar,
    room_for_threads: Condvar,
    room_for_tasks: Notify,
    broken: CancellationToken,
    ended: CancellationToken,
}

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    writer_waits: bool,
    closed: bool,
}

impl State {
    fn is_congested(&self) -> bool {
        self.bytes.len() >= CONGESTED_BYTES
    }
}

impl Outbox {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Queues one whole message, and tells whether there is room for more.
    pub fn push(&self, message: &ServerJsonRpcMessage) -> bool {
        let mut state = self.state();
        if !state.closed {
            serde_json::to_writer(&mut state.bytes, message).expect("rmcp's messages are JSON");
            state.bytes.push(b'\n');
        }
        let (has_room, wake) = (
            !state.is_congested(),
            std::mem::take(&mut state.writer_waits),
        );
        drop(state);
        if wake {
            self.filled.notify_one();
        }
        has_room
    }

    pub fn has_room(&self) -> bool {
        !self.state().is_congested()
    }

    pub async fn room(&self) {
        loop {
            let drained = self.room_for_tasks.notified();
            if self.has_room() {
                return;
            }
            drained.await;
        }
    }

    pub fn block_for_room(&self) {
        drop(
            self.room_for_threads
                .wait_while(self.state(), |state| state.is_congested()),
        );
    }

    /// Ends once everything is written.
    pub async fn close(&self) {
        self.state().closed = true;
        self.filled.notify_one();
        self.ended.cancelled().await;
    }

    /// Ends when the client has closed its end.
    pub async fn broken(&self) {
        self.broken.cancelled().await;
    }

    /// The writer thread.
    pub fn write_to(&self, mut output: impl Write) {
        let mut batch = Vec::new();
        loop {
            // On a busy machine, this lets more answers gather before the cost of a sleep.
            std::thread::yield_now();
            let waiting = self.filled.wait_while(self.state(), |state| {
                state.writer_waits = state.bytes.is_empty() && !state.closed;
                state.writer_waits
            });
            std::mem::swap(
                &mut batch,
                &mut waiting.expect("nothing panics under this lock").bytes,
            );
            if batch.len() >= CONGESTED_BYTES {
                self.announce_room();
            }
            if batch.is_empty() {
                break;
            }
            if output.write_all(&batch).is_err() {
                *self.state() = State {
                    closed: true,
                    ..State::default()
                };
                self.broken.cancel();
                self.announce_room();
                break;
            }
            batch.clear();
            batch.shrink_to(8 * CONGESTED_BYTES);
        }
        drop(output);
        self.ended.cancel();
    }

    fn announce_room(&self) {
        self.room_for_threads.notify_all();
        self.room_for_tasks.notify_waiters();
    }
}
