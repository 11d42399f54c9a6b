//! Generates one server for each framework, runs them in turn, and prints how they compare.

mod client;
mod compare;
mod contender;
mod generate;
mod launch;
mod manifest;
mod options;
mod project;
mod prose;
mod real;
mod sections;
mod table;
mod tokens;

use std::process::ExitCode;

use clap::Parser;

use options::{Options, Section};

fn main() -> anyhow::Result<ExitCode> {
    if launch::is_launcher() {
        return launch::launcher();
    }
    let options = Options::parse();
    let cores = std::thread::available_parallelism()?;
    let load = std::fs::read_to_string("/proc/loadavg")?;
    let load = load.split(' ').next().unwrap_or_default();
    println!("{cores} cores, load average {load} at the start. Figures are medians.");

    for section in &options.sections {
        match section {
            Section::Tokens => sections::tokens::run(&options),
            Section::Real => sections::real::run(&options)?,
            Section::Calls => sections::calls::run(&options),
            Section::Oauth => sections::oauth::run(&options),
            Section::Startup => sections::startup::run(&options),
            Section::Workloads => sections::workloads::run(&options),
            Section::OnDemand => sections::on_demand::run(&options),
            Section::Command => sections::command::run(&options),
            Section::Answers => sections::answers::run(&options),
            Section::Soak => sections::soak::run(&options),
            Section::Builds => sections::builds::run(&options),
        }
    }
    table::outcome()
}
