//! A REST API on loopback that answers every path with pages of the same 500 tickets.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use anyhow::Result;
use serde_json::{Value, json};

use crate::prose;

const RECORDS: usize = 500;

pub fn records() -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(1);
    let record = |(text, id): (prose::Tool, usize)| {
        let title: Vec<_> = text.guide.split(' ').take(6).collect();
        let day = format!(
            "2026-{:02}-{:02}T09:00:00Z",
            random.u8(1..=12),
            random.u8(1..=28)
        );
        let user = random.u8(1..=9);
        json!({
            "id": id,
            "title": format!("T-{id:03} {}", title.join(" ")),
            "description": text.head,
            // One in fifty is open and urgent, and so is the third, for the smallest task.
            "done": id % 50 != 3 && random.bool(),
            "priority": if id % 50 == 3 { 5 } else { random.u8(..5) },
            "created_by": {"id": user, "username": format!("user{user}")},
            "created": day,
            "updated": day,
        })
    };
    prose::tools(RECORDS)
        .into_iter()
        .zip(1..)
        .map(record)
        .collect()
}

/// Serves until the benchmark ends, and gives the URL.
pub fn start() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        let records = records();
        for stream in listener.incoming().flatten() {
            if let Err(error) = answer(&stream, &records) {
                eprintln!("the mock API: {error:#}");
            }
        }
    });
    Ok(url)
}

fn answer(mut stream: &TcpStream, records: &[Value]) -> Result<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request = lines.next().unwrap_or_default();
    lines.find(String::is_empty);
    let number = |name: &str| {
        let mut pairs = request
            .split(['?', '&', ' '])
            .filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| *key == name)?.1.parse::<usize>().ok()
    };
    let size = number("per_page").or(number("limit")).unwrap_or(50).max(1);
    let page = records
        .chunks(size)
        .nth(number("page").unwrap_or(1).saturating_sub(1));
    let page = page.unwrap_or_default();
    let body = serde_json::to_string(page)?;
    let head = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/json\r\n\
         content-length: {}\r\nx-total-count: {RECORDS}\r\n\
         x-pagination-result-count: {}\r\nx-pagination-total-pages: {}\r\n\r\n",
        body.len(),
        page.len(),
        RECORDS.div_ceil(size),
    );
    Ok(stream.write_all((head + &body).as_bytes())?)
}
