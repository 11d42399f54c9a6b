//! Reads and writes the text of a budget file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::sizes::{INSTRUCTIONS, Pin, TOTAL};

/// A budget file as it stands, faults and all.
#[derive(Debug)]
pub(super) struct File {
    pub lines: Vec<Line>,
    /// The numbers of the lines that cannot be read, and why.
    pub faults: Vec<(usize, String)>,
    by_key: HashMap<String, usize>,
    header: Vec<String>,
    footer: Vec<String>,
    newline: &'static str,
}

/// One pin, with the comments that travel with it.
#[derive(Debug)]
pub(super) struct Line {
    pub number: usize,
    pub key: String,
    pub size: usize,
    above: Vec<String>,
    beside: Option<String>,
}

impl File {
    /// A file with no pins, which says that `command` updates it.
    pub fn new(command: &str) -> Self {
        let command = command.replace(char::is_control, " ");
        Self::parse(&format!(
            "# Sizes that tools/list serves. To accept a change: {command}"
        ))
    }

    pub fn parse(text: &str) -> Self {
        let mut file = Self {
            lines: Vec::new(),
            faults: Vec::new(),
            by_key: HashMap::new(),
            header: Vec::new(),
            footer: Vec::new(),
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        };
        let mut comments = Vec::new();
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (number, line) in (1..).zip(lines) {
            let (pin, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            let mut comment = (!comment.is_empty()).then(|| comment.trim_end().to_owned());
            match parse_pin(pin) {
                Ok(None) => {}
                Ok(Some((key, size))) => match file.by_key.entry(key.clone()) {
                    Entry::Occupied(first) => {
                        let first = file.lines[*first.get()].number;
                        let fault = format!("this repeats the pin on line {first}");
                        file.faults.push((number, fault));
                    }
                    Entry::Vacant(slot) => {
                        slot.insert(file.lines.len());
                        if file.lines.is_empty() {
                            file.header = std::mem::take(&mut comments);
                        }
                        file.lines.push(Line {
                            number,
                            key,
                            size,
                            above: std::mem::take(&mut comments),
                            beside: comment.take(),
                        });
                    }
                },
                Err(fault) => file.faults.push((number, fault.into())),
            }
            comments.extend(comment);
        }
        if file.lines.is_empty() {
            file.header = comments;
        } else {
            file.footer = comments;
        }
        file
    }

    pub fn get(&self, key: &str) -> Option<&Line> {
        self.by_key.get(key).map(|&index| &self.lines[index])
    }

    /// The text of a file that holds `pins` and every comment of this one.
    pub fn with_pins(&self, pins: &[Pin]) -> String {
        let mut out = self.header.clone();
        let mut kept = vec![false; self.lines.len()];
        for Pin { key, size, .. } in pins {
            if key.starts_with("tool ") {
                out.push(String::new());
            }
            let mut text = format!("{key} {size}");
            if let Some(&index) = self.by_key.get(key) {
                kept[index] = true;
                let line = &self.lines[index];
                out.extend_from_slice(&line.above);
                text.extend(line.beside.iter().map(|comment| format!(" {comment}")));
            }
            out.push(text);
        }

        let gone = self.lines.iter().zip(kept).filter(|(_, kept)| !kept);
        let orphans = gone.flat_map(|(line, _)| line.above.iter().chain(&line.beside));
        let mut footer = orphans.chain(&self.footer).peekable();
        if footer.peek().is_some() {
            out.push(String::new());
            out.extend(footer.cloned());
        }
        out.join(self.newline) + self.newline
    }
}

fn parse_pin(text: &str) -> Result<Option<(String, usize)>, &'static str> {
    let conflict = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    if conflict.iter().any(|marker| text.starts_with(marker)) {
        return Err("this is a merge-conflict marker");
    }
    let (key, size) = match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] => return Ok(None),
        [kind @ (TOTAL | INSTRUCTIONS), size] => (kind.to_owned(), size),
        [kind @ ("tool" | "param" | "schema"), name, size] => (format!("{kind} {name}"), size),
        _ => {
            return Err("expected `total N`, `instructions N`, `tool NAME N`, \
                        `param TOOL.NAME N`, `schema NAME N` or a `#` comment");
        }
    };
    match size.parse() {
        Ok(size) => Ok(Some((key, size))),
        Err(_) => Err("the size must be a whole number, in digits only"),
    }
}
