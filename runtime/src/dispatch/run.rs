//! Stage five: the tool runs, under its time limit, until it ends or is cancelled.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ErrorCode, JsonObject};
use tokio::time::{Instant, timeout_at};

use super::record::{Ending, Record};
use super::{Call, Dispatcher, Settings, refusal, size};
use crate::builtin::{find, guide, read_answer};
use crate::catalog::{Builtin, Entry, Runner};
use crate::lifecycle::Phase;
use crate::tool::descriptor::{Args, Argument, Body};
use crate::tool::output::{Output, PANICKED, ToolOutput, failure};
use crate::{Context, Outcome};

type Values = Vec<Option<Argument>>;

/// A call whose hooks have let it through.
#[derive(Clone)]
struct Run {
    dispatcher: Arc<Dispatcher>,
    entry: Arc<Entry>,
    context: Context,
    record: Arc<Record>,
}

pub async fn supervised(call: Call) -> Outcome {
    let must_finish = call.must_finish();
    let run = Run {
        dispatcher: call.dispatcher,
        entry: call.entry,
        context: call.context,
        record: call.record,
    };
    let values = match call.checked.values {
        Ok(values) => values.into_inner(),
        Err((ending, reason)) => return run.ends(ending, failure(reason)),
    };
    let Dispatcher {
        settings, shutdown, ..
    } = &*run.dispatcher;
    if let Some(outcome) = run.unless_wanted() {
        return outcome;
    }

    let deadline = settings
        .timeout
        .and_then(|limit| Some((Instant::now().checked_add(limit)?, limit)));
    let write = (!run.entry.info.is_read_only()).then(|| shutdown.write(run.entry.info.name()));
    let execution = run.execute(values, call.checked.arguments, call.is_known);
    let mut running = pin!(AssertUnwindSafe(execution).catch_unwind());
    let ended = tokio::select! {
        biased;
        ended = &mut running => ended,
        // Most calls end at their first poll, so this is built only when it is needed.
        (ending, reason) = async { Box::pin(run.interruption(deadline, must_finish)).await } => {
            run.record.end(ending);
            if !must_finish {
                return failure(reason);
            }
            run.record.answer_early(reason);
            running.await
        }
    };
    if let Some(write) = write {
        write.end();
    }
    let outcome = ended.unwrap_or_else(|_| failure(PANICKED.into()));
    let ending = match &outcome {
        Ok(CallToolResponse::Complete(result)) if result.is_error == Some(true) => Ending::Failed,
        Ok(_) => Ending::Ran,
        Err(_) => Ending::Failed,
    };
    run.ends(ending, outcome)
}

impl Run {
    fn ends(&self, ending: Ending, outcome: Outcome) -> Outcome {
        self.record.end(ending);
        outcome
    }

    /// The end of a call that is cancelled before its tool has started.
    fn unless_wanted(&self) -> Option<Outcome> {
        let is_stopping = self.dispatcher.shutdown.has_reached(Phase::Cancelling);
        let reason = "The call was cancelled, and did not run.";
        (is_stopping || self.context.is_cancelled())
            .then(|| self.ends(Ending::Cancelled, failure(reason.into())))
    }

    /// Waits until the call should be answered without its result, and says why.
    async fn interruption(
        &self,
        deadline: Option<(Instant, Duration)>,
        must_finish: bool,
    ) -> (Ending, String) {
        let cancelled = async {
            tokio::select! {
                () = self.context.cancelled() => self.record.end(Ending::Cancelled),
                () = self.dispatcher.shutdown.reached(Phase::Cancelling) => self.context.cancel(),
            }
            // A write's own result says more than "cancelled" would.
            if !self.entry.info.is_read_only() {
                std::future::pending::<()>().await;
            }
            (Ending::Cancelled, "The call was cancelled.".into())
        };
        let Some((deadline, limit)) = deadline else {
            return cancelled.await;
        };
        timeout_at(deadline, cancelled).await.unwrap_or_else(|_| {
            self.record.end(Ending::TimedOut);
            self.context.cancel();
            let mut reason = format!("`{}` timed out after {limit:?}.", self.entry.info.name());
            if must_finish {
                reason += " It may still complete, so check before you repeat it.";
            }
            (Ending::TimedOut, reason)
        })
    }

