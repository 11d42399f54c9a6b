//! One module for each section of the report.

pub mod answers;
pub mod builds;
pub mod calls;
pub mod command;
mod floods;
pub mod oauth;
pub mod on_demand;
pub mod real;
pub mod soak;
pub mod startup;
pub mod tokens;
pub mod workloads;
