//! What the list costs a model.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::client::stdio::{Channel, Client};
use crate::client::{Call, Era};
use crate::compare::{Comparison, Peer, Target};
use crate::contender::Contender;
use crate::options::Options;
use crate::{project, prose, tokens};

pub fn run(options: &Options) {
    let sample = prose::tools(options.sizes[0]);
    let mean = |of: fn(&prose::Tool) -> usize| sample.iter().map(of).sum::<usize>() / sample.len();
    let note = format!(
        "`o200k_base` tokens of compact JSON, `get_tool_guide` included. On average a description \
         has {} characters, its head {}, and the docs of its five parameters {} together.",
        mean(|tool| tool.head.len() + 1 + tool.guide.len()),
        mean(|tool| tool.head.len()),
        mean(|tool| tool.docs.concat().len()),
    );
    let mut table = Comparison::new(options, "Tokens", &note, &options.frameworks());
    for &size in &options.sizes {
        let mut row = |what: &str, share, count: fn(&[Value]) -> usize| {
            table.row(
                &format!("{what}, {size} tools"),
                Target::Share(share, Peer::Rmcp),
                |contender| Ok(Some(count(&served(contender, size)?))),
                |&tokens| Ok(tokens as f64),
            );
        };
        row("tools/list", 0.5, |tools| {
            tokens::of(&json!({"tools": tools}))
        });
        row("input schemas", 0.7, |tools| {
            tools
                .iter()
                .map(|tool| tokens::of(&tool["inputSchema"]))
                .sum()
        });
    }
}

/// The definitions as served, without the fixed tools. It fails if any text was lost on the way.
fn served(contender: Contender, size: usize) -> Result<Vec<Value>> {
    let binary = project::server(contender, size)?;
    let mut client = Client::start(&binary, Channel::Pipes, Era::Session)?;
    client.once(&Call::list())?;
    let list = client.result()?;
    let list = list["tools"].as_array().context("no tools")?;
    let find = |name: &str| list.iter().find(|tool| tool["name"] == name).cloned();

    let mut definitions = Vec::from_iter(find("get_tool_guide"));
    for tool in prose::tools(size) {
        let name = &tool.name;
        let definition = find(name).with_context(|| format!("{name} is not listed"))?;
        let mut text = definition.to_string();
        if contender == Contender::Toolguide {
            let arguments = json!({"tools": [name]});
            client.once(&Call::tool(Era::Session, "get_tool_guide", arguments, name))?;
            text += &client.result()?.to_string();
        }
        let docs = tool.docs.iter().chain([&tool.head, &tool.guide]);
        let variants = ["Names only", "Names and main fields", "Every field"];
        for doc in docs.map(String::as_str).chain(variants) {
            ensure!(text.contains(doc), "{name} lost the text {doc:?}");
        }
        definitions.push(definition);
    }
    Ok(definitions)
}
