//! Holds an answer to its limit, and lets only its own caller read the rest.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Mutex, MutexGuard};

use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, GetTaskResult, TaskPayload};
use serde::Deserialize;
use serde_json::{Value, json};

use super::find::Found;
use super::record::Ending;
use super::{Dispatcher, unparsed};
use crate::answer::{self, Fitter, Owner, Query};
use crate::catalog::{Visible, guide_key_statement};
use crate::tool::output::failure;
use crate::{Context, Outcome};

impl Dispatcher {
    /// `outcome`, or its first part. `tool` is the one that gave it, if that is known.
    pub(super) async fn limited(
        &self,
        mut outcome: Outcome,
        tool: Option<&Found>,
        ending: Option<Ending>,
        context: &Context,
    ) -> Outcome {
        let entry = tool.map(|tool| &*tool.entry);
        let limit = self.catalog.style().limit(entry);
        let Some(mut limit) = limit.filter(|limit| answer::exceeds(&outcome, limit.bytes)) else {
            return outcome;
        };
        let is_refusal = matches!(ending, Some(Ending::Refused | Ending::Denied));
        if is_refusal {
            // A refusal starts with its reason.
            limit.newest_last = false;
            if let Some(key) = entry.and_then(|entry| entry.guide_key.as_deref()) {
                repeat_guide_key(&mut outcome, key);
            }
        }
        let listed = tool.filter(|tool| tool.is_known);
        let fitter = Fitter {
            keeper: &self.settings.answers,
            limit,
            owner: Owner {
                subject: subject(context).map(str::to_owned),
                tool: listed.map(|tool| tool.entry.info.name().to_owned()),
                read_only: is_refusal || entry.is_some_and(|entry| entry.info.is_read_only()),
            },
            schema: entry.and_then(|entry| entry.info.definition.output_schema.as_deref()),
        };
        // Boxed, so that the many answers that fit do not carry their size.
        match outcome {
            Ok(CallToolResponse::Complete(result)) if unparsed::text_of(&result).is_some() => {
                Ok(Box::pin(fitter.unparsed(result)).await.into())
            }
            outcome => Box::pin(fitter.outcome(outcome)).await,
        }
    }

    /// A finished task holds its tool's answer, which has the same limit as a call's.
    pub(super) async fn limited_task(
        &self,
        mut reply: GetTaskResult,
        context: &Context,
    ) -> GetTaskResult {
        let tool = self.settings.task_tools.get(&reply.task.task.task_id);
        let limit = self
            .catalog
            .style()
            .limit(tool.as_ref().map(|tool| &*tool.entry));
        let (wire, is_result) = match &mut reply.task.payload {
            TaskPayload::Completed { result } => (result, true),
            TaskPayload::Failed { error } => (error, false),
            _ => return reply,
        };
        if limit.is_none_or(|limit| crate::json::size(wire) <= limit.bytes) {
            return reply;
        }
        let whole = Value::Object(mem::take(wire));
        let outcome = match is_result {
            true => CallToolResult::deserialize(&whole).map(|result| Ok(result.into())),
            false => ErrorData::deserialize(&whole).map(Err),
        };
        let fitted = match outcome {
            Ok(outcome) => match self.limited(outcome, tool.as_ref(), None, context).await {
                Ok(CallToolResponse::Complete(result)) => json!(result),
                Ok(_) => whole,
                Err(error) => json!(error),
            },
            // The task is not a tool's.
            Err(_) => whole,
        };
        if let Value::Object(fitted) = fitted {
            *wire = fitted;
        }
        reply
    }

    /// The answer of `read_answer`.
    pub(super) async fn read_answer(
        &self,
        handle: &str,
        query: Query,
        visible: &Visible,
        context: &Context,
    ) -> Outcome {
        let kept = match self.settings.answers.get(handle, subject(context)).await {
            Ok(kept) => kept,
            Err(refusal) => return failure(refusal),
        };
        if let Some(tool) = &kept.owner().tool {
            let Some(entry) = self.catalog.among(visible, tool) else {
                return failure(answer::gone(handle));
            };
            if let Err(denial) = self.has_scopes(entry.scopes(), context) {
                return denial.into_outcome();
            }
        }
        match answer::on_bytes(kept.weight, move || kept.page(&query)).await {
            Ok(page) => Ok(CallToolResult::success(vec![ContentBlock::text(page)]).into()),
            Err(refusal) => failure(refusal),
        }
    }
}

/// A guide ends with its key, which a cut would take. A short block of its own stays.
fn repeat_guide_key(refusal: &mut Outcome, key: &str) {
    if let Ok(CallToolResponse::Complete(result)) = refusal {
        let statement = guide_key_statement(key);
        let mut texts = result.content.iter().filter_map(ContentBlock::as_text);
        if texts.any(|block| block.text.contains(&statement)) {
            let reminder = format!("Read the rest of the guide first. {statement}");
            result.content.push(ContentBlock::text(reminder));
        }
    }
}

fn subject(context: &Context) -> Option<&str> {
    context.identity().map(|identity| identity.subject())
}

/// The tools that started the latest tasks, since `tasks/get` does not say. An older task, or
/// another process's, gets the server's limit.
#[derive(Default)]
pub struct TaskTools(Mutex<VecDeque<(String, Found)>>);

impl TaskTools {
    const MOST: usize = 1024;

    pub(super) fn note(&self, task: &str, tool: Found) {
        let mut tasks = self.lock();
        tasks.truncate(Self::MOST - 1);
        tasks.push_front((task.into(), tool));
    }

    fn get(&self, task: &str) -> Option<Found> {
        let tasks = self.lock();
        let found = tasks.iter().find(|(id, _)| id == task);
        found.map(|(_, tool)| tool.clone())
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(String, Found)>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}
