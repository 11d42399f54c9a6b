//! Files that users keep, as version 0.1.0 wrote them. Never regenerate them: add newer ones.

use serde_json::Value;

use crate::support::Folder;

const MANIFEST: &str = include_str!("../stored/manifest-1.json");
const BUDGET: &str = include_str!("../stored/budget-1.txt");
const TRAPS: &str = include_str!("../stored/traps-1.toml");

#[test]
fn a_manifest_is_read_whole() {
    let folder = Folder::new().with("m", MANIFEST);
    let stored: Value = serde_json::from_str(MANIFEST).unwrap();
    let listed = folder.run("list m").exits(0).json();
    assert_eq!(listed.to_string(), stored.to_string());
    let guide = stored["topics"][0]["summary"].as_str().unwrap();
    folder.run("docs m").exits(0).says("7 tools").says(guide);
}

#[test]
fn a_budget_file_holds_and_an_update_leaves_it_alone() {
    let folder = Folder::new().with("m", MANIFEST).with("b", BUDGET);
    folder
        .run("budget b m")
        .exits(0)
        .says("7 tools, 4,712 bytes");
    folder.run("budget b m --update").exits(0);
    assert_eq!(folder.read("b"), BUDGET);
}

#[test]
fn a_traps_file_is_read_whole() {
    let traps = toolguide_audit::traps::parse(TRAPS).unwrap();
    assert_eq!(traps.len(), 9);
    let trap = &traps[1];
    assert_eq!(trap.name, "percent of what");
    assert_eq!(trap.tools, ["busiest_processes"]);
    assert!(trap.question.starts_with("On a machine with 8 cores"));
    assert_eq!(
        trap.choices,
        ["Half of one core", "Four cores", "cannot tell"]
    );
    assert_eq!(trap.answer, "Half of one core");
    assert_eq!(traps[6].answer, "cannot tell");
}
