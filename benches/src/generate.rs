//! The source of one server in each framework, filled in from `templates/`.

use std::fs;

use anyhow::{Context, Result};

use crate::contender::Contender;
use crate::project::root;
use crate::prose::{self, Tool};

/// rmcp rebuilds fastest in small modules, and real servers have them.
const TOOLS_A_MODULE: usize = 10;
const BODY: &str =
    r#"format!("$name $revision: {$target} {$filter:?} {limit} {$flag:?} {detail:?}")"#;

/// What a generated crate is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// To be run: it has every transport, and the fixed tools such as `echo`.
    Served,
    /// To be compiled: default features and the shortest `main`.
    Edited,
    /// `Edited`, with toolguide's budget build script.
    Budgeted,
    /// To be run: it wraps a manifest, and serves it on demand.
    OnDemand,
}

/// Each file's path and text. `revision` appears in the body of the first tool, and nowhere else.
pub fn files(
    package: &str,
    framework: Contender,
    size: usize,
    form: Form,
    revision: u128,
) -> Result<Vec<(String, String)>> {
    let own = |name: &str| template(&format!("{framework}/{name}"));
    let mut manifest = format!("[package]\nname = \"{package}\"\nedition = \"2024\"\n\n");
    // A workspace of its own keeps one framework's features from reaching another.
    manifest += &format!("[workspace]\n\n{}", own("dependencies.toml")?);
    let mut files = Vec::new();
    if form == Form::Budgeted {
        manifest += &own("build-dependencies.toml")?;
        files.push(("build.rs".into(), own("build.rs")?));
    }
    files.push(("Cargo.toml".into(), manifest));
    if form == Form::OnDemand {
        files.push(("src/main.rs".into(), own("on_demand.rs")?));
        return Ok(files);
    }
    if form == Form::Served {
        files.push(("src/main.rs".into(), own("transports.rs")?));
        for shared in ["data.rs", "inputs.rs", "listen.rs"] {
            files.push((format!("src/{shared}"), template(shared)?));
        }
    } else {
        files.push(("src/main.rs".into(), own("main.rs")?));
    }

    let (module, item, arguments) = (own("part.rs")?, own("item.rs")?, template("arguments.rs")?);
    let mut parts = Vec::new();
    for (index, tools) in prose::tools(size).chunks(TOOLS_A_MODULE).enumerate() {
        let part = format!("part_{index}");
        let each = |text| -> String { tools.iter().map(|tool| fill(text, tool)).collect() };
        let text = module
            .replace("$part", &part)
            .replace("$arguments", &each(&arguments))
            .replace("$items", &each(&item))
            .replacen("$revision", &revision.to_string(), usize::from(index == 0))
            .replace("$revision", "0");
        files.push((format!("src/tools/{part}.rs"), text));
        parts.push(part);
    }
    let index = repeat_lines(&own("mod.rs")?, &parts) + "\n" + &template("detail.rs")?;
    files.push(("src/tools/mod.rs".into(), index));
    Ok(files)
}

fn template(name: &str) -> Result<String> {
    let path = root().join("templates").join(name);
    fs::read_to_string(&path).with_context(|| path.display().to_string())
}

fn fill(template: &str, tool: &Tool) -> String {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    let type_name: String = tool.name.split('_').map(capitalized).collect();
    let values = [
        ("$body", BODY),
        ("$name", &tool.name),
        ("$Name", &type_name),
        ("$head", &tool.head),
        ("$guide", &tool.guide),
        ("$target", &tool.target),
        ("$filter", &tool.filter),
        ("$flag", &tool.flag),
        ("$doc_target", &tool.docs[0]),
        ("$doc_filter", &tool.docs[1]),
        ("$doc_limit", &tool.docs[2]),
        ("$doc_flag", &tool.docs[3]),
        ("$doc_detail", &tool.docs[4]),
    ];
    let replace = |text: String, (key, value)| text.replace(key, value);
    values.into_iter().fold(template.into(), replace)
}

/// Writes each line that holds `$part` once for every part.
fn repeat_lines(template: &str, parts: &[String]) -> String {
    let repeat = |line: &str| match line.contains("$part") {
        true => parts.iter().map(|p| line.replace("$part", p)).collect(),
        false => line.to_owned(),
    };
    template.split_inclusive('\n').map(repeat).collect()
}
