//! What a program serves and its build script did not see.

use std::fs;
use std::process::Command;

use crate::scratch::{ADDED, Run, Scratch, UPDATE, WARN, target};

const UNSEEN: &[&str] = &[
    "build.rs does not see the tool `added`",
    "#[path",
    "TOOLGUIDE_BUDGET=warn",
];

#[test]
fn a_tool_in_a_module_that_the_script_lacks_does_not_compile() {
    let project = Scratch::new();
    project.server(".", "partly-pinned");
    project.cargo(".", "build", UPDATE).passes();
    project.write("src/more.rs", ADDED);
    project.append("src/main.rs", "mod more;");
    project
        .cargo(".", "build", &[])
        .fails(&[UNSEEN, &["src/more.rs:3"]].concat());
    assert!(
        project
            .cargo(".", "run", WARN)
            .passes()
            .contains("`tool added`")
    );
    project.cargo(".", "build", &[]).fails(UNSEEN);

    project.write(
        "src/more.rs",
        ADDED.replace("description", "name = concat!(\"added\"), description"),
    );
    project.cargo(".", "build", &[]).fails(UNSEEN);
    project.append("build.rs", "#[path = \"src/more.rs\"] mod more;");
    project.cargo(".", "run", UPDATE).passes();
    assert!(project.read("mcp-budget.txt").contains("tool added 4"));
}

#[test]
fn a_tool_in_the_server_crate_of_a_workspace_does_not_compile() {
    let project = Scratch::workspace("grown");
    project.append("server/src/main.rs", ADDED);
    project.cargo(".", "build", &[]).fails(UNSEEN);
}

#[test]
fn editions_tests_and_examples_may_differ_from_what_is_pinned() {
    let project = Scratch::new();
    project.server(".", "various");
    project.append("src/tools.rs", &ADDED.replace("added", "optional"));
    project.edit(
        "src/main.rs",
        ".run()",
        ".without_tools([\"optional\"]).run()",
    );
    let test = "#[test] fn starts() { toolguide::server!().into_handler().unwrap(); }";
    project.append(
        "src/main.rs",
        &format!("#[cfg(test)] mod tests {{ {ADDED} {test} }}"),
    );
    project.write("tests/own.rs", format!("{ADDED}{test}"));
    project.write(
        "examples/demo.rs",
        format!("{ADDED} fn main() -> toolguide::Result<()> {{ toolguide::server!().run() }}"),
    );
    for command in ["run", "test", "run --example demo"] {
        let output = project.cargo(".", command, &[]).passes();
        assert!(
            !output.contains("warning") && !output.contains("pinned"),
            "{output}"
        );
    }
}

#[test]
fn a_feature_fails_the_build_if_the_script_has_it_and_otherwise_the_start() {
    const GREW: &str = "grew from 4 to 7 characters";
    let project = Scratch::workspace("featured");
    project.append("tools/Cargo.toml", "[features]\nlong = []\n");
    project.append(
        "tools/src/lib.rs",
        &ADDED.replace(
            "\"New.\"",
            "if cfg!(feature = \"long\") { \"Longer.\" } else { \"New.\" }",
        ),
    );
    project.cargo(".", "run -p featured-server", &[]).passes();

    project.edit(
        "server/Cargo.toml",
        "\"../tools\"",
        "\"../tools\", features = [\"long\"]",
    );
    project
        .cargo(".", "run -p featured-server", &[])
        .fails(&[GREW, "[build-dependencies]"]);
    project.edit(
        "server/Cargo.toml",
        "\"../tools\" }",
        "\"../tools\", features = [\"long\"] }",
    );
    project
        .cargo(".", "build -p featured-server", &[])
        .fails(&[GREW]);
}

#[test]
fn instructions_that_only_main_has_stop_a_dev_build_and_no_other() {
    const GREW: &str = "`instructions` grew from 0 to 5";
    let project = Scratch::new();
    project.server("a folder", "instructed");
    project.edit(
        "a folder/src/main.rs",
        ".run()",
        ".instructions(\"Mind.\").run()",
    );
    project.cargo("a folder", "run", &[]).fails(&[GREW]);

    // As a client starts it, without Cargo.
    let name = format!("instructed{}", std::env::consts::EXE_SUFFIX);
    let built = target().join("debug").join(&name);
    Run::of(Command::new(&built), &[]).fails(&[GREW]);
    assert!(Run::of(Command::new(&built), WARN).passes().contains(GREW));

    fs::copy(&built, project.path(&name)).unwrap();
    assert_eq!(Run::of(Command::new(project.path(&name)), &[]).passes(), "");

    // A release build would compile every dependency again, so the script is only told of one.
    project.edit(
        "a folder/build.rs",
        "toolguide::server!()",
        "unsafe { std::env::set_var(\"PROFILE\", \"release\") }; toolguide::server!()",
    );
    assert!(
        project
            .cargo("a folder", "run", &[])
            .passes()
            .contains(GREW)
    );
}
