//! Splits text into the words that a search compares.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};

/// English words that hold a sentence together and say nothing of its subject.
const STOP_WORDS: &str = "a about above after again against all also am an and any are aren as at \
    be because been before being below between both but by can cannot could d did didn do does \
    doesn doing don down during each either etc few for from further had has have having he hello \
    her here hers hey hi him his how however i if in into is isn it its itself just let like ll m \
    may me might more most much must my myself need no nor not of off on once only onto or other \
    our ours out over own per please re really s same shall she should so some such t than thank \
    thanks that the their them then there these they this those through to too under until up \
    upon us ve very via want was we were what when where whether which while who whom whose why \
    will with within without won would you your yours";

/// The verbs of tool names. The words of one row often stand for each other.
const VERBS: [&[&str]; 10] = [
    &["get", "fetch", "retrieve", "read", "show", "view"],
    &["list", "enumerate", "show", "get", "ls"],
    &["search", "find", "query", "lookup", "grep"],
    &["create", "add", "make", "new", "insert", "mkdir"],
    &["update", "edit", "modify", "change", "set", "patch"],
    &["delete", "remove", "drop", "erase", "destroy", "rm"],
    &["run", "execute", "exec", "launch", "start"],
    &["stop", "kill", "terminate", "cancel", "abort"],
    &["move", "rename", "mv"],
    &["open", "navigate", "visit", "browse"],
];

/// Nouns that stand for each other, as the verbs do.
const NOUNS: [&[&str]; 7] = [
    &["directory", "folder", "dir", "mkdir"],
    &["database", "db"],
    &["image", "picture", "photo"],
    &["email", "mail"],
    &["url", "link"],
    &["issue", "bug", "ticket"],
    &["me", "self", "current", "whoami"],
];

/// More words of tool names that say what is done, or to how many, and not to what.
const GENERAL_WORDS: &str = "api apply approve assign batch bulk check clear close compare connect \
    convert copy count describe disable download enable export generate give import inspect load \
    manage many mark mcp merge multiple one post put replace reset resolve restart restore save \
    select send single submit sync toggle tool upload upsert validate verify write";

/// Longer runs of letters are hashes or encoded data.
const MOST_WORD_BYTES: usize = 64;

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(word)
}

/// Whether this word of a name can say what its tool works on.
pub fn is_subject(word: &str) -> bool {
    static GENERAL: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let verbs = VERBS.iter().copied().flatten().copied();
        verbs.chain(GENERAL_WORDS.split(' ')).collect()
    });
    !is_stop_word(word) && !GENERAL.contains(word) && !word.starts_with(char::is_numeric)
}

/// The initials of each two or three neighbours among `words`, and their places.
///
/// People shorten what a tool works on, so the last word must be a subject, and the first must not
/// be a name's opening verb.
pub fn initials(words: &[String]) -> impl Iterator<Item = (String, Range<usize>)> {
    let spans = (0..words.len()).flat_map(|at| [at..at + 2, at..at + 3]);
    spans.filter_map(|span| {
        let some = words.get(span.clone())?;
        let is_phrase = (span.start > 0 || is_subject(&some[0]))
            && is_subject(some.last()?)
            && !some.iter().any(|word| is_stop_word(word));
        let letters = some
            .iter()
            .map(|word| word.chars().next().filter(char::is_ascii_alphabetic));
        Some((letters.collect::<Option<_>>().filter(|_| is_phrase)?, span))
    })
}

/// The stems that a tool may have in place of this one.
pub fn synonyms(of: &str) -> impl Iterator<Item = &'static str> {
    static ROWS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
        let rows = VERBS.iter().chain(&NOUNS);
        rows.map(|row| row.iter().map(|word| stem(word)).collect())
            .collect()
    });
    let rows = ROWS
        .iter()
        .filter(move |row| row.iter().any(|word| word == of));
    rows.flatten()
        .map(String::as_str)
        .filter(move |word| *word != of)
}

pub fn stem(word: &str) -> String {
    match word.strip_suffix('s') {
        Some(short) if is_abbreviation(short) => short.into(),
        _ => Stemmer::new(Algorithm::English).stem(word).into_owned(),
    }
}

