//! Brings code for an older rmcp up to rmcp 3, which toolguide runs on.

mod attributes;
mod literals;
mod renames;
mod responses;

use syn::Expr;

use super::project::Project;
use super::syntax::{Node, expr_path, mentions};

const HOSTS: &str = "rmcp 3 refuses a `Host` other than loopback's; if clients use another name, \
                     give it to `with_allowed_hosts`";

pub fn run(project: &Project) {
    for source in &project.sources {
        let manifest = &project.manifests[source.package];
        let may_use_rmcp = source.text.contains("rmcp") || source.names.has_inward_glob();
        let Some(version) = manifest.rmcp.filter(|_| manifest.is_old() && may_use_rmcp) else {
            continue;
        };
        let renames = renames::Renames::new(project, source);
        renames.imports();
        // Inner nodes come first, so a literal moves its fields with their edits.
        source.walk(|node, scope| match node {
            Node::Path(path) => renames.path(path, scope),
            Node::Expr(expr) => {
                renames.member(expr);
                literals::expression(&renames, expr, scope);
                if version < (1, 4) && is_http_service(expr) {
                    source.note(expr, HOSTS);
                }
            }
            Node::Pat(pat) => literals::pattern(&renames, pat),
            _ => {}
        });
        responses::run(project, source);
        attributes::run(project, source, version);
    }
}

fn is_http_service(expr: &Expr) -> bool {
    let Expr::Call(call) = expr else { return false };
    expr_path(&call.func).is_some_and(|path| mentions(path, "StreamableHttpService"))
}
