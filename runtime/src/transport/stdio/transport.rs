//! The inbox and the outbox as an rmcp transport.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientRequest, GetMeta, RequestId,
    ServerJsonRpcMessage as Outgoing, ServerNotification,
};
use rmcp::transport::Transport;

use super::inbox::{Inbox, Next};
use super::outbox::Outbox;
use super::reader::{Line, Lines};
use crate::Handler;
use crate::lifecycle::{Plan, Slot};
use crate::transport::connection::{Connection, Sink, Started, not_run};

#[derive(Clone)]
pub struct Stdio {
    pub boxes: Arc<Boxes>,
    pub connection: Arc<Connection>,
}

pub struct Boxes {
    pub inbox: Inbox,
    pub outbox: Outbox,
}

impl Stdio {
    /// Starts the threads. The server stops within `drain` of the input's end.
    pub fn start(input: File, output: File, handler: Handler, drain: Duration) -> io::Result<Self> {
        let (admission, shutdown) = (&handler.0.admission, &handler.0.shutdown);
        let boxes = Arc::new(Boxes {
            inbox: Inbox::new(shutdown.busy()),
            outbox: Outbox::new(admission.clone()),
        });
        let stop = |plan| {
            let shutdown = shutdown.clone();
            move || shutdown.begin(plan)
        };
        #[cfg(unix)]
        super::streams::on_hang_up(
            &input,
            stop(Plan::after(drain)),
            &output,
            stop(Plan::AT_ONCE),
        )?;

        let (writer, broken) = (boxes.clone(), stop(Plan::AT_ONCE));
        thread::Builder::new()
            .name("toolguide-writer".into())
            .spawn(move || writer.outbox.write_to(output).map_err(|_| broken()))?;

        let (reader, ended) = (boxes.clone(), stop(Plan::after(drain)));
        let lines = Lines::new(input, admission.limits);
        thread::Builder::new()
            .name("toolguide-reader".into())
            .spawn(move || {
                reader.read(lines);
                ended();
            })?;
        let connection = Connection::new(handler);
        Ok(Self { boxes, connection })
    }

    /// Acts on a message, and gives back what is left for rmcp's loop.
    fn take(&self, message: Message, slot: Option<Slot>) -> Option<Message> {
        match message {
            Message::Request(request) => {
                let directly = self.runs_directly(&request.request);
                let sink = self.boxes.clone();
                match self.connection.start(request, slot, sink, directly) {
                    Started::ForLoop(message) => return Some(message),
                    Started::Directly(call) => drop(tokio::spawn(call)),
                    Started::Refused => {}
                }
                None
            }
            Message::Notification(sent) => Some(self.connection.notice(sent.notification, slot)),
            response => Some(response),
        }
    }

    /// Only rmcp's loop holds a request to a protocol version other than its session's.
    fn runs_directly(&self, request: &ClientRequest) -> bool {
        let own_version = || request.get_meta().protocol_version();
        let has_session = || self.connection.peer.get().and_then(|peer| peer.peer_info());
        matches!(request, ClientRequest::CallToolRequest(_))
            && (own_version().is_none() || has_session().is_none())
    }
}

impl Boxes {
    fn read(&self, lines: Lines<File>) {
        for line in lines {
            let refusal = match line {
                Line::Message(message, bytes) => self.inbox.push(*message, bytes).map(unstarted),
                Line::Refused(error, id) => Some(Outgoing::error(error, id)),
            };
            if refusal.is_some_and(|refusal| !self.outbox.push(&refusal)) {
                self.outbox.block_for_room();
            }
        }
        self.inbox.end();
    }

    /// Answers the requests that wait, and those still to be read, without running them.
    pub fn abandon(&self) {
        self.inbox
            .abandon(|id| _ = self.outbox.push(&unstarted(id)));
    }
}

fn unstarted(id: RequestId) -> Outgoing {
    Outgoing::error(not_run(), Some(id))
}

impl Sink for Boxes {
    fn answer(&self, answer: &Outgoing, is_last: bool) {
        if is_last && self.inbox.is_empty() {
            self.outbox.push_alone(answer);
        } else {
            self.outbox.push(answer);
        }
    }

    fn send(&self, message: &Outgoing) {
        match message {
            Outgoing::Request(request) => self.inbox.ask(request.id.clone()),
            Outgoing::Notification(sent) => {
                if let ServerNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.inbox.withdraw(id);
                }
            }
            _ => {}
        }
        self.outbox.push(message);
    }

    fn is_congested(&self) -> bool {
        !self.outbox.has_room()
    }

    fn room(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.outbox.room())
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.connection
            .send(&message, &(self.boxes.clone() as _))
            .map(Ok)
    }

    /// It never ends: rmcp would give up on calls 5 seconds later, and that is the lifecycle's job.
    async fn receive(&mut self) -> Option<Message> {
        let Boxes { inbox, outbox } = &*self.boxes;
        let admission = &*self.connection.handler.0.admission;
        loop {
            let has_room = outbox.has_room();
            match inbox.next(has_room.then_some(admission)) {
                Next::Start(message, slot) => match self.take(message, slot) {
                    Some(message) => return Some(message),
                    None => tokio::task::consume_budget().await,
                },
                Next::Admit(bytes) => tokio::select! {
                    () = inbox.changed.notified() => {}
                    _ = admission.admit(bytes) => {}
                },
                Next::Nothing => tokio::select! {
                    () = inbox.changed.notified() => {}
                    () = outbox.room(), if !has_room => {}
                },
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
