//! The ratchet, in each of the three places that it can be called from.

use std::fs;

use crate::scratch::{ADDED, Scratch, TOOLS_RS, UPDATE};

/// Takes a project through the life of its budget.
fn ratchet(project: &Scratch, command: &str, tools: &str, budget: &str) {
    let run = |variables| project.cargo(".", command, variables);
    let assert_nothing_rebuilds = || assert!(!run(&[]).passes().contains("Compiling"));

    run(&[("CI", "true")]).fails(&["mcp-budget.txt is missing", "TOOLGUIDE_BUDGET=update cargo"]);
    assert!(!project.path(budget).exists());
    let first = run(&[]).passes();
    assert!(!first.contains("warning"), "{first}");
    let generated = project.read(budget);
    let block = "\n\ntool slow_queries 104\nparam slow_queries.database 17\n\
                 param slow_queries.limit 20\nschema slow_queries 151\n";
    assert!(
        generated.ends_with(block) && generated.contains("\ntotal 1024\n"),
        "{generated}"
    );
    assert_nothing_rebuilds();

    project.edit(
        tools,
        "waiting for locks.",
        "waiting for locks. A longer guide is free.",
    );
    run(&[]).passes();

    project.edit(tools, "slowest first.", "the slowest first.");
    project.edit(tools, "Database to read.", "Database.");
    project.write(tools, project.read(tools) + ADDED);
    run(&[]).fails(&[
        "mcp-budget.txt:10: `tool slow_queries` (",
        ".rs:8) grew from 104 to 108 characters",
        "accept it with `tool slow_queries 108`",
        "mcp-budget.txt:11: `param slow_queries.database`",
        "shrank from 17 to 9 characters",
        "add `tool added 4`",
    ]);
    assert_eq!(project.read(budget), generated);

    project.edit(budget, "tool slow_queries", "# Agreed.\ntool slow_queries");
    run(UPDATE).passes();
    assert!(
        project
            .read(budget)
            .contains("# Agreed.\ntool slow_queries 108\n")
    );
    assert_nothing_rebuilds();

    project.edit(tools, ADDED, "");
    run(&[]).fails(&[
        "`tool added` is no longer served",
        "`schema added` is no longer served",
    ]);
}

#[test]
fn from_the_build_script_of_one_crate() {
    let project = Scratch::new();
    project.server(".", "one-crate");
    ratchet(&project, "build", "src/tools.rs", "mcp-budget.txt");
}

#[test]
fn from_the_build_script_of_a_workspace() {
    let project = Scratch::workspace("my");
    let script = project.read("server/build.rs");
    project.write(
        "server/build.rs",
        "fn main() -> toolguide::Result<()> { toolguide::server!().pin_budget(\"x\") }",
    );
    project
        .cargo(".", "build -p my-server", &[])
        .fails(&["`use my_tools as _;`"]);

    project.write("server/build.rs", script);
    ratchet(
        &project,
        "build -p my-server",
        "tools/src/lib.rs",
        "server/mcp-budget.txt",
    );
}

#[test]
fn from_a_test() {
    let project = Scratch::new();
    project.package(".", "tested", "");
    let test = "#[test] fn budget() { toolguide::server!().assert_budget(\"mcp-budget.txt\") }";
    project.write("src/lib.rs", format!("{TOOLS_RS}{test}"));
    ratchet(&project, "test --lib", "src/lib.rs", "mcp-budget.txt");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_a_broken_one_is_left_alone() {
    const BUDGET: &str = "mcp-budget.txt";
    let project = Scratch::new();
    project.server(".", "saved");
    let build = |variables| project.cargo(".", "build", variables);
    build(&[]).passes();
    let clean = project.read(BUDGET);

    let notepad = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let powershell: Vec<_> = notepad.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [notepad.into_bytes(), powershell] {
        project.write(BUDGET, &saved);
        build(UPDATE).passes();
        assert_eq!(fs::read(project.path(BUDGET)).unwrap(), saved);
    }

    let conflict = "<<<<<<< HEAD\ntotal 1024\n=======\ntotal 2048\n>>>>>>> theirs";
    let conflicted = clean.replace("total 1024", conflict);
    project.write(BUDGET, &conflicted);
    build(&[]).fails(&[
        "mcp-budget.txt:2: this is a merge-conflict marker",
        "mcp-budget.txt:5: this repeats",
    ]);
    build(&[("TOOLGUIDE_BUDGET", "1")]).fails(&["set it to `update`"]);
    assert_eq!(project.read(BUDGET), conflicted);
    build(UPDATE).passes();
    assert_eq!(project.read(BUDGET), clean);
}

#[test]
fn included_text_is_served_capped_and_pinned_alike_with_any_line_ends() {
    const TOOLS: &str = r#"
        toolguide::topic! { const SHARED = { name: "shared", summary: "S.", guide: include_str!("short.md") }; }
        #[toolguide::mcp_tool(description = include_str!("full.md"), topics = [SHARED])]
        fn full(#[doc = include_str!("short.md")] _text: String) {}
        #[doc = include_str!("short.md")]
        #[toolguide::mcp_tool]
        fn documented() {}
        pub fn server() -> toolguide::Server { toolguide::server!().instructions(include_str!("short.md")) }
    "#;
    let project = Scratch::new();
    project.server(".", "line-ends");
    project.write("src/tools.rs", TOOLS);
    for file in ["build.rs", "src/main.rs"] {
        project.edit(file, "toolguide::server!()", "tools::server()");
    }
    // With its pointer, this head is at the cap.
    let full = format!("{}a\n<<GUIDE>>\nGuide.\n", "a\n".repeat(484));
    let save = |start: &str, line_end: &str| {
        for (file, text) in [("src/full.md", &*full), ("src/short.md", "One.\nTwo.\n")] {
            project.write(file, start.to_owned() + &text.replace('\n', line_end));
        }
    };
    save("", "\n");
    project.cargo(".", "build", &[]).passes();
    assert!(project.read("mcp-budget.txt").contains("tool full 1000\n"));
    for start in ["", "\u{feff}"] {
        save(start, "\r\n");
        project.cargo(".", "run", &[("CI", "true")]).passes();
    }
}
