//! The inbox and the outbox as an rmcp transport.

use std::fs::File;
use std::sync::Arc;
use std::{io, thread};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio_util::sync::CancellationToken;

use super::inbox::{Inbox, Next};
use super::outbox::Outbox;
use super::reader::{Line, Lines};

pub struct Stdio {
    pub inbox: Arc<Inbox>,
    pub outbox: Arc<Outbox>,
}

impl Stdio {
    pub fn start(
        input: File,
        output: File,
        most_bytes: usize,
        input_ended: CancellationToken,
    ) -> io::Result<Self> {
        let stdio = Self {
            inbox: Arc::default(),
            outbox: Arc::default(),
        };
        let outbox = stdio.outbox.clone();
        thread::Builder::new()
            .name("toolguide-writer".into())
            .spawn(move || outbox.write_to(output))?;

        let (inbox, outbox) = (stdio.inbox.clone(), stdio.outbox.clone());
        thread::Builder::new()
            .name("toolguide-reader".into())
            .spawn(move || {
                for line in Lines::new(input, most_bytes) {
                    match line {
                        Line::Message(message, bytes) => inbox.push(*message, bytes),
                        Line::Refused(error, id) => {
                            if !outbox.push(&ServerJsonRpcMessage::error(error, id)) {
                                outbox.block_for_room();
                            }
                        }
                    }
                }
                inbox.end();
                input_ended.cancel();
            })?;
        Ok(stdio)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let ServerJsonRpcMessage::Request(request) = &message {
            self.inbox.ask(request.id.clone());
        }
        // A tool that reports faster than its client reads waits here.
        let congested = (!self.outbox.push(&message)).then(|| self.outbox.clone());
        async move {
            if let Some(outbox) = congested {
                outbox.room().await;
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let has_room = self.outbox.has_room();
            match self.inbox.next(has_room) {
                Next::Message(message) => return Some(*message),
                Next::End => return None,
                Next::Wait => tokio::select! {
                    () = self.inbox.changed.notified() => {}
                    () = self.outbox.room(), if !has_room => {}
                },
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
