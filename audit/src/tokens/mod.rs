//! Exact `o200k_base` token counts, from a table that needs no loading.

mod layout;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::{Anchored, Input};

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
                None => merge(piece.as_bytes()),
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

/// Byte-pair encodes one piece and counts its parts. The heap keeps a megabyte of one letter
/// from taking quadratic time.
fn merge(piece: &[u8]) -> usize {
    const MERGED: usize = usize::MAX;
    let len = piece.len();
    // For the part that starts at each byte: where the part before it starts, and where it ends.
    let mut parts: Vec<_> = (0..len).map(|at| (at.wrapping_sub(1), at + 1)).collect();
    let pair_at = |parts: &[(usize, usize)], start: usize| {
        let middle = parts.get(start)?.1;
        let end = parts.get(middle)?.1;
        Some(Reverse((rank(&piece[start..end])?, start, end)))
    };
    let mut pairs: BinaryHeap<_> = (0..len).filter_map(|at| pair_at(&parts, at)).collect();
    let mut count = len;
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let (before, middle) = parts[start];
        if parts.get(middle).is_none_or(|right| right.1 != end) {
            continue;
        }
        parts[start].1 = end;
        parts[middle].1 = MERGED;
        if let Some(next) = parts.get_mut(end) {
            next.0 = start;
        }
        count -= 1;
        pairs.extend(pair_at(&parts, before));
        pairs.extend(pair_at(&parts, start));
    }
    count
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
        for text in ["a".repeat(3001), " ".repeat(999), "<|endoftext|>".into()] {
            assert_eq!(count(&text), reference.count_ordinary(&text));
        }
    }
}
