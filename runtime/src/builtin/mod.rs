//! The tools that toolguide itself serves.

pub mod find;
pub mod guide;
mod ranker;
pub mod read_answer;
mod runners;

pub use ranker::{Ranker, Search};

use crate::catalog::{Builtin, Class};
use crate::tool::descriptor::Tool;

/// The built-in tools of one server.
pub fn tools(on_demand: bool) -> Vec<(Builtin, &'static Tool)> {
    let mut tools = vec![
        (Builtin::Guide, &guide::TOOL),
        (Builtin::ReadAnswer, &read_answer::TOOL),
    ];
    if on_demand {
        tools.push((Builtin::Find, &find::TOOL));
        tools.extend(
            Class::ALL
                .map(Builtin::Run)
                .into_iter()
                .zip(&runners::TOOLS),
        );
    }
    tools
}
