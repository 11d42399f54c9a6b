//! The build script runs again when it would without toolguide, and when the budget needs it.

use std::fs;

use crate::scratch::Scratch;

const CI: &[(&str, &str)] = &[("CI", "true")];

/// A server whose script reads its instructions from a file.
fn instructed(name: &str, file: &str) -> Scratch {
    let project = Scratch::new();
    project.server(".", name);
    project.write(file, "Mind.");
    let read = format!(".instructions(std::fs::read_to_string({file:?}).unwrap()).pin_budget");
    project.edit("build.rs", ".pin_budget", &read);
    project
}

#[test]
fn a_script_that_names_no_input_runs_again_when_any_file_changes() {
    let project = instructed("unnamed-inputs", "texts/en/instructions.md");
    project.cargo(".", "build", &[]).passes();
    assert!(
        !project
            .cargo(".", "build", CI)
            .passes()
            .contains("Compiling")
    );
    project.append("texts/en/instructions.md", " More.");
    project
        .cargo(".", "build", CI)
        .fails(&["`instructions` grew from 5 to 11"]);
}

#[test]
fn a_script_that_names_its_inputs_runs_again_only_for_those_and_the_budget() {
    let project = instructed("named-inputs", "instructions.md");
    project.write("notes.md", "");
    let named = "println!(\"cargo::rerun-if-changed=instructions.md\"); toolguide::server!()";
    project.edit("build.rs", "toolguide::server!()", named);
    project.cargo(".", "build", &[]).passes();

    project.append("notes.md", "More.");
    assert!(
        !project
            .cargo(".", "build", CI)
            .passes()
            .contains("Compiling")
    );
    fs::remove_file(project.path("mcp-budget.txt")).unwrap();
    project
        .cargo(".", "build", CI)
        .fails(&["mcp-budget.txt is missing"]);
}
