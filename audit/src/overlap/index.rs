//! Counts the words that one tool shares with each later tool, without visiting pairs one by one.
//!
//! A rare word lists the tools that have it. A common word has a row of ones and zeros instead,
//! which the processor adds many at a time. So no vocabulary makes the search slow.

use std::collections::{BTreeSet, HashMap};

/// A word is common when one tool in this many has it.
const COMMON: usize = 24;

enum Holders {
    Few(Vec<u32>),
    Many(Vec<u8>),
}

pub(super) struct Index {
    words: Vec<String>,
    holders: Vec<Holders>,
    /// Each tool's words, as sorted positions in `words`.
    sets: Vec<Vec<u32>>,
    sizes: Vec<u32>,
}

impl Index {
    pub fn new(sets: impl Iterator<Item = BTreeSet<String>>) -> Self {
        let mut ids = HashMap::new();
        let mut lists: Vec<Vec<u32>> = Vec::new();
        let number = |(set, tool): (BTreeSet<String>, u32)| {
            let mut numbered = Vec::with_capacity(set.len());
            for word in set {
                let id = *ids.entry(word).or_insert_with(|| {
                    lists.push(Vec::new());
                    lists.len() - 1
                });
                lists[id].push(tool);
                numbered.push(id as u32);
            }
            numbered.sort_unstable();
            numbered
        };
        let sets: Vec<_> = sets.zip(0..).map(number).collect();

        let mut words = vec![String::new(); ids.len()];
        ids.into_iter().for_each(|(word, id)| words[id] = word);
        let holders = lists.into_iter().map(|tools| {
            if tools.len() * COMMON < sets.len() {
                return Holders::Few(tools);
            }
            let mut row = vec![0; sets.len()];
            tools.into_iter().for_each(|tool| row[tool as usize] = 1);
            Holders::Many(row)
        });
        let sizes = sets.iter().map(|set| set.len() as u32).collect();
        Self {
            words,
            holders: holders.collect(),
            sets,
            sizes,
        }
    }

    /// The Jaccard index of `tool` with each tool after it.
    pub fn scores_after(&self, tool: usize, scores: &mut Vec<f64>) {
        let later = &self.sizes[tool + 1..];
        let mut shared = vec![0_u32; later.len()];
        // Bytes add four times as fast as the totals, as long as they cannot overflow.
        for words in self.sets[tool].chunks(u8::MAX.into()) {
            let mut counts = vec![0_u8; later.len()];
            for &word in words {
                match &self.holders[word as usize] {
                    Holders::Many(row) => {
                        counts
                            .iter_mut()
                            .zip(&row[tool + 1..])
                            .for_each(|(count, has)| *count += has);
                    }
                    Holders::Few(tools) => {
                        let after = tools
                            .iter()
                            .rev()
                            .take_while(|&&other| other as usize > tool);
                        after.for_each(|&other| counts[other as usize - tool - 1] += 1);
                    }
                }
            }
            shared
                .iter_mut()
                .zip(counts)
                .for_each(|(total, count)| *total += u32::from(count));
        }
        let size = self.sizes[tool];
        scores.clear();
        scores.extend(
            shared
                .iter()
                .zip(later)
                .map(|(&shared, &other)| super::jaccard(shared, size, other)),
        );
    }

    /// The words that two tools share, sorted.
    pub fn shared(&self, a: usize, b: usize) -> BTreeSet<&str> {
        let in_both = self.sets[a]
            .iter()
            .filter(|word| self.sets[b].binary_search(word).is_ok());
        in_both
            .map(|&word| self.words[word as usize].as_str())
            .collect()
    }
}
