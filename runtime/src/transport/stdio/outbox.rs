//! Messages on their way out. Whatever gathers during one write goes out in the next.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use rmcp::model::ServerJsonRpcMessage;
use tokio::sync::Notify;

use super::streams::write_at_once;
use crate::lifecycle::{Admission, Unsent};
use crate::transport::write::write;

/// With this much unwritten, no more requests are started.
const CONGESTED_BYTES: usize = 1 << 20;

pub struct Outbox {
    admission: Arc<Admission>,
    state: Mutex<State>,
    /// Wakes the writer.
    filled: Condvar,
    room_for_threads: Condvar,
    room_for_tasks: Notify,
}

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    /// The same bytes, as the lifecycle counts them.
    unsent: Option<Unsent>,
    /// The output, which the writer leaves here between its writes.
    idle_output: Option<File>,
    writer_waits: bool,
    closed: bool,
}

impl State {
    fn is_congested(&self) -> bool {
        self.bytes.len() >= CONGESTED_BYTES
    }
}

impl Outbox {
    pub fn new(admission: Arc<Admission>) -> Self {
        Self {
            admission,
            state: Mutex::default(),
            filled: Condvar::new(),
            room_for_threads: Condvar::new(),
            room_for_tasks: Notify::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    /// Queues one whole message, and tells whether there is room for more.
    pub fn push(&self, message: &ServerJsonRpcMessage) -> bool {
        self.hand_over(self.append(message))
    }

    /// Sends a message that no other is about to join. Waking the writer would take
    /// longer than the whole call did, so this thread writes if it can.
    pub fn push_alone(&self, message: &ServerJsonRpcMessage) {
        let mut state = self.append(message);
        match &state.idle_output {
            Some(output) if write_at_once(output, &state.bytes) => {
                state.bytes.clear();
                state.unsent = None;
            }
            _ => _ = self.hand_over(state),
        }
    }

    fn append(&self, message: &ServerJsonRpcMessage) -> MutexGuard<'_, State> {
        let mut state = self.state();
        if !state.closed {
            let before = state.bytes.len();
            write(&mut state.bytes, message);
            state.bytes.push(b'\n');
            let added = state.bytes.len() - before;
            state
                .unsent
                .get_or_insert_with(|| self.admission.unsent(0))
                .grow(added);
        }
        state
    }

    fn hand_over(&self, mut state: MutexGuard<'_, State>) -> bool {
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

    /// Ends the writer once everything is written.
    pub fn close(&self) {
        self.state().closed = true;
        self.filled.notify_one();
    }

    /// The writer thread. It fails when the client has closed its end.
    pub fn write_to(&self, mut output: File) -> io::Result<()> {
        let mut batch = Vec::new();
        loop {
            // On a busy machine, this lets more answers gather before the cost of a sleep.
            std::thread::yield_now();
            let mut state = self.state();
            state.idle_output = Some(output);
            let waiting = self.filled.wait_while(state, |state| {
                state.writer_waits = state.bytes.is_empty() && !state.closed;
                state.writer_waits
            });
            let mut state = waiting.expect("nothing panics under this lock");
            output = state.idle_output.take().expect("only the writer takes it");
            std::mem::swap(&mut batch, &mut state.bytes);
            let _unsent = state.unsent.take();
            drop(state);
            if batch.len() >= CONGESTED_BYTES {
                self.announce_room();
            }
            if batch.is_empty() {
                return Ok(());
            }
            if let Err(error) = output.write_all(&batch) {
                *self.state() = State {
                    closed: true,
                    ..State::default()
                };
                self.announce_room();
                return Err(error);
            }
            batch.clear();
            batch.shrink_to(8 * CONGESTED_BYTES);
        }
    }

    fn announce_room(&self) {
        self.room_for_threads.notify_all();
        self.room_for_tasks.notify_waiters();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::thread;
    use std::time::Duration;

    use rmcp::ErrorData;
    use rmcp::model::RequestId;

    use super::*;

    fn fill_then_read(input: impl Read + Send + 'static, output: OwnedFd) {
        let outbox = Arc::new(Outbox::new(Admission::new(
            Default::default(),
            Default::default(),
        )));
        let (writer, sender) = (outbox.clone(), outbox.clone());
        thread::spawn(move || writer.write_to(output.into()));

        let (done, sent) = std::sync::mpsc::channel();
        thread::spawn(move || {
            let (mut rng, mut expected) = (fastrand::Rng::with_seed(1), String::new());
            while sender.state().idle_output.is_none() {
                thread::yield_now();
            }
            for id in 0..2_000 {
                // Small ones fill the channel. Then come some that are too large to write at once.
                let text = "x".repeat(rng.usize(..if id < 1_500 { 400 } else { 9_000 }));
                let error = ErrorData::internal_error(text, None);
                let message = ServerJsonRpcMessage::error(error, Some(RequestId::Number(id)));
                sender.push_alone(&message);
                expected += &(serde_json::to_string(&message).unwrap() + "\n");
            }
            done.send(expected).unwrap();
        });
        let expected = sent.recv_timeout(Duration::from_secs(60));
        let expected = expected.expect("a sender waited for the client");

        let read = thread::spawn(|| io::read_to_string(input).unwrap());
        outbox.close();
        assert!(read.join().unwrap() == expected);
    }

    #[test]
    fn lone_answers_keep_their_order_and_never_wait_for_the_client() {
        let (input, output) = io::pipe().unwrap();
        fill_then_read(input, output.into());
        let (input, output) = UnixStream::pair().unwrap();
        fill_then_read(input, output.into());
    }
}
