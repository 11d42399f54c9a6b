//! Runs one tool: its arguments, its panics, its time limit and its result.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ErrorCode};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use toolguide_rules::POINTER;

use super::{Call, Outcome, Shared};
use crate::Context;
use crate::builtin::guide;
use crate::catalog::{Entry, Runner};
use crate::check::{self, Problems};
use crate::json::Object;
use crate::tool::descriptor::{Args, Argument, Body};
use crate::tool::output::{Output, ToolOutput, failure};

pub async fn supervised(mut call: Call) -> Outcome {
    let (shared, entry, context) = (
        call.shared.clone(),
        call.entry.clone(),
        call.context.clone(),
    );
    let read_only = entry.info.is_read_only();
    // A plain `fn` cannot be stopped, and a write must not be.
    let blocks = matches!(entry.runner, Runner::Declared { tool, .. } if tool.body.blocks());
    let must_finish = blocks || !read_only;
    let held = (
        call.slot.take(),
        (!read_only).then(|| call.shared.writes.token()),
    );

    let running = Running {
        must_finish,
        future: Some(Box::pin(async move {
            let _held = held;
            AssertUnwindSafe(execute(call))
                .catch_unwind()
                .await
                .unwrap_or_else(|_| panicked())
        })),
    };
    // Most calls end at their first poll, so the rest is built only when it is needed.
    let deadline = shared
        .settings
        .timeout
        .and_then(|limit| Instant::now().checked_add(limit));
    let interrupted = async {
        Box::pin(interruption(
            &shared,
            &entry,
            &context,
            deadline,
            must_finish,
        ))
        .await
    };
    tokio::select! {
        biased;
        outcome = running => outcome,
        reason = interrupted => failure(reason),
    }
}

/// Waits until the call should be answered without its result, and says why.
async fn interruption(
    shared: &Shared,
    entry: &Entry,
    context: &Context,
    deadline: Option<Instant>,
    must_finish: bool,
) -> String {
    let cancelled = async {
        context
            .request()
            .ct
            .run_until_cancelled(shared.stopping.cancelled())
            .await;
        context.request().ct.cancel();
        if !entry.info.is_read_only() {
            std::future::pending().await
        }
    };
    let (Some(deadline), Some(limit)) = (deadline, shared.settings.timeout) else {
        cancelled.await;
        return CANCELLED.into();
    };
    if timeout_at(deadline, cancelled).await.is_ok() {
        return CANCELLED.into();
    }
    context.request().ct.cancel();
    let mut reason = format!("`{}` timed out after {limit:?}.", entry.info.name());
    if must_finish {
        reason += " It may still complete, so check before you repeat it.";
    }
    reason
}

const CANCELLED: &str = "The call was cancelled.";

/// The panic hook has printed the message to stderr. It may hold secrets, so the model gets none of it.
fn panicked() -> Outcome {
    failure("The tool failed with an internal error. The server's log has the details.".into())
}

/// A call in flight. If it is dropped while it must finish, it goes on as a task of its own.
struct Running {
    future: Option<BoxFuture<'static, Outcome>>,
    must_finish: bool,
}

impl Future for Running {
    type Output = Outcome;

    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Outcome> {
        let outcome = ready!(
            self.future
                .as_mut()
                .expect("polled after its end")
                .poll_unpin(cx)
        );
        self.future = None;
        Poll::Ready(outcome)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(future) = self.future.take().filter(|_| self.must_finish)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(future);
        }
    }
}

async fn execute(
    Call {
        shared,
        entry,
        arguments,
        context,
        ..
    }: Call,
) -> Outcome {
    let Runner::Declared {
        tool, signature, ..
    } = &entry.runner
    else {
        return Box::pin(call_wrapped(&shared, &entry, arguments, &context)).await;
    };
    let Shared {
        catalog, settings, ..
    } = &*shared;
    let arguments = arguments.unwrap_or_default();
    let mut values = match signature.bind(
        arguments,
        &settings.ignored,
        &catalog.definitions,
        &settings.states,
        &context,
    ) {
        Ok(values) => values,
        Err(problems) => return refused(&entry, &problems),
    };

    let output = if Arc::ptr_eq(&entry, &catalog.guide_tool) {
        let [tools, topics] = {
            let mut args = Args::new(&mut values);
            [(); 2].map(|()| args.owned::<Option<Vec<String>>>().unwrap_or_default())
        };
        let visible = Box::pin(shared.visible(&context)).await?;
        guide::answer(&visible, &settings.name, &tools, &topics).into_output()
    } else if tool.body.blocks() {
        let (body, span) = (tool.body, tracing::Span::current());
        let job = move || span.in_scope(|| run_blocking(body, values));
        match shared.blocking.run(job).await {
            Some(output) => output,
            None => return panicked(),
        }
    } else {
        let started = tool.body.start(&mut Args::new(&mut values));
        started.await
    };
    match output {
        Output::Ready(outcome) => outcome,
        Output::Structured(text) => structured(&shared, &entry, text),
    }
}

fn run_blocking(body: &dyn Body, mut values: Vec<Option<Argument>>) -> Output {
    let ended = body.start(&mut Args::new(&mut values));
    ended
        .now_or_never()
        .expect("a plain `fn` has nothing to wait for")
}

async fn call_wrapped(
    shared: &Shared,
    entry: &Entry,
    arguments: Option<Object>,
    context: &Context,
) -> Outcome {
    let name = entry.info.name();
    let mut params = CallToolRequestParams::new(name.to_owned());
    params.arguments = arguments;
    params.input_responses = context.input_responses().cloned();
    params.request_state = context.request_state().map(str::to_owned);
    match shared
        .inner()
        .call_tool(params, context.request().clone())
        .await
    {
        Err(error)
            if [ErrorCode::INVALID_PARAMS, ErrorCode::METHOD_NOT_FOUND].contains(&error.code) =>
        {
            let is_listed = shared
                .visible(context)
                .await?
                .iter()
                .any(|entry| entry.info.name() == name);
            Err(if is_listed {
                error
            } else {
                shared.unknown(name, context).await?
            })
        }
        outcome => outcome,
    }
}

fn refused(entry: &Entry, problems: &Problems) -> Outcome {
    let name = entry.info.name();
    let mut text =
        format!("`{name}` did not run. Fix these arguments and call it again:{problems}");
    if entry.guide.is_some() {
        text.extend(["\n", POINTER.trim_start()]);
    }
    failure(text)
}

/// Clients reject a result that breaks its schema, in ways that tell nobody why. This does tell.
fn structured(shared: &Shared, entry: &Entry, text: serde_json::Result<String>) -> Outcome {
    let Runner::Declared {
        output: Some(shape),
        ..
    } = &entry.runner
    else {
        unreachable!("every `Json` has a schema");
    };
    let definitions = &shared.catalog.definitions;
    let mut problems = Problems::default();
    let parsed = text.and_then(|text| Ok((text.parse::<Value>()?, text)));
    match &parsed {
        Ok((value, _)) => check::validate(definitions, shape, value, &mut problems),
        Err(error) => problems.add("", error),
    }
    match parsed {
        Ok((mut value, mut text)) if problems.is_empty() => {
            if !definitions.is_object(shape) {
                value = Value::from_iter([("result", value)]);
                text = format!(r#"{{"result":{text}}}"#);
            }
            let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
            result.structured_content = Some(value);
            Ok(result.into())
        }
        _ => failure(format!(
            "`{}` ran, but its result does not fit its output schema. This is a fault in the \
             server (NaN and infinity become null):{problems}",
            entry.info.name(),
        )),
    }
}
