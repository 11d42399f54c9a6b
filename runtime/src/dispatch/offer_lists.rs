//! The lists of prompts, resources and templates: ours, and then the wrapped handler's pages.

use rmcp::ErrorData;
use rmcp::model::{
    ErrorCode, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    PaginatedRequestParams,
};

use super::Dispatcher;
use super::wrapped::Request;
use crate::Context;
use crate::catalog::Offered;

/// The three results have one shape and no trait in common.
macro_rules! merged {
    ($method:ident -> $Result:ty, $items:ident by $key:ident, $as_item:expr) => {
        pub(super) async fn $method(
            &self,
            params: Option<PaginatedRequestParams>,
            request: Request,
        ) -> Result<$Result, ErrorData> {
            let is_first = params.as_ref().is_none_or(|params| params.cursor.is_none());
            let context = Context::new(request.clone());
            let theirs = self.inner().$method(params, request).await;
            let mut page = or_empty(theirs, is_first)?;

            let mut ours = Vec::new();
            for offered in self.catalog.offers.iter() {
                let Some(item) = $as_item(offered) else {
                    continue;
                };
                if !self.settings.visible_if.is_empty() {
                    (page.ttl_ms, page.cache_scope) = (None, None);
                }
                if self.shows(&offered.entry, &context)? {
                    // Ours answers to this name, so theirs could not be reached.
                    page.$items.retain(|other| other.$key != item.$key);
                    ours.extend(is_first.then_some(item));
                }
            }
            ours.sort_by(|a, b| a.$key.cmp(&b.$key));
            page.$items.splice(..0, ours);
            Ok(page)
        }
    };
}

impl Dispatcher {
    merged!(list_prompts -> ListPromptsResult, prompts by name, Offered::as_prompt);
    merged!(list_resources -> ListResourcesResult, resources by uri, Offered::as_resource);
    merged!(
        list_resource_templates -> ListResourceTemplatesResult,
        resource_templates by uri_template,
        Offered::as_template
    );
}

/// Some clients take an error from a list method for a server that has failed.
fn or_empty<T: Default>(theirs: Result<T, ErrorData>, is_first: bool) -> Result<T, ErrorData> {
    match theirs {
        Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {
            let reason = "the list has one page, so no cursor is valid";
            is_first
                .then(T::default)
                .ok_or(ErrorData::invalid_params(reason, None))
        }
        theirs => theirs,
    }
}
