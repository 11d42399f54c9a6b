//! A request that is turned away before it runs.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};

/// Its body is a JSON-RPC error, so that a client can show the reason.
pub struct Refusal(Box<(StatusCode, ErrorData, Option<RequestId>)>);

impl Refusal {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self::of(status, ErrorData::invalid_request(reason.into(), None))
    }

    pub fn of(status: StatusCode, error: ErrorData) -> Self {
        Self(Box::new((status, error, None)))
    }

    pub fn bad_request(error: ErrorData) -> Self {
        Self::of(StatusCode::BAD_REQUEST, error)
    }

    pub fn busy() -> Self {
        let reason = "the server is at its limit, so this request did not run; try again shortly";
        let error = ErrorData::internal_error(reason, None);
        Self::of(StatusCode::SERVICE_UNAVAILABLE, error)
    }

    pub fn for_request(mut self, id: Option<RequestId>) -> Self {
        self.0.2 = id;
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, error, id) = *self.0;
        let body = serde_json::to_vec(&ServerJsonRpcMessage::error(error, id));
        let mut response = json(status, body.expect("rmcp's messages are JSON"));
        if status == StatusCode::SERVICE_UNAVAILABLE {
            let headers = response.headers_mut();
            headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}

pub fn json(status: StatusCode, body: impl Into<axum::body::Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let json = HeaderValue::from_static("application/json");
    response.headers_mut().insert(header::CONTENT_TYPE, json);
    response
}
