//! What a build script has pinned, for the compiler and the running program to read.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;

use crate::{Mistake, same};

/// A kind of line in a [`Receipt`].
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// The script saw a tool of this name.
    Tool,
    /// The crate of this name may declare only tools that the script saw.
    Crate,
    /// The script checked the budget file at this path.
    Budget,
    /// The program of this name refuses to start if it serves more than is pinned.
    Stops,
    /// The program of this name only warns then.
    Warns,
}

impl Fact {
    const fn prefix(self) -> &'static str {
        match self {
            Self::Tool => "tool ",
            Self::Crate => "crate ",
            Self::Budget => "budget ",
            Self::Stops => "stops ",
            Self::Warns => "warns ",
        }
    }

    /// Every value of this kind in the text of a receipt.
    pub fn values(self, receipt: &str) -> impl Iterator<Item = &str> {
        let lines = receipt.lines();
        lines.filter_map(move |line| line.strip_prefix(self.prefix()))
    }

    /// Whether the text of a receipt has this line.
    ///
    /// The compiler may ask once for each tool, so this bisects the sorted lines.
    pub const fn holds(self, receipt: &str, value: &str) -> bool {
        let mut lines = receipt.as_bytes();
        while !lines.is_empty() {
            let mut start = lines.len() / 2;
            while start > 0 && lines[start - 1] != b'\n' {
                start -= 1;
            }
            let (before, mut rest) = lines.split_at(start);
            let mut order = Ordering::Equal;
            let mut parts: &[&str] = &[self.prefix(), value, "\n"];
            while let ([part, more @ ..], Ordering::Equal) = (parts, order) {
                (order, rest) = compare_start(rest, part.as_bytes());
                parts = more;
            }
            lines = match order {
                Ordering::Equal => return true,
                Ordering::Greater => before,
                Ordering::Less => after_line(rest),
            };
        }
        false
    }
}

/// Compares the start of `text` with `part`, and gives `text` from where they part.
const fn compare_start<'a>(mut text: &'a [u8], mut part: &[u8]) -> (Ordering, &'a [u8]) {
    loop {
        (text, part) = match (text, part) {
            (_, []) => return (Ordering::Equal, text),
            ([a, text @ ..], [b, part @ ..]) if *a == *b => (text, part),
            ([a, ..], [b, ..]) if *a > *b => return (Ordering::Greater, text),
            _ => return (Ordering::Less, text),
        };
    }
}

const fn after_line(mut text: &[u8]) -> &[u8] {
    while let [byte, rest @ ..] = text {
        text = rest;
        if *byte == b'\n' {
            break;
        }
    }
    text
}

/// A receipt as a build script gathers it. `Display` gives its text, one [`Fact`] a line.
#[derive(Debug, Default)]
pub struct Receipt(BTreeSet<String>);

impl Receipt {
    /// The variable in which a script gives Cargo the path of its receipt.
    pub const VARIABLE: &str = "TOOLGUIDE_RECEIPT";

    /// Adds a line for each of `values`.
    pub fn add(&mut self, fact: Fact, values: impl IntoIterator<Item: fmt::Display>) {
        let line = |value| format!("{}{value}\n", fact.prefix());
        self.0.extend(values.into_iter().map(line));
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|line| f.write_str(line))
    }
}

/// The script that wrote `receipt` saw the tool `name` of `module`, or did not have to.
///
/// `mode` is the value of `TOOLGUIDE_BUDGET`.
pub const fn check_seen<'a>(
    receipt: &str,
    mode: Option<&str>,
    module: &str,
    name: &'a str,
) -> Result<(), Mistake<'a>> {
    if matches!(mode, Some(mode) if same(mode, "warn")) {
        return Ok(());
    }
    let mut end = 0;
    while end < module.len() && module.as_bytes()[end] != b':' {
        end += 1;
    }
    match Fact::Crate.holds(receipt, module.split_at(end).0) && !Fact::Tool.holds(receipt, name) {
        true => Err(Mistake::Unpinned(name)),
        false => Ok(()),
    }
}
