//! Whether toolguide's memory stays bounded over HTTP, whatever clients hold on to.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::soak::{CAP_MEBIBYTES, capped};
use crate::client::http::{Connection, Server};
use crate::client::{Call, Era};
use crate::options::Options;
use crate::table::{Table, number};

/// The sockets that a case leaves open while the next call is tried.
type Held = Result<Vec<TcpStream>>;

type Flood = fn(&Server) -> Held;

const CASES: [(&str, Flood); 8] = [
    ("250 unread results of 4 MB", unread_results),
    ("60 uploads of 16 MB that stall", stalled_uploads),
    ("60 messages of 240,000 values at once", many_values),
    ("a message of 8,000,000 values", too_many_values),
    ("5,000 calls that take 20 s", slow_calls),
    ("300 results of 1 MB in one session", one_session),
    ("9,000 sessions that are never closed", many_sessions),
    (
        "5,000 connections that send 30 KB of headers",
        idle_connections,
    ),
];

pub fn run(options: &Options) {
    let size = options.sizes[0];
    let note = format!(
        "toolguide with {size} tools and default settings, under a cap of {CAP_MEBIBYTES} MiB. \
         The next call is made on a new connection while the flood's are still open, and is \
         repeated for as long as it gets 503."
    );
    let columns = ["Peak MiB", "Seconds until the next call is answered"];
    let mut table = Table::new(options, "Floods over HTTP", &note, &columns);
    for (case, flood) in CASES {
        table.row(case, || {
            allow_many_sockets()?;
            let server = Server::spawn(capped(size)?)?;
            let _held = flood(&server)?;
            let (start, echo) = (Instant::now(), Call::echo(Era::Stateless, "echo"));
            while let Err(error) = server.connect(Era::Stateless, &echo)?.once(&echo) {
                anyhow::ensure!(error.to_string().contains(" 503 "), error);
                thread::sleep(Duration::from_millis(100));
            }
            let seconds = start.elapsed().as_secs_f64();
            // What is queued needs a moment to reach its peak.
            thread::sleep(Duration::from_secs(3));
            Ok(vec![
                number(server.process.peak_mebibytes()?),
                number(seconds),
            ])
        });
    }
}

fn allow_many_sockets() -> Result<()> {
    let pid = format!("--pid={}", std::process::id());
    Command::new("prlimit")
        .args([&pid, "--nofile=16384:"])
        .status()?;
    Ok(())
}

/// Sends `call` on each of `count` connections, and reads nothing.
fn send_each(server: &Server, count: usize, call: &Call) -> Held {
    let send = |_| {
        let mut connection = server.connect(Era::Stateless, call)?;
        // A refusal may close the connection first.
        let _ = connection.send(call);
        Ok(connection.stream)
    };
    (0..count).map(send).collect()
}

/// As many threads as `count`, each with a connection of its own.
fn at_once(count: usize, each: impl Fn() -> Result<TcpStream> + Sync) -> Held {
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..count).map(|_| scope.spawn(&each)));
        let join = |thread: thread::ScopedJoinHandle<_>| thread.join().expect("it does not panic");
        threads.into_iter().map(join).collect()
    })
}

fn padding(era: Era, bytes: usize) -> Call {
    Call::tool(era, "pad", json!({"bytes": bytes}), r#""text":"xxxx"#)
}

fn numbers(count: usize) -> Call {
    let arguments = json!({"text": vec![0; count]});
    Call::tool(Era::Stateless, "echo", arguments, "").refused()
}

fn unread_results(server: &Server) -> Held {
    send_each(server, 250, &padding(Era::Stateless, 4_000_000))
}

fn stalled_uploads(server: &Server) -> Held {
    let call = Call::tool(
        Era::Stateless,
        "length",
        json!({"text": "x".repeat(16_000_000)}),
        "",
    );
    at_once(60, || {
        let Connection {
            mut stream, head, ..
        } = server.connect(Era::Stateless, &call)?;
        stream.set_write_timeout(Some(Duration::from_secs(3)))?;
        stream.write_all(head.as_bytes())?;
        let _ = stream.write_all(&call.request[..15_900_000]);
        Ok(stream)
    })
}

fn many_values(server: &Server) -> Held {
    let call = numbers(240_000);
    at_once(60, || Ok(send_each(server, 1, &call)?.remove(0)))
}

fn too_many_values(server: &Server) -> Held {
    send_each(server, 1, &numbers(8_000_000))
}

fn slow_calls(server: &Server) -> Held {
    let call = Call::tool(Era::Stateless, "wait", json!({"seconds": 20}), "");
    send_each(server, 5_000, &call)
}

fn one_session(server: &Server) -> Held {
    let call = padding(Era::Session, 1_000_000);
    let mut connection = server.connect(Era::Session, &call)?;
    (0..300).try_for_each(|_| connection.once(&call))?;
    Ok(vec![connection.stream])
}

fn many_sessions(server: &Server) -> Held {
    let echo = Call::echo(Era::Session, "echo");
    (0..9_000).try_for_each(|_| server.connect(Era::Session, &echo).map(drop))?;
    Ok(Vec::new())
}

fn idle_connections(server: &Server) -> Held {
    let half = format!("POST /mcp HTTP/1.1\r\nX-Padding: {}", "x".repeat(30_000));
    let connect = |_| {
        let mut stream = TcpStream::connect(("127.0.0.1", server.port))?;
        let _ = stream.write_all(half.as_bytes());
        Ok(stream)
    };
    (0..5_000).map(connect).collect()
}
