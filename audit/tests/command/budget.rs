//! `toolguide budget`.

use crate::support::Folder;

const TOOLS: &str = r#"{"instructions": "Où", "tools": [{"name": "t", "description": "Does.",
    "inputSchema": {"properties": {"p": {"description": "A p."}}}, "outputSchema": {}}]}"#;

fn pinned() -> Folder {
    let folder = Folder::new().with("m", TOOLS);
    folder
        .run("budget b m")
        .exits(2)
        .says("is missing")
        .says("--update");
    folder
        .run("budget b m --update")
        .exits(0)
        .says("is updated");
    folder
}

#[test]
fn an_update_writes_a_file_that_holds() {
    let folder = pinned();
    let pins = "total 1024\ninstructions 2\n\ntool t 5\nparam t.p 4\nschema t 25\n";
    assert_eq!(folder.read("b").split_once('\n').unwrap().1, pins);
    folder.run("budget b m").exits(0).says("holds");
    folder.run("budget b m --update").exits(0).says("holds");
}

#[test]
fn every_difference_is_reported_and_the_file_is_left_alone() {
    let folder = pinned();
    let before = folder.read("b");
    folder.write(
        "m",
        TOOLS.replace("Does.", "Does more.").replace("A p.", "P."),
    );
    folder
        .run("budget b m")
        .exits(1)
        .says("b:5: `tool t` grew from 5 to 10")
        .says("`param t.p 2`");
    folder
        .run("budget b m --format markdown")
        .exits(1)
        .says("- b:5: ");
    let report = folder.run("budget b m --format json").exits(1).json();
    assert_eq!(report["differences"][0]["replacement"], "tool t 10");
    assert_eq!(folder.read("b"), before);
}

#[test]
fn a_live_server_and_its_saved_list_measure_the_same() {
    let folder = Folder::new();
    folder.run("budget b --update -- STAND-IN plain").exits(0);
    folder.write("m", folder.run("list -- STAND-IN plain").stdout);
    assert_eq!(
        folder.run("budget b m").exits(0).stdout,
        folder.run("budget b -- STAND-IN plain").stdout
    );
}

#[test]
fn an_update_never_overwrites_another_kind_of_file() {
    let folder = Folder::new().with("m", TOOLS).with("old", TOOLS);
    folder
        .run("budget old m --update")
        .exits(2)
        .says("not a budget file");
    assert_eq!(folder.read("old"), TOOLS);
}

#[test]
fn an_update_settles_a_merge_conflict() {
    let folder = pinned();
    folder.write("b", format!("<<<<<<< ours\n{}", folder.read("b")));
    folder.run("budget b m").exits(2).says("merge-conflict");
    folder.run("budget b m --update").exits(0);
    folder.run("budget b m").exits(0);
}

#[test]
fn tools_of_one_name_get_a_pin_each() {
    let tools = r#"[{"name": "a"}, {"name": "a"}, {"name": "a'"}, {"name": "a"}]"#;
    let folder = Folder::new().with("m", tools);
    folder.run("budget b m --update").exits(0);
    let file = folder.read("b");
    let pins = Vec::from_iter(file.lines().filter_map(|line| line.strip_prefix("tool ")));
    assert_eq!(pins, ["a 0", "a' 0", "a'' 0", "a''' 0"]);
}

#[test]
fn a_budget_is_for_one_server() {
    let folder = Folder::new().with("m", format!(r#"{{"a": {TOOLS}, "b": {TOOLS}}}"#));
    folder
        .run("budget b m --update")
        .exits(2)
        .says("several servers");
}
