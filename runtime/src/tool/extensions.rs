//! The values attached to a request, wherever they were attached.

use std::ops::Deref;

use rmcp::model;

/// What hooks, the transport and HTTP middleware have attached to a request.
///
/// [`Context::extensions`](crate::Context::extensions) gives it.
#[derive(Clone, Copy, Debug)]
pub struct Extensions<'a>(pub(crate) &'a model::Extensions);

impl<'a> Extensions<'a> {
    /// The value of this type. Over HTTP, there is always an `http::request::Parts`.
    pub fn get<T: Send + Sync + 'static>(self) -> Option<&'a T> {
        let found = self.0.get();
        #[cfg(feature = "http")]
        let found = found.or_else(|| {
            let parts = self.0.get::<axum::http::request::Parts>()?;
            parts.extensions.get()
        });
        found
    }
}

impl Deref for Extensions<'_> {
    type Target = model::Extensions;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}
