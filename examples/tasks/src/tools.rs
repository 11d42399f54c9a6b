//! The tools, the prompt and the resource. `&self` is the caller's own tasks, made for each call.
//!
//! SQLite blocks, so these are plain functions, which run off the async threads.

use schemars::JsonSchema;
use serde::Serialize;
use toolguide::{Json, mcp_prompt, mcp_resource, mcp_tool, mcp_tools};

use crate::store::{Task, Tasks};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Serialize, JsonSchema)]
struct TaskList {
    count: usize,
    tasks: Vec<Task>,
}

#[mcp_tools]
impl Tasks {
    /// Lists the user's tasks, oldest first.
    #[mcp_tool(read_only)]
    fn list_tasks(
        &self,
        /// Only those that are done, or only those that are not.
        done: Option<bool>,
    ) -> Result<Json<TaskList>> {
        let tasks = self.list(done)?;
        Ok(Json(TaskList {
            count: tasks.len(),
            tasks,
        }))
    }

    /// Adds a task, even if one has the same title.
    #[mcp_tool(destructive = false, scopes = ["tasks:write"])]
    fn add_task(
        &self,
        /// What is to be done.
        #[arg(min = 1, max = 500)]
        title: &str,
    ) -> Result<Json<Task>> {
        Ok(Json(self.add(title)?))
    }

    /// Marks a task as done, or opens it again.
    #[mcp_tool(destructive = false, idempotent, scopes = ["tasks:write"])]
    fn mark_task(
        &self,
        /// From `list_tasks`.
        id: i64,
        /// False opens it again.
        #[arg(default = true)]
        done: bool,
    ) -> Result<Json<Task>> {
        Ok(Json(self.set_done(id, done)?.ok_or_else(|| missing(id))?))
    }

    /// Deletes a task for good, once the user has approved. To finish one, use `mark_task`.
    #[mcp_tool(destructive, scopes = ["tasks:write"], confirm = "Delete task {id} for good?")]
    fn delete_task(
        &self,
        /// From `list_tasks`.
        id: i64,
    ) -> Result<String> {
        let task = self.delete(id)?.ok_or_else(|| missing(id))?;
        Ok(format!("Deleted {:?}.", task.title))
    }

    /// Plans a day from the open tasks.
    #[mcp_prompt]
    fn plan_day(
        &self,
        /// How many hours there are.
        #[arg(default = 8, min = 1, max = 24)]
        hours: u8,
    ) -> Result<String> {
        let open = self.list(Some(false))?;
        let oldest = &open[..open.len().min(50)];
        Ok(format!(
            "I have {hours} hours today. Choose and order what I should do. \
             These are the oldest {} of my {} open tasks:\n{}",
            oldest.len(),
            open.len(),
            toolguide::serde_json::to_string(oldest)?,
        ))
    }

    /// One task.
    #[mcp_resource(uri = "tasks://task/{id}", mime_type = "application/json")]
    fn task(&self, id: i64) -> Result<Option<Json<Task>>> {
        Ok(self.get(id)?.map(Json))
    }
}

/// Another user's task reads the same as one that does not exist.
fn missing(id: i64) -> String {
    format!("The user has no task {id}. `list_tasks` gives the ids.")
}