    async fn execute(
        &self,
        mut values: Values,
        arguments: Option<JsonObject>,
        is_known: bool,
    ) -> Outcome {
        let Runner::Declared { tool, builtin, .. } = &self.entry.runner else {
            let call = Box::pin(self.call_wrapped(arguments, is_known));
            return self.output(self.paced(call.map(Output::Ready)).await);
        };
        let states = &self.dispatcher.settings.states;
        if let Err(outcome) = states.supply(tool.params, &mut values, &self.context).await {
            return *outcome;
        }
        // Per-call state can take a while to make.
        if let Some(outcome) = self.unless_wanted() {
            return outcome;
        }
        let output = if let Some(builtin) = builtin {
            Box::pin(self.call_builtin(*builtin, values)).await
        } else if tool.body.blocks() {
            let (run, body, span) = (self.clone(), tool.body, tracing::Span::current());
            let job = move || span.in_scope(|| run.call_blocking(body, values));
            let ended = self.dispatcher.blocking.run(job).await;
            ended.unwrap_or_else(|| Output::Ready(failure(PANICKED.into())))
        } else {
            let started = tool.body.start(&mut Args::new(&mut values));
            self.paced(started).await
        };
        self.output(output)
    }

    fn output(&self, output: Output) -> Outcome {
        match output {
            Output::Ready(outcome) => outcome,
            Output::Structured(text) => self.dispatcher.structured(&self.entry, &self.record, text),
            Output::Offered(made) => {
                self.record.keep(made);
                Ok(CallToolResult::success(Vec::new()).into())
            }
        }
    }

    /// Whether the tool must pause, since it gives large answers and those are piling up unread.
    fn is_held_back(&self) -> bool {
        let admission = &self.dispatcher.admission;
        admission.holds_back(self.entry.info.name()) && !self.context.is_cancelled()
    }

    fn count(&self, output: Output) -> Output {
        if let Some(slot) = &self.record.slot {
            let (admission, name) = (&self.dispatcher.admission, self.entry.info.name());
            admission.hold_answer(slot, name, size::memory(&output));
        }
        output
    }

    /// Runs `tool`, but not while it is held back: any poll could be the one that makes its answer.
    async fn paced(&self, mut tool: impl Future<Output = Output> + Unpin) -> Output {
        loop {
            let polled = poll_fn(|cx| match self.is_held_back() {
                true => Poll::Ready(None),
                false => tool.poll_unpin(cx).map(Some),
            });
            if let Some(output) = polled.await {
                return self.count(output);
            }
            Box::pin(async {
                tokio::select! {
                    () = self.dispatcher.admission.room() => {}
                    () = self.context.cancelled() => {}
                }
            })
            .await;
        }
    }

    fn call_blocking(&self, body: &dyn Body, mut values: Values) -> Output {
        while self.is_held_back() {
            std::thread::sleep(Duration::from_millis(5));
        }
        let ended = body.start(&mut Args::new(&mut values)).now_or_never();
        self.count(ended.expect("a plain `fn` has nothing to wait for"))
    }

    async fn call_builtin(&self, builtin: Builtin, mut values: Values) -> Output {
        let visible = match self.dispatcher.visible(&self.context).await {
            Ok(visible) => visible,
            Err(error) => return Output::Ready(Err(error)),
        };
        let mut args = Args::new(&mut values);
        let Settings { name, ranker, .. } = &*self.dispatcher.settings;
        match builtin {
            Builtin::Guide => guide::call(&mut args, &visible, name).into_output(),
            Builtin::ReadAnswer => {
                let (handle, query) = read_answer::arguments(&mut args);
                let page = self
                    .dispatcher
                    .read_answer(&handle, query, &visible, &self.context);
                Output::Ready(page.await)
            }
            Builtin::Find => {
                let request = find::Request::read(&mut args);
                let catalog = &self.dispatcher.catalog;
                let answer =
                    request.answer(catalog, &visible, name, ranker.as_ref(), &self.context);
                answer.await.into_output()
            }
            Builtin::Run(_) => unreachable!("a runner is unwrapped before any other stage"),
        }
    }

    async fn call_wrapped(&self, arguments: Option<JsonObject>, is_known: bool) -> Outcome {
        let (name, context) = (self.entry.info.name(), &self.context);
        let mut params = CallToolRequestParams::new(name.to_owned());
        let catalog = &self.dispatcher.catalog;
        let is_unlisted = is_known && !catalog.lists(&self.entry);
        let misnamed = is_unlisted && refusal::are_misnamed(&self.entry, arguments.as_ref());
        params.arguments = arguments;
        params.input_responses = context.input_responses().cloned();
        params.request_state = context.request_state().map(str::to_owned);
        let wrapped = self.dispatcher.inner();
        let unknown = [ErrorCode::INVALID_PARAMS, ErrorCode::METHOD_NOT_FOUND];
        match wrapped.call_tool(params, context.request().clone()).await {
            Err(error) if !is_known && unknown.contains(&error.code) => {
                self.record.end(Ending::Refused);
                Err(self.dispatcher.unknown(name, context).await)
            }
            mut outcome => {
                if is_unlisted {
                    refusal::add_to_wrapped(catalog, &self.entry, misnamed, &mut outcome);
                }
                outcome
            }
        }
    }
}
