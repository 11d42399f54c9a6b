//! What each edition lists.

use crate::{Monitor, PROGRAM};

#[test]
fn the_full_edition_keeps_its_budget() {
    monitor::full().assert_budget("mcp-budget.txt");
}

#[test]
fn the_lite_edition_keeps_its_budget() {
    monitor::lite().assert_budget("mcp-budget-lite.txt");
}

#[tokio::test]
async fn the_editions_are_in_lockstep() {
    let list = async |flags| {
        Monitor::start(flags)
            .await
            .client
            .list_all_tools()
            .await
            .unwrap()
    };
    let (full, lite) = (list(&[]).await, list(&["--lite"]).await);
    assert!(lite.len() < full.len());
    for tool in &lite {
        assert_eq!(full.iter().find(|twin| twin.name == tool.name), Some(tool));
    }
}

#[test]
fn an_unknown_flag_is_refused_by_name() {
    let output = std::process::Command::new(PROGRAM)
        .arg("--light")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--light"));
}
