//! Servers that the command starts, well behaved and not.

use serde_json::json;

use crate::support::{Folder, column, pipe, run};

#[test]
fn every_page_is_read_from_the_sdk_in_either_era() {
    for mode in ["sdk", "sdk-stateless"] {
        let manifest = run(&format!("list -- STAND-IN {mode}"))
            .exits(0)
            .never_says("warning")
            .json();
        assert_eq!(column(&manifest["tools"], "name"), ["first", "echo"]);
        assert_eq!(manifest["instructions"], "Be brief.");
        assert_eq!(
            run(&format!(r#"call echo {{"a":1}} -- STAND-IN {mode}"#))
                .exits(0)
                .json(),
            json!({"a": 1})
        );
    }
}

#[test]
fn list_keeps_definitions_as_sent_and_reads_guides_and_topics_back() {
    let listed = run("list -- STAND-IN plain").exits(0);
    let manifest = listed.json();
    assert!(
        manifest["tools"][0]
            .to_string()
            .starts_with(r#"{"x-cost":3,"name":"slow","title":null,"#)
    );
    assert_eq!(
        manifest["guides"],
        json!([{"name": "slow", "guide": "Lock waits count.", "topics": ["windows"]}])
    );
    assert_eq!(column(&manifest["topics"], "summary"), ["Empty answers."]);
    assert_eq!(pipe(&listed.stdout, "list -").stdout, listed.stdout);
}

#[test]
fn logs_on_stdout_get_a_warning_and_a_ping_gets_an_answer() {
    let listed = run("list -- STAND-IN chatty")
        .exits(0)
        .says("logs belong on stderr: listening");
    assert_eq!(listed.json()["tools"][0]["name"], "slow");
}

#[test]
fn a_server_that_misbehaves_gets_its_cause() {
    run("list -- STAND-IN exit")
        .exits(2)
        .says("3) before it answered initialize")
        .says("\n  DATABASE_URL is not set\n");
    run("list --timeout 0.2 -- STAND-IN hang")
        .exits(2)
        .says("did not answer initialize within 200ms");
    run("list --timeout 1 -- STAND-IN flood")
        .exits(2)
        .says("did not answer")
        .says("still starting");
    run("list -- STAND-IN endless-line").exits(2).says("64 MiB");
    run("list -- STAND-IN repeat")
        .exits(2)
        .says("repeats a cursor on page 2");
    run("list -- STAND-IN empty-pages")
        .exits(2)
        .says("page after page");
    run("list -- ./no-such-server --token SECRET")
        .exits(2)
        .says("cannot start")
        .never_says("SECRET");
}

#[test]
fn what_came_in_place_of_an_answer_is_named() {
    run("list -- STAND-IN long-id")
        .exits(2)
        .says("id is over the limit");
    run("list --timeout 1 -- STAND-IN wrong-id")
        .exits(2)
        .says(r#"with the id "2", which no request had"#);
    run("list --timeout 1 -- STAND-IN prompt")
        .exits(2)
        .says("nobody can answer it: Ok to proceed? (y)");
    #[cfg(unix)]
    run("list -- STAND-IN terminal")
        .exits(2)
        .says("tried to prompt on the terminal");
}

#[test]
fn a_backtrace_does_not_hide_the_message() {
    run("list -- STAND-IN backtrace")
        .exits(2)
        .says("Error: no database\n  Caused by:\n  0: refused\n  Error: launcher failed\n")
        .never_says("frame");
}

#[cfg(unix)]
#[test]
fn a_timeout_behind_a_build_tool_says_to_build_first() {
    let folder = tempfile::tempdir().unwrap();
    let cargo = folder.path().join("cargo");
    std::os::unix::fs::symlink(crate::support::stand_in(), &cargo).unwrap();
    run(&format!("list --timeout 0.2 -- {} hang", cargo.display()))
        .exits(2)
        .says("`cargo` may still have been compiling. Build the server first");
    run("list --timeout 0.2 -- STAND-IN hang").never_says("compiling");
}

#[test]
fn call_tells_a_tools_error_from_a_wrong_call() {
    run("call fail -- STAND-IN plain")
        .exits(1)
        .says(r"it broke\u{1b}[2J");
    assert_eq!(
        run("call fail --format json -- STAND-IN plain")
            .exits(1)
            .json()["isError"],
        true
    );
    run("call picture -- STAND-IN plain")
        .exits(0)
        .says("[image, image/png, 4 bytes]");
    run("call nothing -- STAND-IN plain")
        .exits(2)
        .says("no such tool (code -32602)");
    run("call echo [1] -- STAND-IN sdk")
        .exits(2)
        .says("must be one JSON object");
    run("call echo {} tools.json")
        .exits(2)
        .says("running server");
    assert_eq!(
        pipe(r#"{"a": "b c"}"#, "call echo - -- STAND-IN sdk").json(),
        json!({"a": "b c"})
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_is_left_after_a_timeout_or_an_interrupt() {
    use rustix::process::{Pid, Signal, kill_process};

    let soon = |holds: &dyn Fn() -> bool| {
        (0..1_000).any(|_| {
            holds()
                || (
                    std::thread::sleep(std::time::Duration::from_millis(10)),
                    false,
                )
                    .1
        })
    };
    for (timeout, signal) in [(1, None), (60, Some(Signal::INT))] {
        let folder = crate::support::Folder::new();
        let line = format!("list --timeout {timeout} -- STAND-IN launcher pids");
        let mut command = folder.command(&line).spawn().unwrap();
        assert!(soon(&|| folder.read("pids").ends_with('\n')));
        if let Some(signal) = signal {
            kill_process(Pid::from_child(&command), signal).unwrap();
        }
        assert!(!command.wait().unwrap().success());
        for pid in folder.read("pids").split_whitespace() {
            // An orphan stays a zombie where nothing reaps it, as in some containers.
            let is_gone = || {
                std::fs::read_to_string(format!("/proc/{pid}/stat"))
                    .ok()
                    .is_none_or(|stat| stat.contains(") Z "))
            };
            assert!(soon(&is_gone), "{pid} is still running");
        }
    }
}

#[test]
fn a_command_without_its_dashes_is_told_so() {
    let folder = Folder::new().with("server.py", "import sys");
    for line in ["list python3 server.py", "list server.py"] {
        folder
            .run(line)
            .exits(2)
            .says("put `--` before its command");
    }
}
