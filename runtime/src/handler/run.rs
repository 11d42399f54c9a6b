//! Runs one tool: its arguments, its panics, its time limit and its result.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{CallToolRequestParams, CallToolResult, ErrorCode};
use serde_json::Value;
use toolguide_rules::POINTER;

use super::{Call, Outcome, Shared};
use crate::catalog::{Entry, Runner};
use crate::check::{self, Problems};
use crate::descriptor::{Args, Argument, Body};
use crate::json::Object;
use crate::output::{Output, ToolOutput, failure};
use crate::{Context, guide};

pub async fn supervised(mut call: Call) -> Outcome {
    let (entry, context) = (call.entry.clone(), call.context.clone());
    let timeout = call.shared.settings.timeout;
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
    let expired = async {
        match timeout {
            Some(timeout) => tokio::time::sleep(timeout).await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        biased;
        outcome = running => outcome,
        () = context.cancelled(), if read_only => failure("The call was cancelled.".into()),
        () = expired => {
            context.request().ct.cancel();
            let warning = if must_finish { " It may still complete, so check before you repeat it." } else { "" };
            failure(format!("`{}` timed out after {:?}.{warning}", entry.info.name(), timeout.unwrap_or_default()))
        }
    }
}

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
        match tokio::task::spawn_blocking(move || span.in_scope(|| run_blocking(body, values)))
            .await
        {
            Ok(output) => output,
            Err(_) => return panicked(),
        }
    } else {
        let started = tool.body.start(&mut Args::new(&mut values));
        started.await
    };
    match output {
        Output::Ready(outcome) => outcome,
        Output::Structured(value) => structured(&shared, &entry, value),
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
fn structured(shared: &Shared, entry: &Entry, value: serde_json::Result<Value>) -> Outcome {
    let Runner::Declared {
        output: Some(shape),
        ..
    } = &entry.runner
    else {
        unreachable!("every `Json` has a schema");
    };
    let definitions = &shared.catalog.definitions;
    let mut problems = Problems::default();
    match &value {
        Ok(value) => check::validate(definitions, shape, value, &mut problems),
        Err(error) => problems.add("", error),
    }
    match value {
        Ok(mut value) if problems.is_empty() => {
            if !definitions.is_object(shape) {
                value = Value::from_iter([("result", value)]);
            }
            Ok(CallToolResult::structured(value).into())
        }
        _ => failure(format!(
            "`{}` ran, but its result does not fit its output schema. This is a fault in the \
             server (NaN and infinity become null):{problems}",
            entry.info.name(),
        )),
    }
}
