//! Gets a prompt, reads a resource or completes an argument. What is not ours is the wrapped
//! handler's.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResponse, CompleteRequestParams, CompleteResult, CompletionInfo, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, InputRequiredResult, JsonObject,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Reference,
    ResourceContents, ServerCapabilities,
};
use serde_json::json;
use tracing::Instrument;

use super::answer::Visit;
use super::find::Found;
use super::record::{Ending, Record};
use super::wrapped::Request;
use super::{Call, Dispatcher};
use crate::catalog::Offered;
use crate::tool::made::Made;
use crate::{Context, text};

/// A longer URI is never matched against a template.
const MOST_URI_BYTES: usize = 8_192;

type Answer<T> = Result<T, ErrorData>;

enum Ran {
    Made(Option<Made>),
    Asked(InputRequiredResult),
}

impl Dispatcher {
    pub(super) fn declare_offers(&self, capabilities: &mut ServerCapabilities) {
        let offers = &self.catalog.offers;
        if !offers.prompts.is_empty() {
            capabilities.prompts.get_or_insert_default();
        }
        if !offers.resources.is_empty() {
            capabilities.resources.get_or_insert_default();
        }
        if offers.iter().any(|it| it.parameters().next().is_some()) {
            capabilities.completions.get_or_insert_default();
        }
    }

    pub(super) async fn get_prompt(
        self: &Arc<Self>,
        params: GetPromptRequestParams,
        mut request: Request,
    ) -> Answer<GetPromptResponse> {
        let (offers, caller) = (&self.catalog.offers, Context::new(request.clone()));
        let Some(prompt) = self.if_shown(offers.prompt(&params.name), &caller)? else {
            let unknown = self.unknown_prompt(&params.name, &caller);
            let theirs = self.inner().get_prompt(params, request).await;
            return or_unknown(theirs, !offers.prompts.is_empty(), unknown);
        };
        let record = Record::new(request.extensions.remove());
        let context = Context::of_call(request, params.input_responses, params.request_state);
        let mut arguments = params.arguments.unwrap_or_default();
        prompt.drop_blanks(&mut arguments);
        match self
            .run_offer(prompt, Ok(arguments), &context, &record)
            .await?
        {
            Ran::Made(Some(Made::Prompt(result))) => Ok(result.into()),
            Ran::Asked(asked) => Ok(asked.into()),
            Ran::Made(_) => unreachable!("a prompt makes messages"),
        }
    }

