//! Each test causes something, or knows it by other means, and looks for it in a reading.

use std::net::UdpSocket;
use std::sync::mpsc::{self, TryRecvError};
use std::{process, thread};

use serde_json::{Value, json};
use tokio::process::Command;

use crate::{Monitor, PROGRAM};

fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn row_of(listing: &Value, pid: u32) -> &Value {
    let row = rows(&listing["processes"])
        .iter()
        .find(|row| row["pid"] == pid);
    row.unwrap_or_else(|| panic!("no process {pid} in {listing}"))
}

/// Repeats `work` on a thread until the value returned is dropped.
fn keep_doing(work: impl Fn() + Send + 'static) -> impl Sized {
    let (alive, watch) = mpsc::channel::<()>();
    thread::spawn(move || {
        while watch.try_recv() == Err(TryRecvError::Empty) {
            work();
        }
    });
    alive
}

#[tokio::test]
async fn every_tool_is_read_only_and_none_returns_a_command_line_or_an_environment() {
    let mut command = Command::new(PROGRAM);
    command
        .arg("--full-descriptions")
        .env("PASSWORD", "hunter2");
    let monitor = Monitor::spawn(command).await;
    let tools = monitor.client.list_all_tools().await.unwrap();
    assert_eq!(tools.len(), 15);
    for tool in tools.into_iter().filter(|tool| tool.name != "read_answer") {
        assert_eq!(tool.annotations.unwrap().read_only_hint, Some(true));
        let arguments = match &*tool.name {
            "inspect_process" => json!({ "pid": monitor.pid }),
            "find_processes" => json!({ "name": "monitor" }),
            "largest_processes" => json!({ "limit": 200 }),
            _ => json!({}),
        };
        let text = monitor.read(&tool.name, arguments).await.to_string();
        assert!(
            !text.contains("hunter2") && !text.contains("--full"),
            "{text}"
        );
    }
    let by_flag = monitor
        .read("find_processes", json!({ "name": "--full-desc" }))
        .await;
    assert_eq!(by_flag, json!({ "processes": [], "omitted": 0 }));
}

#[tokio::test]
async fn a_child_is_found_by_name_and_traced_to_its_parent() {
    let monitor = Monitor::start(&[]).await;
    let found = monitor
        .read("find_processes", json!({ "name": "MONI", "limit": 200 }))
        .await;
    let details = monitor
        .read("inspect_process", json!({ "pid": monitor.pid }))
        .await;
    assert_eq!(details["name"], row_of(&found, monitor.pid)["name"]);
    assert_eq!(details["parent_pid"], process::id());
    assert!(details["open_files"].as_u64() >= Some(3));
}

#[tokio::test]
async fn a_missing_process_is_an_error_that_says_what_to_try() {
    let monitor = Monitor::start(&[]).await;
    for pid in [i32::MAX as u32, u32::MAX] {
        let result = monitor.call("inspect_process", json!({ "pid": pid })).await;
        assert_eq!(result.is_error, Some(true));
        assert!(
            result.content[0]
                .as_text()
                .unwrap()
                .text
                .contains("find_processes")
        );
    }
}

#[tokio::test]
async fn a_spinning_process_is_ranked_and_nothing_under_the_floor_is() {
    let monitor = Monitor::start(&[]).await;
    let _spinning = [(); 4].map(|()| keep_doing(std::hint::spin_loop));
    let busiest = monitor
        .read("busiest_processes", json!({ "limit": 200 }))
        .await;
    row_of(&busiest, process::id());
    let percents = rows(&busiest["processes"])
        .iter()
        .map(|row| row["cpu_percent"].as_f64());
    assert!(percents.chain([Some(5.0)]).rev().is_sorted(), "{busiest}");
    assert!(monitor.read("cpu_usage", json!({})).await["busy_percent"].as_f64() > Some(0.0));
}

#[tokio::test]
async fn held_memory_is_counted_and_rows_past_the_limit_are_too() {
    let monitor = Monitor::start(&[]).await;
    let held = std::hint::black_box(vec![1_u8; 64 << 20]);
    let largest = monitor
        .read("largest_processes", json!({ "limit": 200 }))
        .await;
    let resident = row_of(&largest, process::id())["resident_bytes"].as_u64();
    assert!(resident >= Some(held.len() as u64));

    let memory = monitor.read("memory_usage", json!({})).await;
    assert!(memory["total_bytes"].as_u64() > resident);
    assert!(memory["total_bytes"].as_u64() > memory["available_bytes"].as_u64());

    let one = monitor
        .read("largest_processes", json!({ "limit": 1 }))
        .await;
    assert_eq!(rows(&one["processes"]).len(), 1);
    assert!(one["omitted"].as_u64() >= Some(1));
}

#[cfg(unix)]
#[tokio::test]
async fn loopback_traffic_shows_on_the_interface_that_has_its_address() {
    let monitor = Monitor::start(&[]).await;
    let interfaces = monitor.read("network_interfaces", json!({})).await;
    let is_loopback = |row: &&Value| rows(&row["addresses"]).contains(&json!("127.0.0.1/8"));
    let loopback = rows(&interfaces["result"])
        .iter()
        .find(is_loopback)
        .unwrap();

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _sending = keep_doing(move || drop(socket.send_to(b"ping", socket.local_addr().unwrap())));
    let traffic = monitor.read("network_traffic", json!({})).await;
    let row = rows(&traffic["result"])
        .iter()
        .find(|row| row["interface"] == loopback["name"]);
    assert!(row.unwrap()["sent_bytes_per_second"].as_u64() > Some(0));
}

#[tokio::test]
async fn file_systems_come_fullest_first() {
    let disks = Monitor::start(&[])
        .await
        .read("disk_space", json!({}))
        .await;
    let percents = rows(&disks["result"])
        .iter()
        .map(|row| row["full_percent"].as_f64());
    assert!(percents.chain([None]).rev().is_sorted(), "{disks}");
    assert!(disks["result"][0]["total_bytes"].as_u64() > Some(0));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn what_was_not_measured_is_null_and_not_zero() {
    let monitor = Monitor::start(&[]).await;
    // Until it is waited for, a process that has exited stays listed, with nothing to measure.
    let mut exited = process::Command::new(PROGRAM)
        .stdin(process::Stdio::null())
        .spawn()
        .unwrap();
    let zombie = loop {
        let details = monitor
            .read("inspect_process", json!({ "pid": exited.id() }))
            .await;
        if details["status"] == "Zombie" {
            break details;
        }
    };
    exited.wait().unwrap();
    assert_eq!(zombie.get("resident_bytes"), Some(&Value::Null));
    assert_eq!(zombie.get("executable"), Some(&Value::Null));
}

#[tokio::test]
async fn a_long_timeline_keeps_its_newest_readings_and_the_rest_can_be_read() {
    let monitor = Monitor::start(&[]).await;
    let arguments = json!({ "readings": 700, "every_ms": 1 });
    let first = monitor.read("memory_timeline", arguments).await;
    let query = json!({ "answer": first["_partial"]["answer"], "sort": "-at_ms", "count": 1 });
    let page = monitor.call("read_answer", query).await;
    let page: Value = page.content[0].as_text().unwrap().text.parse().unwrap();
    assert_eq!(page["of"], 700);
    assert_eq!(rows(&first["readings"]).last(), Some(&page["items"][0]));
}
