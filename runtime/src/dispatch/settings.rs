//! What a [`Server`](crate::Server) is told about handling requests.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use rmcp::model::CacheScope;

use super::limit::TaskTools;
use super::{Approvals, Call, RateLimit, Wrapped};
use crate::answer::Keeper;
use crate::builtin::Ranker;
use crate::tool::supply::States;
use crate::{Context, Outcome, ToolInfo};

type Hook = Box<dyn Fn(Call) -> BoxFuture<'static, Outcome> + Send + Sync>;
type Predicate = Box<dyn Fn(&ToolInfo, &Context) -> bool + Send + Sync>;
pub type Factory = Box<dyn Fn() -> Arc<dyn Wrapped> + Send + Sync>;

#[derive(Default)]
pub struct Settings {
    pub name: String,
    pub version: String,
    pub instructions: Option<String>,
    pub states: States,
    pub ignored: Vec<String>,
    pub hooks: Vec<Hook>,
    pub visible_if: Vec<Predicate>,
    pub ranker: Option<Ranker>,
    pub timeout: Option<Duration>,
    pub rate_limit: Option<RateLimit>,
    pub list_cache: Option<(Duration, CacheScope)>,
    pub wrap: Option<Factory>,
    /// Whether a caller without an identity is the local user, who needs no scopes.
    pub is_local: bool,
    /// Whether clients older than 2026-07-28 have no session, and so cannot be sent requests.
    pub is_stateless: bool,
    pub approvals: Approvals,
    pub answers: Keeper,
    pub task_tools: TaskTools,
}
