//! Compile times, in Cargo's default `dev` profile.

use std::fs;
use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};

use crate::compare::{Comparison, Peer, Target};
use crate::contender::Contender;
use crate::generate::Form;
use crate::options::Options;
use crate::project::{Project, folder, timed};

pub fn run(options: &Options) {
    let note = "Seconds, with default features and ten tools a module. An edit changes the body of \
                one tool. In the budget row only toolguide has a build script.";
    let mut table = Comparison::new(options, "Builds", note, &options.frameworks());
    let faster = Target::Faster(3.0, Peer::Best);
    for &size in &options.sizes {
        let warm = |contender, form, verb| warm(contender, size, form, verb).map(Some);
        table.row(
            &format!("rebuild after an edit, {size} tools"),
            faster,
            |contender| warm(contender, Form::Edited, "build"),
            |project| after_edit(project, "build"),
        );
        table.row(
            &format!("rebuild with the budget script, {size} tools"),
            Target::Faster(1.0, Peer::Best),
            |contender| match contender {
                Contender::Toolguide => warm(contender, Form::Budgeted, "build"),
                _ => warm(contender, Form::Edited, "build"),
            },
            |project| after_edit(project, "build"),
        );
        table.row(
            &format!("check after an edit, {size} tools"),
            faster,
            |contender| warm(contender, Form::Edited, "check"),
            |project| after_edit(project, "check"),
        );
        table.row(
            &format!("crate alone, {size} tools"),
            faster,
            |contender| warm(contender, Form::Edited, "build"),
            alone,
        );
    }
    // With one tool the dependencies are all that counts, which is toolguide's hardest case.
    for size in [1].iter().chain(&options.sizes) {
        let tools = if *size == 1 { "tool" } else { "tools" };
        table.row(
            &format!("clean build, {size} {tools}"),
            Target::Share(1.15, Peer::Rmcp),
            |contender| {
                let project = Project::new(contender, *size, Form::Edited)?;
                timed(&mut project.cargo(&["fetch"])?)?;
                Ok(Some(project))
            },
            clean,
        );
    }
}

fn warm(contender: Contender, size: usize, form: Form, verb: &str) -> Result<Project> {
    let project = Project::new(contender, size, form)?;
    eprintln!("preparing {}", project.package);
    timed(project.cargo(&[verb])?.env("TOOLGUIDE_BUDGET", "update"))?;
    let is_pinned = project.path.join("mcp-budget.txt").exists();
    ensure!(is_pinned || form != Form::Budgeted, "no budget was written");
    Ok(project)
}

fn after_edit(project: &Project, verb: &str) -> Result<f64> {
    project.write(UNIX_EPOCH.elapsed()?.as_millis())?;
    timed(&mut project.cargo(&[verb])?)
}

fn alone(project: &Project) -> Result<f64> {
    // This removes the crate's incremental cache too.
    timed(&mut project.cargo(&["clean", "--package", &project.package])?)?;
    timed(&mut project.cargo(&["build"])?)
}

fn clean(project: &Project) -> Result<f64> {
    let target = folder("clean")?;
    fs::remove_dir_all(&target)?;
    let mut cargo = project.cargo(&["build", "--offline"])?;
    timed(cargo.env("CARGO_TARGET_DIR", target))
}
