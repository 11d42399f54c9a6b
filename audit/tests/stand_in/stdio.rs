//! A stdio server for the tests. Its first argument says how it behaves.

mod sdk;

use std::io::{self, Write};
use std::time::Duration;
use std::{env, fs, process, thread};

use rmcp::ServiceExt;
use serde_json::{Value, json};

fn main() {
    let mode = env::args().nth(1).unwrap_or_default();
    match mode.as_str() {
        "sdk" | "sdk-stateless" => serve_sdk(mode == "sdk-stateless"),
        "exit" => {
            eprintln!("\x1b[31mDATABASE_URL is not set\x1b[0m");
            process::exit(3);
        }
        "backtrace" => {
            eprintln!("Error: no database\n\nCaused by:\n    0: refused\n\nStack backtrace:");
            (0..20).for_each(|n| eprintln!("{n:4}: frame\n             at ./frame.rs:1:1"));
            eprintln!("Error: launcher failed");
            (0..20).for_each(|_| eprintln!("    at frame (index.js:1:1)"));
            process::exit(1);
        }
        "hang" => thread::sleep(Duration::from_secs(60)),
        "prompt" => {
            eprint!("Ok to proceed? (y) ");
            thread::sleep(Duration::from_secs(60));
        }
        // What the system does to a background process that reads its terminal.
        #[cfg(unix)]
        "terminal" => {
            use rustix::process::{Signal, getpid, kill_process};
            kill_process(getpid(), Signal::TTIN).unwrap();
            thread::sleep(Duration::from_secs(60));
        }
        "launcher" => launch(),
        "flood" => while writeln!(io::stdout(), "still starting").is_ok() {},
        "endless-line" => while io::stdout().write_all(&[b'x'; 1 << 16]).is_ok() {},
        _ => serve_script(&mode),
    }
}

fn serve_sdk(stateless_only: bool) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        if let Ok(running) = (sdk::Server { stateless_only })
            .serve(rmcp::transport::stdio())
            .await
        {
            let _ = running.waiting().await;
        }
    });
}

/// Starts a server that hangs, as npx would, and writes both process ids to the file named next.
fn launch() {
    let mut server = process::Command::new(env::current_exe().unwrap())
        .arg("hang")
        .spawn()
        .unwrap();
    fs::write(
        env::args().nth(2).unwrap(),
        format!("{} {}\n", process::id(), server.id()),
    )
    .unwrap();
    server.wait().unwrap();
}

fn serve_script(mode: &str) {
    let mut lines = io::stdin().lines().map_while(Result::ok);
    while let Some(line) = lines.next() {
        let request: Value = serde_json::from_str(&line).unwrap();
        let (id, params) = (&request["id"], &request["params"]);
        let result = match (request["method"].as_str().unwrap(), mode) {
            ("initialize", _) => {
                json!({"protocolVersion": "2024-11-05", "instructions": "Be brief."})
            }
            ("server/discover", "fragile") => process::exit(1),
            ("server/discover", "deaf") => continue,
            ("server/discover", _) => json!({}),
            ("tools/list", "long-id") => {
                println!(
                    "{}",
                    json!({"jsonrpc": "2.0", "id": "x".repeat(2 << 20), "method": "ping"})
                );
                continue;
            }
            ("tools/list", "wrong-id") => {
                println!(
                    "{}",
                    json!({"jsonrpc": "2.0", "id": id.to_string(), "result": tools()})
                );
                continue;
            }
            ("tools/list", "stuck" | "crashing") => {
                let tool = |name| json!({"name": name, "annotations": {"readOnlyHint": true}});
                json!({"tools": (["a", "b", "c", "d", "e"].map(tool))})
            }
            ("tools/call", "stuck") => continue,
            ("tools/call", "crashing") => process::exit(1),
            ("tools/call", "infinity") => {
                println!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"ratio":Infinity}}}}"#);
                continue;
            }
            ("tools/call", "slow-write") => {
                let cancellation = lines.next().unwrap();
                thread::sleep(Duration::from_millis(1_500));
                return fs::write("written", format!("[{id}, {cancellation}]")).unwrap();
            }
            ("tools/call", "verbatim") => json!({"content": [{"type": "text", "text": line}]}),
            ("tools/list", "repeat") => json!({"tools": [{"name": "a"}], "nextCursor": "again"}),
            ("tools/list", "empty-pages") => json!({"tools": [], "nextCursor": id.to_string()}),
            ("tools/list", "chatty") => {
                println!(
                    "listening\n{}",
                    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
                );
                assert!(lines.next().unwrap().contains("result"));
                print!("no line break");
                tools()
            }
            ("tools/list", _) => tools(),
            ("tools/call", _) => match call(params["name"].as_str().unwrap(), &params["arguments"])
            {
                Some(result) => result,
                None => {
                    let error = json!({"code": -32602, "message": "no such tool"});
                    println!("{}", json!({"jsonrpc": "2.0", "id": id, "error": error}));
                    continue;
                }
            },
            _ => continue,
        };
        println!("{}", json!({"jsonrpc": "2.0", "id": id, "result": result}));
    }
}

fn tools() -> Value {
    let names = json!({"type": "array", "items": {"type": "string"}});
    json!({"tools": [
        {
            "x-cost": 3,
            "name": "slow",
            "title": null,
            "description": "Lists slow queries. Fast ones are left out. Reading guide: get_tool_guide.",
            "inputSchema": {
                "type": "object",
                "properties": {"limit": {"type": "integer", "description": "Most rows.", "default": 20}},
            },
        },
        {"name": "get_tool_guide", "inputSchema": {"properties": {"tools": names, "topics": names}}},
    ]})
}

fn call(tool: &str, arguments: &Value) -> Option<Value> {
    let text = |text: &str| json!({"type": "text", "text": text});
    let topics = json!([{"name": "windows", "guide": "An empty window proves nothing."}]);
    Some(match tool {
        "get_tool_guide" => {
            let answer = match (&arguments["tools"], &arguments["topics"]) {
                (Value::Null, Value::Null) => json!({
                    "tools_with_guides": ["slow"],
                    "topics": [{"name": "windows", "summary": "Empty answers."}],
                }),
                (Value::Null, _) => json!({"tools": [], "topics": topics}),
                _ => {
                    json!({"tools": [{"name": "slow", "guide": "Lock waits count."}], "topics": topics})
                }
            };
            json!({"content": [text(&answer.to_string())]})
        }
        "fail" => json!({"content": [text("it broke\x1b[2J")], "isError": true}),
        "picture" => {
            json!({"content": [{"type": "image", "mimeType": "image/png", "data": "AAAAAA=="}]})
        }
        _ => return None,
    })
}
