//! Ranks tools for a query, by BM25F over an inverted index.
//!
//! A tool's weights depend on that tool alone, and a word's rarity is counted at each search among
//! the tools that the caller may see. So one index serves every caller, and a hidden tool cannot
//! even change the order of the others.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use super::words::{
    each_word, initials, is_lone_character, is_stop_word, name_parts, stem, synonyms,
};

/// How slowly repeating a word stops adding to its weight: BM25's `k1`.
const SATURATION: f32 = 1.5;
/// How much a long field dilutes its words: BM25's `b`.
const DILUTION: f32 = 0.6;
/// The worth of a synonym, a word's start or a misspelling, where the word itself is worth 1.
const NEAR_MATCH: f32 = 0.45;
/// The worth of `pr` for `pull_request`.
const INITIALS_MATCH: f32 = 0.8;
/// How much more a tool scores if the query matches every word of its name.
const WHOLE_NAME: f32 = 1.3;
/// The worth of a stop word in a name, or of one character of a script without spaces.
const WEAK_MATCH: f32 = 0.3;
/// Fewer letters than this start too many words.
const LEAST_PREFIX: usize = 4;
/// A shorter word is one slip away from too many others.
const LEAST_MISSPELT: usize = 6;
/// Bounds the work of one search.
const MOST_QUERY_WORDS: usize = 128;

/// A part of a tool's text.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Name,
    /// The title, the tags and the module.
    Labels,
    Head,
    Parameters,
    Guide,
}

impl Field {
    /// The worth of a word here, and the number of words that is usual here.
    fn weight_and_length(self) -> (f32, f32) {
        match self {
            Self::Name => (2.5, 3.0),
            Self::Labels => (1.5, 4.0),
            Self::Head => (1.0, 20.0),
            Self::Parameters => (0.35, 40.0),
            Self::Guide => (0.35, 80.0),
        }
    }
}

#[derive(Clone, Copy)]
struct Posting {
    tool: u32,
    weight: f32,
    /// The words of the tool's name that the term stands for.
    named: Places,
}

/// A bit for each word of a name. The last bit is for all the rest.
type Places = u16;

fn place(at: usize) -> Places {
    1 << at.min(Places::BITS as usize - 1)
}

/// Collects the text of tools, which are numbered in the order that they are added.
#[derive(Default)]
pub struct Builder {
    /// Each word as it is written, with its term and whether it is a stop word. Stemming is slow,
    /// and most words come many times.
    words: HashMap<Box<str>, (usize, bool)>,
    terms: HashMap<Box<str>, usize>,
    postings: Vec<Vec<Posting>>,
    /// The words of each tool's name, other than stop words.
    names: Vec<Places>,
}

impl Builder {
    pub fn add(&mut self, fields: &[(Field, &str)]) {
        let tool = self.names.len() as u32;
        let mut name = 0;
        let mut terms = Vec::new();
        for &(field, text) in fields {
            terms.clear();
            each_word(text, |word| match self.word(word) {
                // They tell `turn_on` from `turn_off`.
                (_, true) if field != Field::Name => {}
                (term, _) => terms.push(term),
            });
            let (weight, usual) = field.weight_and_length();
            let weight = weight / (1.0 - DILUTION + DILUTION * terms.len() as f32 / usual);
            for &term in &terms {
                self.post(term, tool).weight += weight;
            }
            if field == Field::Name {
                name = self.add_name(tool, text, weight);
            }
        }
        self.names.push(name);
    }

    /// Adds what only a name is found by, and gives the places of its words.
    fn add_name(&mut self, tool: u32, name: &str, weight: f32) -> Places {
        let words = Vec::from_iter(name_parts(name).map(str::to_lowercase));
        let mut all = 0;
        for (at, word) in words.iter().enumerate() {
            if let (term, false) = self.word(word) {
                all |= place(at);
                self.post(term, tool).named |= place(at);
            }
            for ending in endings(word) {
                let term = self.term(&ending);
                self.post(term, tool).weight += weight;
            }
        }
        for (letters, span) in initials(&words) {
            let term = self.term(&as_initials(&letters));
            let posting = self.post(term, tool);
            posting.weight = weight;
            span.for_each(|at| posting.named |= place(at));
        }
        all
    }

    fn post(&mut self, term: usize, tool: u32) -> &mut Posting {
        let postings = &mut self.postings[term];
        if postings.last().is_none_or(|last| last.tool != tool) {
            postings.push(Posting {
                tool,
                weight: 0.0,
                named: 0,
            });
        }
        postings.last_mut().expect("it has this tool's posting")
    }

    fn word(&mut self, word: &str) -> (usize, bool) {
        if let Some(&known) = self.words.get(word) {
            return known;
        }
        let found = (self.term(&stem(word)), is_stop_word(word));
        self.words.insert(word.into(), found);
        found
    }

    fn term(&mut self, term: &str) -> usize {
        *self.terms.entry(term.into()).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() - 1
        })
    }

    pub fn finish(mut self) -> Ranking {
        let terms = self.terms.into_iter().map(|(term, at)| {
            let mut postings = std::mem::take(&mut self.postings[at]);
            for Posting { weight, .. } in &mut postings {
                *weight /= SATURATION + *weight;
            }
            (term, postings.into())
        });
        Ranking {
            terms: terms.collect(),
            names: self.names,
        }
    }
}

/// The endings of a long word of a name, so that `quality` is found in `airqualityreport`.
///
/// They have a mark before them, since they may only be matched by their start.
fn endings(word: &str) -> impl Iterator<Item = String> {
    let is_glued = (8..=32).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_alphabetic());
    let starts = if is_glued { 2..word.len() - 3 } else { 0..0 };
    starts.map(|start| format!("-{}", &word[start..]))
}

