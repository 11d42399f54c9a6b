//! Exact counts of texts that are mostly alike, which count what they share only once.

use std::collections::HashMap;

use super::count;

/// No piece runs from a letter or a digit into a quote, whatever is around them. So the counts of
/// the two sides add up.
fn is_seam(pair: &[u8]) -> bool {
    pair[1] == b'"' && pair[0].is_ascii_alphanumeric()
}

/// The count of `new`, given that `old` has `known` tokens. What they share at either end is not
/// counted again.
pub(crate) fn recount(known: usize, old: &str, new: &str) -> usize {
    let (was, now) = (old.as_bytes(), new.as_bytes());
    let same = |(a, b): &(&u8, &u8)| a == b;
    let shared = was.iter().zip(now).take_while(same).count();
    let head = was[..shared].windows(2).rposition(is_seam);
    let head = head.map_or(0, |at| at + 1);
    let backwards = was[head..].iter().rev().zip(now[head..].iter().rev());
    let shared = backwards.take_while(same).count();
    let tail = was[was.len() - shared..].windows(2).position(is_seam);
    let tail = tail.map_or(0, |at| shared - at - 1);
    let [gone, come] = [old, new].map(|text| &text[head..text.len() - tail]);
    match gone.len() < head + tail {
        true => known - count(gone) + count(come),
        false => count(new),
    }
}

/// Counts JSON, and remembers the stretches between its seams: a definition, its schema and its
/// edited forms have most of them in common.
#[derive(Default)]
pub(crate) struct JsonCounter(HashMap<Box<str>, usize>);

impl JsonCounter {
    /// Enough for a few tools, and small enough for the processor's cache.
    const MOST_STRETCHES: usize = 2_000;

    pub fn count(&mut self, json: &str) -> usize {
        if self.0.len() > Self::MOST_STRETCHES {
            self.0.clear();
        }
        let quotes = json.match_indices('"').map(|(at, _)| at);
        let seams = quotes.filter(|&at| at > 0 && is_seam(&json.as_bytes()[at - 1..]));
        let (mut start, mut tokens) = (0, 0);
        for end in seams.chain([json.len()]) {
            let stretch = &json[start..end];
            tokens += match self.0.get(stretch) {
                Some(&known) => known,
                None => *self.0.entry(stretch.into()).or_insert(count(stretch)),
            };
            start = end;
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::{JsonCounter, count, recount};

    #[test]
    fn both_ways_agree_with_a_count() {
        let fragments: Vec<_> = "\"|\"|\":\"|a|Z|'s|'|7|123| |  |\n|/|}|é|è|\u{301}|执"
            .split('|')
            .collect();
        let mut rng = fastrand::Rng::with_seed(2);
        let mut text = |most| -> String {
            (0..rng.usize(..most))
                .map(|_| fragments[rng.usize(..fragments.len())])
                .collect()
        };
        let mut counter = JsonCounter::default();
        for _ in 0..3000 {
            let (head, tail) = (text(20), text(20));
            let [old, new] = [text(4), text(4)].map(|middle| format!("{head}{middle}{tail}"));
            let counts = [
                recount(counter.count(&old), &old, &new),
                counter.count(&new),
            ];
            assert_eq!(counts, [count(&new); 2], "{old:?} {new:?}");
        }
    }
}
