//! Turns rmcp's tools into toolguide's, and serves each handler through toolguide.
//!
//! A tool that rmcp does not serve today, or serves only to some callers, must not appear for
//! everyone. So a tool is converted only where its whole way to the client is understood.

mod arguments;
mod attributes;
mod bypass;
mod callers;
mod entry;
mod factory;
mod field;
mod finder;
mod forwarding;
mod index;
mod json;
mod keys;
mod output;
mod plan;
mod routing;
mod server;
mod sites;
mod sums;
mod tool;
mod waiting;

use super::project::Project;
use index::Index;
use plan::Plan;
use routing::Routing;
use server::Server;
use sites::Sites;

/// Why a tool stays with rmcp, and what would let it go.
type Reason = String;

/// Queues the edits, and says how many tools they convert.
pub fn run(project: &Project) -> usize {
    let index = Index::new(project);
    let servers = Server::find_all(&index);
    let sites = Sites::find(&index, &servers);
    let plan = |server| Plan::new(&index, server, &servers, &sites);
    let mut plans: Vec<_> = servers.iter().map(plan).collect();

    let json = json::decide(&index, &mut plans);
    json.rewrite(&index, &plans);
    callers::rewrite(
        &index,
        plans
            .iter()
            .flat_map(|plan| plan.converted().map(|tool| (plan.server, tool))),
    );
    attributes::rewrite(&plans);
    for plan in plans.iter().filter(|plan| plan.is_served) {
        let routing = plan
            .routing
            .as_ref()
            .filter(|_| plan.converted().next().is_some());
        routing
            .iter()
            .for_each(|it| it.rewrite(plan.server, &plan.tools));
        entry::write(
            &index,
            plan.server,
            &plan.selector,
            routing.is_some_and(Routing::hides_tools),
        );
        sites.rewrite(&index, plan.server);
    }
    plans.iter().flat_map(Plan::converted).count()
}
