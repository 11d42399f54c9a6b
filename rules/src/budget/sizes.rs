//! What a server serves, measured as the pins that its budget file must hold.

use std::collections::HashMap;
use std::fmt::Write;

use crate::chars;

pub(super) const TOTAL: &str = "total";
pub(super) const INSTRUCTIONS: &str = "instructions";

/// What one server serves.
#[derive(Clone, Debug, Default)]
pub struct Sizes<'a> {
    /// The UTF-8 bytes of compact `{"tools":[…]}`.
    pub total: usize,
    /// The served instructions, or `""`.
    pub instructions: &'a str,
    /// Every served tool, in any order.
    pub tools: Vec<ToolSizes<'a>>,
}

/// What one tool serves.
#[derive(Clone, Debug, Default)]
pub struct ToolSizes<'a> {
    /// The tool's name.
    pub name: &'a str,
    /// The served description, or `""`.
    pub description: &'a str,
    /// The members of the input schema's `properties`.
    pub params: Vec<ParamSizes<'a>>,
    /// The bytes of the whole input and output schemas, as compact JSON.
    pub schema_bytes: usize,
    /// Where the tool is declared, as `file:line`.
    pub location: Option<&'a str>,
}

/// What one parameter serves.
#[derive(Clone, Debug, Default)]
pub struct ParamSizes<'a> {
    /// The parameter's name.
    pub name: &'a str,
    /// The `description` member of its schema.
    pub description: Option<&'a str>,
    /// How many members its schema has, `description` included.
    pub members: usize,
}

/// One line that the file must hold.
pub(super) struct Pin<'a> {
    /// The line without its number.
    pub key: String,
    pub size: usize,
    pub location: Option<&'a str>,
}

impl<'a> Sizes<'a> {
    /// Every pin, in the order of the file.
    pub(super) fn pins(&self) -> Vec<Pin<'a>> {
        let mut pins = Vec::new();
        let mut repeats = HashMap::<String, usize>::new();
        let mut pin = |mut key: String, size, location| {
            // Servers that we did not build may repeat a name.
            while let Some(count) = repeats.get_mut(&key) {
                *count += 1;
                key += &"'".repeat(*count);
            }
            repeats.insert(key.clone(), 0);
            pins.push(Pin {
                key,
                size,
                location,
            });
        };
        pin(TOTAL.into(), self.total, None);
        pin(INSTRUCTIONS.into(), chars(self.instructions), None);

        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| tool.name);
        for tool in tools {
            let (name, at) = (word(tool.name), tool.location);
            pin(format!("tool {name}"), chars(tool.description), at);
            let mut params: Vec<_> = tool.params.iter().collect();
            params.sort_by_key(|param| param.name);
            let mut schema = tool.schema_bytes;
            for param in params {
                let size = param.description.map_or(0, chars);
                pin(format!("param {name}.{}", word(param.name)), size, at);
                schema = schema.saturating_sub(param.description_bytes());
            }
            pin(format!("schema {name}"), schema, at);
        }
        pins
    }
}

impl ParamSizes<'_> {
    /// The bytes that compact JSON spends on the `description` member.
    fn description_bytes(&self) -> usize {
        let Some(text) = self.description else {
            return 0;
        };
        let escaped = text.bytes().map(|byte| match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0C => 2,
            ..0x20 => 6,
            _ => 1,
        });
        r#""description":"""#.len() + escaped.sum::<usize>() + usize::from(self.members > 1)
    }
}

/// Any name as one printable word that cannot start a comment.
fn word(name: &str) -> String {
    if name.is_empty() {
        return "\"\"".into();
    }
    let mut word = String::new();
    for c in name.chars() {
        if c.is_alphanumeric() || c.is_ascii_graphic() && !matches!(c, '#' | '\\') {
            word.push(c);
        } else {
            let _ = write!(word, "{}", c.escape_unicode());
        }
    }
    word
}
