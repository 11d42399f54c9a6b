//! Exact `o200k_base` token counts, from a table that needs no loading.

mod layout;
mod reuse;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input};

pub(crate) use reuse::{JsonCounter, recount};

static TEXT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.text"));
static STARTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.starts"));
static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.slots"));

/// How the encoding cuts text into pieces, in order of priority. A DFA has no look-ahead, so its
/// `\s+(?!\S)` is written as `\s+$` and `\s+\s`, and the latter gives its last character back.
const PIECES: [&str; 3] = [
    concat!(
        r"[^\r\n\p{L}\p{N}]?(?:",
        r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+",
        r")(?i:'s|'t|'re|'ve|'m|'ll|'d)?",
        r"|[^\r\n\p{L}\p{N}]?(?:",
        r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*",
        r")(?i:'s|'t|'re|'ve|'m|'ll|'d)?",
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+$",
    ),
    r"\s+\s",
    r"\s+",
];
const GIVES_ONE_BACK: usize = 1;

static SPLITTER: LazyLock<DFA> =
    LazyLock::new(|| DFA::new_many(&PIECES).expect("the piece patterns are valid"));

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::new(SPLITTER.create_cache());
    static MERGED: RefCell<HashMap<Box<str>, usize>> = RefCell::default();
}

/// The number of `o200k_base` tokens in `text`. Text that spells a special token is ordinary text.
///
/// ```
/// assert_eq!(toolguide_audit::tokens::count("Lists slow queries."), 4);
/// ```
pub fn count(text: &str) -> usize {
    CACHE.with_borrow_mut(|cache| {
        let (mut rest, mut tokens) = (text, 0);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(piece_len(rest, cache));
            tokens += match rank(piece.as_bytes()) {
                Some(_) => 1,
                None => merge_once(piece),
            };
            rest = after;
        }
        tokens
    })
}

fn piece_len(text: &str, cache: &mut Cache) -> usize {
    let found = SPLITTER
        .try_search_fwd(cache, &Input::new(text).anchored(Anchored::Yes))
        .expect("this DFA is not configured to give up")
        .expect("every character starts some piece");
    let mut piece = text[..found.offset()].chars();
    if found.pattern().as_usize() == GIVES_ONE_BACK {
        piece.next_back();
    }
    piece.as_str().len()
}

fn rank(token: &[u8]) -> Option<u32> {
    let word = |table: &[u8], index: usize| u32::from_le_bytes(table.as_chunks().0[index]);
    layout::probe(token)
        .map(|slot| word(SLOTS, slot))
        .take_while(|&rank| rank != layout::EMPTY)
        .find(|&rank| {
            let (start, end) = (word(STARTS, rank as usize), word(STARTS, rank as usize + 1));
            &TEXT[start as usize..end as usize] == token
        })
}

/// [`merge`], remembered for short pieces: schemas repeat their keywords and punctuation.
fn merge_once(piece: &str) -> usize {
    const LONGEST: usize = 64;
    const MOST: usize = 50_000;
    if piece.len() > LONGEST {
        return merge(piece.as_bytes());
    }
    MERGED.with_borrow_mut(|known| {
        known.get(piece).copied().unwrap_or_else(|| {
            if known.len() == MOST {
                known.clear();
            }
            *known.entry(piece.into()).or_insert(merge(piece.as_bytes()))
        })
    })
}

/// Where each token could be made of two parts, by the token's rank and length.
type Pairs = BTreeMap<(u32, usize), Vec<usize>>;

/// Byte-pair encodes one piece and counts its parts: the lowest rank first, and from the left.
/// Taking a rank's pairs together keeps megabytes of one word in step with the processor's cache.
fn merge(piece: &[u8]) -> usize {
    const GONE: usize = usize::MAX;
    let len = piece.len();
    // For the part that starts at each byte: where the part before it starts, and where it ends.
    let mut parts: Vec<_> = (0..len).map(|at| (at.wrapping_sub(1), at + 1)).collect();
    let pair_end = |parts: &[(usize, usize)], start: usize| Some(parts.get(parts.get(start)?.1)?.1);
    let offer = |pairs: &mut Pairs, parts: &[(usize, usize)], start| {
        if let Some(end) = pair_end(parts, start)
            && let Some(rank) = rank(&piece[start..end])
        {
            pairs.entry((rank, end - start)).or_default().push(start);
        }
    };
    let mut pairs = Pairs::new();
    (0..len).for_each(|start| offer(&mut pairs, &parts, start));
    let mut count = len;
    // A merge may offer a lower rank, which interrupts the one in hand. It never offers that one
    // again, since what it offers is longer.
    let mut in_hand: Vec<((u32, usize), Vec<usize>)> = Vec::new();
    loop {
        if let Some(lowest) = pairs.first_entry()
            && in_hand.last().is_none_or(|(token, _)| lowest.key() < token)
        {
            let (token, mut starts) = lowest.remove_entry();
            starts.sort_by_key(|&start| Reverse(start));
            in_hand.push((token, starts));
        }
        let Some(((_, length), starts)) = in_hand.last_mut() else {
            return count;
        };
        let Some(start) = starts.pop() else {
            in_hand.pop();
            continue;
        };
        let end = start + *length;
        if pair_end(&parts, start) != Some(end) {
            continue;
        }
        let (before, middle) = parts[start];
        parts[start].1 = end;
        parts[middle].1 = GONE;
        if let Some(next) = parts.get_mut(end) {
            next.0 = start;
        }
        count -= 1;
        offer(&mut pairs, &parts, before);
        offer(&mut pairs, &parts, start);
    }
}

#[cfg(test)]
mod tests {
    use super::count;

    #[test]
    fn counts_agree_with_tiktoken() {
        let reference = tiktoken_rs::o200k_base().unwrap();
        let fragments: Vec<&str> =
            " |  |\n|\r\n|\t|\u{a0}|/|'s|'LL|a|aaaa|Z|HTTP|query|ing|_|\":{\"|}|7|2048|é|\u{301}|ǅ|执行|代|の|😀|ж|<|endoftext|>|\0|=="
                .split('|')
                .collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut text = String::new();
            for _ in 0..rng.usize(..24) {
                match rng.u8(..10) {
                    0 => text.push(rng.char(..'\u{3000}')),
                    1 => text.push(rng.alphanumeric()),
                    _ => text.push_str(rng.choice(&fragments).unwrap()),
                }
            }
            assert_eq!(count(&text), reference.count_ordinary(&text), "{text:?}");
        }
        for letters in ["ab", "aeinrst", "=-*", "执行代の"] {
            let letters: Vec<_> = letters.chars().collect();
            let word: String = (0..5000).filter_map(|_| rng.choice(&letters)).collect();
            assert_eq!(count(&word), reference.count_ordinary(&word), "{letters:?}");
        }
        for text in ["a".repeat(3001), " ".repeat(999), "<|endoftext|>".into()] {
            assert_eq!(count(&text), reference.count_ordinary(&text));
        }
    }
}
