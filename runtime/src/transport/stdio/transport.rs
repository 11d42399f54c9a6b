//! The inbox and the outbox as an rmcp transport.

use std::fs::File;
use std::sync::Arc;
use std::task::Poll;
use std::{io, thread};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage, ServerNotification};
use rmcp::transport::Transport;

use super::calls::Calls;
use super::inbox::Inbox;
use super::outbox::Outbox;
use super::reader::{Line, Lines};
use crate::Handler;

pub struct Stdio {
    pub inbox: Arc<Inbox>,
    pub outbox: Arc<Outbox>,
    pub calls: Arc<Calls>,
}

impl Stdio {
    pub fn start(
        input: File,
        output: File,
        most_bytes: usize,
        handler: &Handler,
    ) -> io::Result<Self> {
        let outbox = Arc::<Outbox>::default();
        let stdio = Self {
            inbox: Arc::default(),
            calls: Calls::new(handler.clone(), outbox.clone()).into(),
            outbox,
        };
        let input_ended = handler.0.closing.clone();
        #[cfg(unix)]
        super::streams::on_hang_up(
            &input,
            input_ended.clone(),
            &output,
            stdio.outbox.broken.clone(),
        )?;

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
        match &message {
            ServerJsonRpcMessage::Request(request) => self.inbox.ask(request.id.clone()),
            ServerJsonRpcMessage::Notification(sent) => {
                if let ServerNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.inbox.withdraw(id);
                }
            }
            _ => {}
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
                Poll::Ready(message) => match self.calls.take(message?) {
                    Some(message) => return Some(message),
                    None => tokio::task::consume_budget().await,
                },
                Poll::Pending => tokio::select! {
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
