//! The definitions of the runners. They have no body: a call to one becomes a call to its tool.

use crate::catalog::Class;
use crate::json::Object;
use crate::tool::descriptor::{Param, Tool};

const RUNNER: Tool = Tool {
    params: &[
        Param::of::<String>("name", "The tool's name."),
        Param::of::<Option<Object>>("arguments", "Its arguments."),
    ],
    always_load: true,
    ..Tool::PLAIN
};

/// In the order of [`Class::ALL`].
pub static TOOLS: [Tool; 3] = [
    Tool {
        name: Class::Read.runner(),
        description: "Calls a tool from find_tools that only reads.",
        read_only: Some(true),
        ..RUNNER
    },
    Tool {
        name: Class::Write.runner(),
        description: "Calls a tool from find_tools that writes but destroys nothing.",
        read_only: Some(false),
        destructive: Some(false),
        ..RUNNER
    },
    Tool {
        name: Class::Destructive.runner(),
        description: "Calls a tool from find_tools that may delete or overwrite.",
        read_only: Some(false),
        destructive: Some(true),
        ..RUNNER
    },
];
