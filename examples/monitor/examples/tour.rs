//! Starts the monitor as a child process, and shows what an MCP client sees of it.

use std::error::Error;
use std::{env, thread};

use anstream::println;
use anstyle::{AnsiColor, Style};
use rmcp::model::{CallToolRequestParams, Tool};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

type Client = RunningService<RoleClient, ()>;
type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SHOWN: &str = "busiest_processes";
const POINTER: &str = " Reading guide: get_tool_guide.";
const WIDTH: usize = 100;
const NAME_WIDTH: usize = 20;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const NAME: Style = AnsiColor::Cyan.on_default();
const BAR: Style = AnsiColor::Green.on_default();

fn main() -> Result<()> {
    // Cargo builds no binary for an example, so this program is the child too.
    let mut arguments = env::args().skip(1);
    match arguments.next().as_deref() {
        Some("serve") => Ok(monitor::from_flags(arguments)?.run()?),
        _ => tour(),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn tour() -> Result<()> {
    let tokenizer = thread::spawn(tiktoken_rs::o200k_base);
    let client = connect(&[]).await?;
    let tools = client.list_all_tools().await?;
    show_heads(&tools);
    show_guide(&client).await?;
    show_call(&client).await?;
    show_long_answer(&client).await?;
    client.cancel().await?;
    let on_demand = connect(&["--on-demand"]).await?;
    let short_list = on_demand.list_all_tools().await?;
    show_search(&on_demand).await?;
    on_demand.cancel().await?;
    show_pins();

    let lists = [
        ("full descriptions", list(&["--full-descriptions"]).await?),
        ("heads", tools),
        ("heads, lite", list(&["--lite"]).await?),
        ("on demand", short_list),
    ];
    let tokenizer = tokenizer.join().expect("the vocabulary is built in")?;
    let count = |tool: &Tool| tokenizer.count_ordinary(&json!(tool).to_string());
    show_tokens(&lists.map(|(name, tools)| (name, tools.len(), tools.iter().map(count).sum())));
    Ok(())
}

async fn connect(flags: &[&str]) -> Result<Client> {
    let mut command = tokio::process::Command::new(env::current_exe()?);
    command.arg("serve").args(flags);
    Ok(().serve(TokioChildProcess::new(command)?).await?)
}

async fn list(flags: &[&str]) -> Result<Vec<Tool>> {
    let client = connect(flags).await?;
    let tools = client.list_all_tools().await?;
    client.cancel().await?;
    Ok(tools)
}

async fn call(client: &Client, tool: &'static str, arguments: Value) -> Result<Value> {
    let params =
        CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
    let result = client.call_tool(params).await?;
    let text = result.content.first().and_then(|block| block.as_text());
    let text = &text.ok_or("the result has no text")?.text;
    serde_json::from_str(text).map_err(|_| text.as_str().into())
}

fn show_heads(tools: &[Tool]) {
    println!(
        "{BOLD}Heads{BOLD:#}  {DIM}tools/list, where † is \"{}\"{DIM:#}",
        POINTER.trim()
    );
    for tool in tools {
        let head = tool.description.as_deref().unwrap_or_default();
        row(&tool.name, &head.replace(POINTER, "†"));
    }
}

async fn show_guide(client: &Client) -> Result<()> {
    let arguments = json!({ "tools": [SHOWN] });
    heading("A guide", &format!("get_tool_guide {arguments}"));
    let answer = call(client, "get_tool_guide", arguments).await?;
    let guide = answer["tools"][0]["guide"].as_str();
    // The terminal's width decides where a line breaks, not the doc comment's.
    let paragraphs = guide.ok_or("no guide came")?.split("\n\n");
    let joined = paragraphs.map(|text| text.replace('\n', " ").replace(" - `", "\n- `"));
    row(SHOWN, &joined.collect::<Vec<_>>().join("\n"));
    let topics = answer["topics"].as_array().into_iter().flatten();
    let names: Vec<_> = topics.filter_map(|topic| topic["name"].as_str()).collect();
    row("with the topics", &names.join(", "));
    Ok(())
}

async fn show_call(client: &Client) -> Result<()> {
    // An idle machine has no busy process to show, but it always has a large one.
    let (tool, arguments) = ("largest_processes", json!({ "limit": 1 }));
    heading("A call", &format!("{tool} {arguments}"));
    println!("  {}", call(client, tool, arguments).await?);
    Ok(())
}

async fn show_search(client: &Client) -> Result<()> {
    let arguments = json!({ "query": "which process holds the most memory", "limit": 1 });
    heading("On demand", &format!("find_tools {arguments}"));
    let answer = call(client, "find_tools", arguments).await?;
    for key in ["name", "call_with", "parameters"] {
        row(key, answer["tools"][0][key].as_str().ok_or("no tool came")?);
    }
    Ok(())
}

async fn show_long_answer(client: &Client) -> Result<()> {
    let (tool, arguments) = (
        "memory_timeline",
        json!({ "readings": 1000, "every_ms": 1 }),
    );
    heading("A long answer", &format!("{tool} {arguments}"));
    let first = call(client, tool, arguments).await?;
    let (size, notice) = (first.to_string().len(), &first["_partial"]);
    row(
        "first part",
        &format!("{size} bytes, cut at {}", notice["cut"]),
    );

    let fields = ["at_ms", "available_bytes"];
    let mut query = json!({ "sort": "available_bytes", "fields": fields, "count": 1 });
    row("read_answer", &query.to_string());
    query["answer"] = notice["answer"].clone();
    let page = call(client, "read_answer", query).await?;
    row(
        &format!("lowest of {}", page["matched"]),
        &page["items"].to_string(),
    );
    Ok(())
}

fn show_pins() {
    heading(
        "Pins",
        "mcp-budget.txt: `cargo test` fails when a served size changes",
    );
    let lines = include_str!("../mcp-budget.txt").lines();
    for line in lines.filter(|line| line.starts_with("total") || line.contains(SHOWN)) {
        println!("  {line}");
    }
}

/// Each row is a label, its tools and their tokens. The first is the largest.
fn show_tokens(rows: &[(&str, usize, usize)]) {
    heading("Tokens", "of tools/list with its schemas, in o200k_base");
    let most = rows[0].2;
    for &(label, tools, tokens) in rows {
        let bar = "█".repeat(40 * tokens / most);
        let share = 100.0 * tokens as f64 / most as f64;
        println!(
            "  {NAME}{label:NAME_WIDTH$}{NAME:#}{BAR}{bar:40}{BAR:#} {BOLD}{tokens:5}{BOLD:#} \
             {share:4.0}%  {DIM}{tools:2} tools{DIM:#}"
        );
    }
}

fn heading(title: &str, note: &str) {
    println!("\n{BOLD}{title}{BOLD:#}  {DIM}{note}{DIM:#}");
}

fn row(mut name: &str, text: &str) {
    for line in textwrap::wrap(text, WIDTH - NAME_WIDTH - 2) {
        println!(
            "  {NAME}{:NAME_WIDTH$}{NAME:#}{line}",
            std::mem::take(&mut name)
        );
    }
}