/// Whether `word` is like `pr`, `db` or `gpu`, whose plurals the stemmer leaves as they are.
fn is_abbreviation(word: &str) -> bool {
    let consonants = word.strip_suffix('u').unwrap_or(word);
    let is_consonant = |c: char| c.is_ascii_alphanumeric() && !"aeiouy".contains(c);
    (2..=4).contains(&consonants.len())
        && !word.ends_with('s')
        && consonants.chars().all(is_consonant)
}

/// Calls `visit` with each word of `text`, in lower case.
///
/// `GitHub` gives `git`, `hub` and `github`, since people write it both ways. A script without
/// spaces gives each character and each pair of neighbours, which needs no dictionary.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let mut lower = String::new();
    let mut emit = |word: &str| {
        if word.len() <= MOST_WORD_BYTES {
            lower.clear();
            if word.is_ascii() {
                lower.push_str(word);
                lower.make_ascii_lowercase();
            } else {
                lower.extend(word.chars().flat_map(char::to_lowercase));
            }
            visit(&lower);
        }
    };
    for (script, run) in runs(text) {
        if script == Script::Unspaced {
            let mut previous = None;
            for (at, c) in run.char_indices() {
                let end = at + c.len_utf8();
                emit(&run[at..end]);
                if let Some(start) = previous.replace(at) {
                    emit(&run[start..end]);
                }
            }
        } else {
            emit(run);
            humps(run)
                .filter(|hump| hump.len() < run.len())
                .for_each(&mut emit);
        }
    }
}

/// The words that a name is made of, as they are written.
pub fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    runs(name).flat_map(|(_, run)| humps(run))
}

/// Whether `word` is one character of a script without spaces, which alone says little.
pub fn is_lone_character(word: &str) -> bool {
    let mut chars = word.chars();
    chars.next().map(script) == Some(Script::Unspaced) && chars.next().is_none()
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    None,
    Spaced,
    Unspaced,
}

fn script(c: char) -> Script {
    match c {
        _ if c.is_ascii_alphanumeric() => Script::Spaced,
        _ if c.is_ascii() => Script::None,
        // Thai, Lao, Myanmar and Khmer, whose marks are not all letters.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            Script::Unspaced
        }
        _ if !c.is_alphanumeric() => Script::None,
        // Kana and Han; and Hangul, which joins particles to its words.
        '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}' => Script::Unspaced,
        _ => Script::Spaced,
    }
}

/// The stretches of `text` that are letters and digits of one kind of script.
fn runs(mut text: &str) -> impl Iterator<Item = (Script, &str)> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c| script(c) == Script::None);
        let kind = script(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| script(c) != kind).unwrap_or(text.len()));
        Some((kind, run))
    })
}

/// Splits `listPRsOnHTTPServer` into `list`, `PRs`, `On`, `HTTP` and `Server`.
fn humps(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = run.as_bytes();
        let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        let starts_hump = |&at: &usize| {
            let ends_acronym = || is_lower(at + 1) && (bytes[at + 1] != b's' || is_lower(at + 2));
            bytes[at].is_ascii_uppercase()
                && (!bytes[at - 1].is_ascii_uppercase() || ends_acronym())
        };
        let hump;
        (hump, run) = run.split_at((1..run.len()).find(starts_hump).unwrap_or(run.len()));
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        let mut words = Vec::new();
        each_word(text, |word| words.push(word.to_owned()));
        words.join(" ")
    }

    #[test]
    fn names_split_at_punctuation_and_changes_of_case() {
        assert_eq!(words("API-get__Été.v2"), "api get été v2");
        assert_eq!(words("GitHub"), "github git hub");
        let parts = Vec::from_iter(name_parts("listPRsOnHTTPServer"));
        assert_eq!(parts, ["list", "PRs", "On", "HTTP", "Server"]);
    }

    #[test]
    fn text_without_spaces_gives_characters_and_pairs() {
        assert_eq!(words("用python查天气。"), "用 python 查 天 查天 气 天气");
    }
}