/// Initials have a mark too, so that they are not taken for a word's start or a misspelling.
fn as_initials(letters: &str) -> String {
    format!("+{letters}")
}

pub struct Ranking {
    names: Vec<Places>,
    terms: BTreeMap<Box<str>, Box<[Posting]>>,
}

impl Ranking {
    /// Each tool's score, which is above zero if it matches. `shown` has a place for each tool.
    pub fn scores(&self, query: &str, shown: &[bool]) -> Vec<f32> {
        let mut words = Vec::new();
        each_word(query, |word| {
            if words.len() < MOST_QUERY_WORDS {
                let stem = stem(word);
                if words.iter().all(|(_, known)| *known != stem) {
                    words.push((word.to_owned(), stem));
                }
            }
        });
        // Stop words come last, and only order the tools that other words have found.
        words.sort_by_key(|(word, _)| is_stop_word(word));
        let has_subject = words.first().is_some_and(|(word, _)| !is_stop_word(word));

        let tools = shown.iter().filter(|&&shown| shown).count() as f32;
        let rarity = |count: f32| (1.0 + (tools - count + 0.5) / (count + 0.5)).ln();
        let mut scores = vec![0.0; shown.len()];
        // A word counts once for each tool, by its best match there.
        let mut best = vec![0.0_f32; shown.len()];
        let mut unmatched = self.names.clone();
        for (word, stem) in &words {
            let only_orders = has_subject && is_stop_word(word);
            let mut most = f32::INFINITY;
            for (postings, worth) in self.matches(word, stem, shown) {
                let postings = postings
                    .iter()
                    .filter(|posting| shown[posting.tool as usize]);
                // The word itself is first. What only resembles it is never taken for rarer.
                let rarity = rarity(postings.clone().count() as f32).min(most);
                most = if most.is_finite() { most } else { rarity };
                for &Posting {
                    tool,
                    weight,
                    named,
                } in postings
                {
                    unmatched[tool as usize] &= !named;
                    let best = &mut best[tool as usize];
                    *best = best.max(worth * rarity * weight);
                }
            }
            for (score, best) in scores.iter_mut().zip(&mut best) {
                *score += if only_orders && *score == 0.0 {
                    0.0
                } else {
                    *best
                };
                *best = 0.0;
            }
        }
        // `pull request` finds `list_prs`. Outside a name, two letters match by chance.
        let parts = name_parts(query).take(MOST_QUERY_WORDS);
        let parts = Vec::from_iter(parts.map(str::to_lowercase));
        for letters in BTreeSet::from_iter(initials(&parts).map(|(letters, _)| letters)) {
            let postings = self.exactly(&letters).iter();
            let postings = postings.filter(|it| it.named != 0 && shown[it.tool as usize]);
            let rarity = rarity(postings.clone().count() as f32);
            for posting in postings {
                scores[posting.tool as usize] += NEAR_MATCH * rarity * posting.weight;
                unmatched[posting.tool as usize] &= !posting.named;
            }
        }
        // `create_issue` is before `create_issue_comment`, unless the query speaks of a comment.
        for (score, _) in scores
            .iter_mut()
            .zip(unmatched)
            .filter(|(_, left)| *left == 0)
        {
            *score *= WHOLE_NAME;
        }
        scores
    }

    /// The terms that a word of a query matches, itself first, and what each is worth.
    fn matches(&self, word: &str, stem: &str, shown: &[bool]) -> Vec<(&[Posting], f32)> {
        let exactly = |term: &str| self.exactly(term);
        if is_stop_word(word) || is_lone_character(word) {
            return vec![(exactly(stem), WEAK_MATCH)];
        }
        let mut near = Vec::from_iter(synonyms(stem).map(exactly));
        if word.is_ascii() && stem.len() >= LEAST_PREFIX {
            // `repository` finds `repo`, and `repo` finds `repository`.
            near.extend((LEAST_PREFIX..stem.len()).map(|end| exactly(&stem[..end])));
            near.extend(self.starting_with(stem).map(|(_, postings)| postings));
            let unchanged = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b);
            let start = &word[..unchanged.count().max(LEAST_PREFIX).min(word.len())];
            let ending = format!("-{start}");
            near.extend(self.starting_with(&ending).map(|(_, postings)| postings));

            let mut found = near.iter().copied().flatten().chain(exactly(stem));
            if stem.len() >= LEAST_MISSPELT && !found.any(|posting| shown[posting.tool as usize]) {
                let alike = self.starting_with(&stem[..1]).filter(|(term, _)| {
                    term.len().abs_diff(stem.len()) <= 1 && strsim::osa_distance(term, stem) == 1
                });
                near.extend(alike.map(|(_, postings)| postings));
            }
        }
        let near = near.into_iter().map(|postings| (postings, NEAR_MATCH));
        let shortened = (exactly(&as_initials(stem)), INITIALS_MATCH);
        [(exactly(stem), 1.0), shortened]
            .into_iter()
            .chain(near)
            .collect()
    }

    fn exactly(&self, term: &str) -> &[Posting] {
        self.terms.get(term).map_or(&[], |postings| postings)
    }

    fn starting_with<'r>(&'r self, start: &str) -> impl Iterator<Item = (&'r str, &'r [Posting])> {
        let from = (Bound::Included(start), Bound::Unbounded);
        let terms = self.terms.range::<str, _>(from);
        terms.map_while(move |(term, postings)| {
            term.starts_with(start).then_some((&**term, &**postings))
        })
    }
}
