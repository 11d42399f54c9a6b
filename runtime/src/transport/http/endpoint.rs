//! What each HTTP method does at `/mcp`.

use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage as Message, ClientNotification, ClientRequest, GetExtensions, GetMeta,
    JsonRpcRequest,
};

use super::alone::Alone;
use super::headers::{self, Accept, LAST_EVENT, Revision, SESSION};
use super::link::Incoming;
use super::patience::Patience;
use super::refusal::Refusal;
use super::reply::Reply;
use super::response::{self, Form, Standing};
use super::session::{self, Session};
use super::sessions::Sessions;
use super::unread::Unread;
use super::upload::{Received, Upload};
use crate::lifecycle::Phase;
use crate::server::HttpSettings;
use crate::tool::no_client;
use crate::transport::connection::not_run;
use crate::{Context, Handler};

type Answer = Result<Response, Refusal>;

pub struct Endpoint {
    pub handler: Handler,
    patience: Patience,
    alone: Alone,
    /// None if the server is stateless.
    sessions: Option<Sessions>,
}

impl Endpoint {
    pub fn new(handler: Handler, settings: &HttpSettings) -> Self {
        let sessions = || Sessions::new(settings.sessions, settings.session_idle);
        Self {
            handler,
            patience: Patience(settings.client_timeout),
            alone: Alone::new(),
            sessions: (!settings.stateless).then(sessions),
        }
    }

    pub async fn answer(&self, request: Parts, body: Unread) -> Response {
        let answer = match request.method {
            Method::POST => self.post(request, body).await,
            _ => self.get_or_delete(&request),
        };
        answer.into_response()
    }