    /// What is hidden from a caller is absent, so that no answer shows that it exists.
    fn if_shown<'o>(
        &self,
        offered: Option<&'o Offered>,
        caller: &Context,
    ) -> Answer<Option<&'o Offered>> {
        match offered {
            Some(it) if !self.shows(&it.entry, caller)? => Ok(None),
            offered => Ok(offered),
        }
    }

    fn unknown_prompt(&self, name: &str, context: &Context) -> ErrorData {
        let prompts = self.catalog.offers.prompts.iter();
        let shown = prompts.filter(|it| self.shows(&it.entry, context).unwrap_or(false));
        let hint = text::did_you_mean(name, shown.map(Offered::name));
        ErrorData::invalid_params(format!("Unknown prompt {}.{hint}", text::quote(name)), None)
    }

    pub(super) async fn read_resource(
        self: &Arc<Self>,
        params: ReadResourceRequestParams,
        mut request: Request,
    ) -> Answer<ReadResourceResponse> {
        let (resources, uri) = (&self.catalog.offers.resources, &params.uri);
        let record = Record::new(request.extensions.remove());
        let (responses, state) = (params.input_responses.clone(), params.request_state.clone());
        let context = Context::of_call(request.clone(), responses, state);
        for (route, resource) in resources.iter().filter(|_| uri.len() <= MOST_URI_BYTES) {
            let Some(arguments) = route.read(uri) else {
                continue;
            };
            // As if it were absent, so that no answer shows that it exists.
            if !self.shows(&resource.entry, &context)? {
                continue;
            }
            match self
                .run_offer(resource, arguments, &context, &record)
                .await?
            {
                Ran::Made(Some(Made::Contents(contents))) => {
                    let contents = addressed(contents, uri, resource.offer.mime_type);
                    return Ok(ReadResourceResult::new(vec![contents]).into());
                }
                Ran::Made(Some(Made::Resource(result))) => return Ok(result.into()),
                Ran::Asked(asked) => return Ok(asked.into()),
                Ran::Made(_) => break,
            }
        }
        let unknown = not_found(uri);
        let theirs = self.inner().read_resource(params, request).await;
        or_unknown(theirs, !resources.is_empty(), unknown)
    }

    /// The stages of a call, less the hooks, which are written for tools and their results.
    async fn run_offer(
        self: &Arc<Self>,
        offered: &Offered,
        arguments: Result<JsonObject, String>,
        context: &Context,
        record: &Arc<Record>,
    ) -> Answer<Ran> {
        let entry = offered.entry.clone();
        let name = format!("{} {}", entry.info.kind(), offered.name());
        let visit = Visit::new(self, &name, record, context);
        let stages = async {
            self.permit(entry.scopes(), context)?;
            let arguments = arguments.map_err(|reason| {
                record.end(Ending::Refused);
                ErrorData::invalid_params(reason, None)
            })?;
            let checked = self.check(&entry, Some(arguments), record);
            let found = Found::known(entry);
            let call = Call::new(
                self.clone(),
                found,
                checked,
                context.clone(),
                record.clone(),
            );
            call.run_to_answer()
                .instrument(tracing::info_span!("tool", name))
                .await
        };
        match visit.leave(stages.await).await? {
            CallToolResponse::InputRequired(asked) => Ok(Ran::Asked(asked)),
            // Only a tool's result can be marked as an error.
            CallToolResponse::Complete(result) if result.is_error == Some(true) => {
                let code = match record.ending() {
                    Some(Ending::Refused) => ErrorCode::INVALID_PARAMS,
                    _ => ErrorCode::INTERNAL_ERROR,
                };
                let texts = result.content.iter().filter_map(|block| block.as_text());
                Err(ErrorData::new(
                    code,
                    String::from_iter(texts.map(|it| &*it.text)),
                    None,
                ))
            }
            _ => Ok(Ran::Made(record.made().take().map(|made| *made))),
        }
    }

    pub(super) async fn complete(
        &self,
        params: CompleteRequestParams,
        request: Request,
    ) -> Answer<CompleteResult> {
        let offers = &self.catalog.offers;
        let offered = match &params.r#ref {
            Reference::Prompt(prompt) => offers.prompt(&prompt.name),
            Reference::Resource(resource) => offers.declared_as(&resource.uri),
            _ => None,
        };
        let unknown = ErrorData::invalid_params("No prompt or resource has this reference.", None);
        let offered = self.if_shown(offered, &Context::new(request.clone()))?;
        let mut choices = offered.map_or_else(Vec::new, |it| it.choices(&params.argument.name));
        if choices.is_empty() {
            // A wrapped handler may know values that no type holds, such as the names of tables.
            return match self.inner().complete(params, request).await {
                Err(_) if offered.is_some() => Ok(CompleteResult::default()),
                theirs => or_unknown(theirs, offers.iter().next().is_some(), unknown),
            };
        }
        let typed = params.argument.value.to_lowercase();
        choices.retain(|choice| choice.to_lowercase().starts_with(&typed));
        let mut completion = CompletionInfo::default();
        completion.total = choices.len().try_into().ok();
        completion.has_more = Some(choices.len() > CompletionInfo::MAX_VALUES);
        choices.truncate(CompletionInfo::MAX_VALUES);
        completion.values = choices;
        Ok(CompleteResult::new(completion))
    }
}

/// The wrapped handler's answer. If only we serve the method, it is the item that is unknown.
fn or_unknown<T>(theirs: Answer<T>, is_served: bool, unknown: ErrorData) -> Answer<T> {
    match theirs {
        Err(error) if is_served && error.code == ErrorCode::METHOD_NOT_FOUND => Err(unknown),
        theirs => theirs,
    }
}

fn not_found(uri: &str) -> ErrorData {
    if uri.len() > MOST_URI_BYTES {
        let reason = format!(
            "The URI has {} bytes, and the limit is {MOST_URI_BYTES}.",
            uri.len()
        );
        return ErrorData::invalid_params(reason, None);
    }
    let reason = format!("No resource has the URI {}.", text::quote(uri));
    ErrorData::resource_not_found(reason, Some(json!({ "uri": uri })))
}

fn addressed(
    mut contents: ResourceContents,
    read: &str,
    mime_type: Option<&str>,
) -> ResourceContents {
    if let ResourceContents::TextResourceContents { uri, .. }
    | ResourceContents::BlobResourceContents { uri, .. } = &mut contents
    {
        read.clone_into(uri);
    }
    match mime_type {
        Some(declared) => contents.with_mime_type(declared),
        None => contents,
    }
}
