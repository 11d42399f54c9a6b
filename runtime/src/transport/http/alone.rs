//! A request with no session: any from 2026-07-28 on, and any to a stateless server.

use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientRequest, GetMeta, InitializeRequestParams,
    ProtocolVersion,
};
use rmcp::service::serve_directly;
use rmcp::{Peer, RoleServer};

use super::link::{Incoming, Link};
use crate::Handler;
use crate::tool::no_client;
use crate::transport::connection::Connection;
use crate::transport::in_loop::InLoop;

pub struct Alone {
    /// For each version, what a call that cannot reach its client has in place of one.
    peers: Vec<(ProtocolVersion, Peer<RoleServer>)>,
}

/// Cancels the request when it is dropped. With no session, hanging up is how a client cancels.
pub struct Leaving(Arc<Connection>);

impl Alone {
    pub fn new() -> Self {
        let peer = |version: &ProtocolVersion| {
            let peer = no_client::request().peer;
            peer.set_peer_info(
                InitializeRequestParams::default().with_protocol_version(version.clone()),
            );
            (version.clone(), peer)
        };
        Self {
            peers: ProtocolVersion::KNOWN_VERSIONS.iter().map(peer).collect(),
        }
    }

    pub fn start(
        &self,
        handler: Handler,
        incoming: Incoming,
        version: &ProtocolVersion,
    ) -> Leaving {
        let connection = Connection::new(handler);
        if let Some((_, peer)) = self.peers.iter().find(|(known, _)| known == version) {
            connection.peer.get_or_init(|| peer.clone());
        }
        let (sink, directly) = (incoming.sink.clone(), incoming.runs_directly(&connection));
        if let Some(message) = incoming.start(&connection, directly) {
            let Message::Request(sent) = &message else {
                unreachable!("a request comes back as it was");
            };
            let is_initialize = matches!(sent.request, ClientRequest::InitializeRequest(_));
            let meta = sent.request.get_meta();
            let client = InitializeRequestParams::new(
                meta.client_capabilities().unwrap_or_default(),
                meta.client_info().unwrap_or_default(),
            );
            let (link, _) = Link::new(connection.clone(), message, sink, false);
            if is_initialize {
                link.shake_hands();
            } else {
                let client = client.with_protocol_version(version.clone());
                let service = serve_directly(InLoop(connection.clone()), link, Some(client));
                tokio::spawn(service.waiting());
            }
        }
        Leaving(connection)
    }
}

impl Drop for Leaving {
    fn drop(&mut self) {
        self.0.cancel_all();
    }
}
