//! Says in a few hundred tokens what a catalog holds: every name if they fit, or else groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::words::{is_subject, name_parts, stem};

/// Claude Code cuts a description at 2,048 characters, and the overview is only part of one.
const MOST_CHARS: usize = 1_800;
/// What is left of 1,500 tokens when every built-in tool is listed.
const MOST_TOKENS: usize = 560;
/// Room for the words around the names.
const FRAME: Size = Size {
    chars: 60,
    tokens: 16,
};

/// What an overview knows of a tool.
pub struct Labels<'t> {
    pub name: &'t str,
    pub tags: &'t [&'t str],
    /// The last part of the module's path.
    pub module: Option<&'t str>,
}

pub fn overview(tools: &[Labels]) -> String {
    let names = fitting(tools.iter().map(|tool| shown(tool.name)));
    if names.len() == tools.len() {
        return match names.len() {
            0 => "There are no tools.".into(),
            _ => format!("Tools: {}", names.join(" ")),
        };
    }
    let groups = groups(tools);
    let labels = fitting(groups.iter().map(|(label, count)| match count {
        1 => shown(label),
        _ => format!("{}({count})", shown(label)),
    }));
    let rest: usize = groups[labels.len()..].iter().map(|(_, count)| count).sum();
    let mut text = format!("{} tools, by subject: {}", tools.len(), labels.join(" "));
    if rest > 0 {
        text += &format!(" and {rest} others");
    }
    text
}

/// Each group and its size, the largest first. A tool that is alone stands for itself.
fn groups(tools: &[Labels]) -> Vec<(String, usize)> {
    // `issue` and `issues` are one group, under whichever came first.
    let (mut spellings, mut by_stem) = (HashMap::new(), HashMap::new());
    let mut spell = |word: String| -> String {
        let first = |word: &String| by_stem.entry(stem(word)).or_insert(word.clone()).clone();
        spellings.entry(word).or_insert_with_key(first).clone()
    };
    let subjects = Vec::from_iter(tools.iter().map(|tool| subjects(tool.name, &mut spell)));
    let candidates = tools.iter().zip(&subjects);
    let candidates = Vec::from_iter(candidates.map(|(tool, words)| candidates_of(tool, words)));
    let mut uses: HashMap<Label, usize> = HashMap::new();
    for &label in candidates.iter().flatten() {
        *uses.entry(label).or_default() += 1;
    }
    let phrases = phrases(&subjects, &uses);
    let mut groups: BTreeMap<&str, (usize, &str)> = BTreeMap::new();
    for (tool, labels) in tools.iter().zip(&candidates) {
        let shared = labels.iter().filter(|&label| uses[label] > 1);
        // A label that most tools have, such as the server's own name, tells none apart.
        let is_everywhere = |label: &Label| uses[label] * 2 > tools.len();
        let best =
            shared.min_by_key(|&label| (is_everywhere(label), label.0, Reverse(uses[label])));
        let label = best.map_or(tool.name, |label| {
            phrases.get(label).map_or(label.1, String::as_str)
        });
        groups.entry(label).or_insert((0, tool.name)).0 += 1;
    }
    let groups = groups.into_iter().map(|(label, (count, first))| {
        let label = if count == 1 { first } else { label };
        (label.to_owned(), count)
    });
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|&(_, count)| Reverse(count));
    groups
}

/// Where a label comes from, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Tag,
    Module,
    Word,
}

type Label<'t> = (Kind, &'t str);

/// The words of a name that say what it works on.
fn subjects(name: &str, spell: impl FnMut(String) -> String) -> Vec<String> {
    let words = name_parts(name).map(str::to_lowercase);
    words.filter(|word| is_subject(word)).map(spell).collect()
}

fn candidates_of<'t>(tool: &Labels<'t>, subjects: &'t [String]) -> BTreeSet<Label<'t>> {
    let words = subjects.iter().map(|word| (Kind::Word, word.as_str()));
    let tags = tool.tags.iter().map(|&tag| (Kind::Tag, tag));
    let module = tool.module.map(|module| (Kind::Module, module));
    tags.chain(module).chain(words).collect()
}

/// The phrase of each word that seldom comes without its neighbour, as in `pull_request`.
fn phrases<'t>(
    subjects: &'t [Vec<String>],
    uses: &HashMap<Label<'t>, usize>,
) -> HashMap<Label<'t>, String> {
    let mut pairs: BTreeMap<[Label; 2], usize> = BTreeMap::new();
    for pair in subjects.iter().flat_map(|words| words.windows(2)) {
        *pairs
            .entry([0, 1].map(|at| (Kind::Word, pair[at].as_str())))
            .or_default() += 1;
    }
    pairs.retain(|pair, count| pair.iter().all(|word| *count * 3 > uses[word] * 2));
    let phrases = pairs
        .into_keys()
        .flat_map(|pair| pair.map(|word| (word, format!("{}_{}", pair[0].1, pair[1].1))));
    phrases.collect()
}

/// Spaces part the names, so a tag or a wrapped name that holds one is quoted.
fn shown(label: &str) -> String {
    match label.contains(|c: char| c.is_whitespace() || c.is_control()) {
        true => format!("{label:?}"),
        false => label.to_owned(),
    }
}

struct Size {
    chars: usize,
    tokens: usize,
}

/// The first of `items` that fit together.
fn fitting(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut size = FRAME;
    let fitting = items.take_while(|item| {
        size.chars += item.chars().count() + 1;
        size.tokens += tokens(item);
        size.chars <= MOST_CHARS && size.tokens <= MOST_TOKENS
    });
    fitting.collect()
}

/// A high guess at the tokens of a space and `text`. A server cannot carry a tokenizer, and
/// characters alone would let identifiers, digits or Chinese cost three times what words do.
fn tokens(text: &str) -> usize {
    let mut tokens = 0;
    // One sign before a letter shares its token.
    let mut signs: usize = 1;
    for run in text.as_bytes().chunk_by(|a, b| joins(*a, *b)) {
        tokens += match run[0] {
            b'0'..=b'9' => signs + run.len().div_ceil(3),
            b'a'..=b'z' | b'A'..=b'Z' => signs.saturating_sub(1) + word_tokens(run),
            0x80.. => signs + run.len().div_ceil(2),
            _ => {
                signs += run.len();
                continue;
            }
        };
        signs = 0;
    }
    tokens + signs
}

/// Whether a tokenizer may put these two bytes in one token.
fn joins(a: u8, b: u8) -> bool {
    match a {
        b'a'..=b'z' => b.is_ascii_lowercase(),
        b'A'..=b'Z' => b.is_ascii_alphabetic(),
        b'0'..=b'9' => b.is_ascii_digit(),
        _ => !a.is_ascii() && !b.is_ascii(),
    }
}

fn word_tokens(word: &[u8]) -> usize {
    let is_vowel = |letter: &u8| b"aeiouyAEIOUY".contains(letter);
    let is_odd = |consonants: &[u8]| {
        consonants.len() > 3
            || consonants.len() == word.len()
            || consonants.iter().any(|letter| b"jqz".contains(letter))
    };
    match word.split(is_vowel).any(is_odd) || word[1..].iter().any(u8::is_ascii_uppercase) {
        true => (word.len() * 2).div_ceil(3),
        false => word.len().div_ceil(5),
    }
}