    async fn post(&self, parts: Parts, body: Unread) -> Answer {
        let accept = Accept::of(&parts.headers);
        if !accept.json && !accept.events {
            let reason = "send `Accept: application/json, text/event-stream`";
            return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, reason));
        }
        // A page can post any other kind to any address without asking.
        let kind = parts.headers.get(header::CONTENT_TYPE);
        let kind = kind.and_then(|kind| kind.to_str().ok()).unwrap_or("");
        if !headers::is_kind(kind, "application/json") {
            let reason = "send `Content-Type: application/json`";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason));
        }
        let upload = Upload::new(body, &self.handler.0.admission, self.patience);
        let received = upload.receive().await?;
        let id = match &received.message {
            Message::Request(request) => Some(request.id.clone()),
            _ => None,
        };
        let answer = self.take(parts, received, accept).await;
        answer.map_err(|refusal| refusal.for_request(id))
    }

    async fn take(&self, parts: Parts, received: Received, accept: Accept) -> Answer {
        let Received {
            message,
            weight,
            mut slot,
        } = received;
        let dispatcher = &self.handler.0;
        let revision = headers::check(&parts.headers, Some(&message));
        let revision = revision.map_err(Refusal::bad_request)?;
        if slot.is_none() && needs_slot(&message) {
            slot = Some(
                dispatcher
                    .admission
                    .try_admit(weight)
                    .ok_or_else(Refusal::busy)?,
            );
        }
        let sessions = self
            .sessions
            .as_ref()
            .filter(|_| !revision.is_self_contained);
        let request = match (message, sessions) {
            (Message::Request(request), _) => request,
            (Message::Notification(_), None) => return Ok(StatusCode::ACCEPTED.into_response()),
            (_, None) => {
                let reason = "this server has asked nothing, since it keeps no session";
                return Err(Refusal::new(StatusCode::BAD_REQUEST, reason));
            }
            (message, Some(sessions)) => {
                Box::pin(sessions.find(&parts)?.tell(message, parts, slot)).await?;
                return Ok(StatusCode::ACCEPTED.into_response());
            }
        };
        if dispatcher.shutdown.has_reached(Phase::Cancelling) {
            return Err(Refusal::of(StatusCode::SERVICE_UNAVAILABLE, not_run()));
        }
        if dispatcher.shutdown.is_stopping() {
            dispatcher.shutdown.make_time();
        }
        let is_standing = matches!(
            request.request,
            ClientRequest::SubscriptionsListenRequest(_)
        );
        let is_initialize = matches!(request.request, ClientRequest::InitializeRequest(_));
        let session = sessions
            .filter(|_| !is_initialize)
            .map(|all| all.find(&parts));
        let session = session.transpose()?;
        let handler = match &session {
            Some(session) => session.connection.handler.clone(),
            None => self.handler.session(),
        };
        check_parameters(&handler, &parts, &request, &revision).map_err(Refusal::bad_request)?;

        let reply = Reply::new(&self.handler.0, self.patience);
        let mut reader = reply.read(&parts);
        let owner = sessions
            .filter(|_| is_initialize)
            .map(|_| session::owner(&parts).map(str::to_owned));
        let mut incoming = Incoming {
            request,
            slot,
            sink: reply.writer(accept.events),
        };
        incoming.request.request.extensions_mut().insert(parts);
        let form = Form { accept, revision };
        if let Some(session) = session {
            session.start(incoming).await?;
            reader.hold(session.clone().using());
            return Ok(response::to_request(reader, form, Some(&session)).await);
        }
        let (Some(sessions), Some(owner)) = (sessions, owner) else {
            reader.hold(self.alone.start(handler, incoming, &form.revision.version));
            let mut response = response::to_request(reader, form, None).await;
            if is_standing {
                response.extensions_mut().insert(Standing);
            }
            return Ok(response);
        };

        let session = Session::open(handler, incoming, owner, weight, self.patience)?;
        let is_accepted = reader.is_success().await;
        let mut response = response::to_request(reader, form, None).await;
        if is_accepted {
            response
                .headers_mut()
                .insert(SESSION, sessions.add(session));
        }
        Ok(response)
    }

    fn get_or_delete(&self, request: &Parts) -> Answer {
        let revision = headers::check(&request.headers, None).map_err(Refusal::bad_request)?;
        let sessions = self
            .sessions
            .as_ref()
            .filter(|_| !revision.is_self_contained);
        match (&request.method, sessions) {
            (&Method::DELETE, Some(sessions)) => {
                sessions.remove(request)?;
                Ok(StatusCode::ACCEPTED.into_response())
            }
            (&Method::GET, Some(sessions)) => {
                let session = sessions.find(request)?;
                if !Accept::of(&request.headers).events {
                    let reason = "send `Accept: text/event-stream`";
                    return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, reason));
                }
                let last = headers::single(&request.headers, &LAST_EVENT);
                let reply = session.stream(last.map_err(Refusal::bad_request)?)?;
                let mut reader = reply.read(request);
                reader.hold(session.using());
                let mut response = response::events(reader, &revision);
                if reply.is_common() {
                    response.extensions_mut().insert(Standing);
                }
                Ok(response)
            }
            _ => {
                let reason = "send MCP messages with POST";
                let mut response =
                    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, reason).into_response();
                let allowed = sessions.map_or("POST", |_| "GET, POST, DELETE");
                response
                    .headers_mut()
                    .insert(header::ALLOW, HeaderValue::from_static(allowed));
                Ok(response)
            }
        }
    }
}

/// Responses and cancellations free slots, and a subscription would hold one for hours.
fn needs_slot(message: &Message) -> bool {
    match message {
        Message::Request(sent) => !matches!(
            sent.request,
            ClientRequest::PingRequest(_) | ClientRequest::SubscriptionsListenRequest(_)
        ),
        Message::Notification(sent) => !matches!(
            sent.notification,
            ClientNotification::CancelledNotification(_)
        ),
        Message::Response(_) | Message::Error(_) => false,
    }
}

/// Checks the headers that a tool's parameters are copied to, if this caller may know of the tool.
fn check_parameters(
    Handler(dispatcher): &Handler,
    parts: &Parts,
    sent: &JsonRpcRequest<ClientRequest>,
    revision: &Revision,
) -> Result<(), ErrorData> {
    let ClientRequest::CallToolRequest(call) = &sent.request else {
        return Ok(());
    };
    let named = || dispatcher.named(&call.params.name);
    let Some(entry) = (!revision.version.has_initialize()).then(named).flatten() else {
        return Ok(());
    };
    let (schema, arguments) = (&entry.info.definition.input_schema, &call.params.arguments);
    headers::check_parameters(&parts.headers, schema, arguments.as_ref()).or_else(|mismatch| {
        let mut caller = no_client::request();
        caller.meta = sent.request.get_meta().clone();
        caller.extensions.insert(parts.clone());
        match dispatcher.shows(&entry, &Context::new(caller))? {
            true => Err(mismatch),
            false => Ok(()),
        }
    })
}
