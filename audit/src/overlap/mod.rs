//! How alike two tools look to a model, by their names and by their descriptions.

mod index;
mod words;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::Serialize;

use crate::{Progress, Tool};
use index::Index;
pub use words::STOP_WORDS;
use words::description_words;
pub(crate) use words::name_words;

/// When a pair of tools is flagged. The defaults are judgment calls.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The name score at which a pair is flagged; 0.5 by default.
    pub name_threshold: f64,
    /// The description score at which a pair is flagged; 0.4 by default.
    pub description_threshold: f64,
    /// The lower-case words to leave out of descriptions; [`STOP_WORDS`] by default.
    pub stop_words: Vec<String>,
    /// How many of the strongest pairs are listed; 1,000 by default. All are counted.
    pub listed: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name_threshold: 0.5,
            description_threshold: 0.4,
            stop_words: STOP_WORDS.map(String::from).into(),
            listed: 1_000,
        }
    }
}

/// Two tools that a model may confuse.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The earlier tool's name.
    pub a: String,
    /// The later tool's name.
    pub b: String,
    /// The earlier tool's server, in a map of servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub a_server: Option<String>,
    /// The later tool's server, in a map of servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub b_server: Option<String>,
    /// The Jaccard index of the names' words.
    pub name_score: f64,
    /// The Jaccard index of the descriptions' words.
    pub description_score: f64,
    /// The words that the names share, then the others that the descriptions share.
    pub shared: Vec<String>,
    /// The scores that reached their threshold: `name`, `description`, or both.
    pub fired_on: Vec<&'static str>,
}

/// The Jaccard index of the words in two names, from 0 to 1.
///
/// ```
/// assert_eq!(toolguide_audit::overlap::name_score("listIssues", "list_open_issues"), 2.0 / 3.0);
/// ```
pub fn name_score(a: &str, b: &str) -> f64 {
    let (a, b) = (name_words(a), name_words(b));
    jaccard(
        a.intersection(&b).count() as u32,
        a.len() as u32,
        b.len() as u32,
    )
}

fn jaccard(shared: u32, a: u32, b: u32) -> f64 {
    f64::from(shared) / f64::from((a + b - shared).max(1))
}

/// A flagged pair. The stronger compares greater: by its higher score, then by its lower, then
/// by coming first. Scores are never negative, so their bits order as they do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    strength: [u64; 2],
    tools: Reverse<(usize, usize)>,
    scores: [u64; 2],
}

/// Compares every pair of `tools`. Returns how many are flagged, and the strongest of them.
pub(crate) fn search(
    tools: &[Tool],
    settings: &Settings,
    progress: Progress,
) -> (usize, Vec<Pair>) {
    let names = Index::new(tools.iter().map(|tool| name_words(tool.name())));
    let heads = tools.iter().map(|tool| tool.head().unwrap_or_default());
    let descriptions = Index::new(heads.map(|head| description_words(head, &settings.stop_words)));
    let fired = |name: f64, description: f64| {
        [
            name >= settings.name_threshold,
            description >= settings.description_threshold,
        ]
    };

    let mut flagged = 0;
    let mut strongest = BinaryHeap::new();
    // What a pair must beat once the list is full.
    let mut weakest = None;
    let (mut name_scores, mut description_scores) = (Vec::new(), Vec::new());
    for a in 0..tools.len() {
        progress("comparing tools", a, Some(tools.len()));
        names.scores_after(a, &mut name_scores);
        descriptions.scores_after(a, &mut description_scores);
        for ((&name, &description), b) in name_scores.iter().zip(&description_scores).zip(a + 1..) {
            let is_flagged = fired(name, description) != [false; 2];
            flagged += usize::from(is_flagged);
            let scores = [name.to_bits(), description.to_bits()];
            let strength = [scores[0].max(scores[1]), scores[0].min(scores[1])];
            if Some(strength) > weakest && is_flagged {
                strongest.push(Reverse(Candidate {
                    strength,
                    tools: Reverse((a, b)),
                    scores,
                }));
                if strongest.len() > settings.listed {
                    weakest = strongest.pop().map(|Reverse(dropped)| dropped.strength);
                }
            }
        }
    }

    let pair = |Reverse(Candidate {
                    tools: Reverse((a, b)),
                    scores,
                    ..
                })| {
        let [name_score, description_score] = scores.map(f64::from_bits);
        let (in_names, in_descriptions) = (names.shared(a, b), descriptions.shared(a, b));
        let shared = in_names.iter().chain(in_descriptions.difference(&in_names));
        let signals = ["name", "description"]
            .into_iter()
            .zip(fired(name_score, description_score));
        Pair {
            a: tools[a].short_name(),
            b: tools[b].short_name(),
            a_server: tools[a].server.clone(),
            b_server: tools[b].server.clone(),
            name_score,
            description_score,
            shared: shared.map(|&word| word.to_owned()).collect(),
            fired_on: signals
                .filter_map(|(signal, fired)| fired.then_some(signal))
                .collect(),
        }
    };
    (
        flagged,
        strongest.into_sorted_vec().into_iter().map(pair).collect(),
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;
    use crate::{Manifest, no_progress};

    fn score(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
        match a.union(b).count() {
            0 => 0.0,
            union => a.intersection(b).count() as f64 / union as f64,
        }
    }

    #[test]
    fn the_search_agrees_with_brute_force() {
        let mut rng = fastrand::Rng::with_seed(7);
        for round in 0..40 {
            // A skewed vocabulary has both common and rare words; long texts overflow a byte.
            let (vocabulary, longest, most) = if round % 10 == 0 {
                (400, 3000, 8)
            } else {
                (rng.usize(2..200), 9, 90)
            };
            let mut text = |words: usize, gap: &str| {
                let mut word =
                    || format!("w{}", rng.usize(..vocabulary).min(rng.usize(..vocabulary)));
                Vec::from_iter((0..words).map(|_| word())).join(gap)
            };
            let tools = (0..most).map(
                |n| json!({"name": text(n % 4, "_"), "description": text(n * 7919 % longest, " ")}),
            );
            let tools = Manifest::from_value(tools.collect()).unwrap().tools;
            let mut settings = Settings {
                listed: rng.usize(..60),
                ..Settings::default()
            };
            if round % 3 == 1 {
                settings.name_threshold = rng.f64();
                settings.description_threshold = rng.u8(..6) as f64 / 5.0;
            }

            let words = |tool: &Tool| {
                (
                    name_words(tool.name()),
                    description_words(tool.head().unwrap(), &[]),
                )
            };
            let words: Vec<_> = tools.iter().map(words).collect();
            let mut expected = Vec::new();
            for (i, a) in words.iter().enumerate() {
                for (j, b) in words.iter().enumerate().skip(i + 1) {
                    let (name, description) = (score(&a.0, &b.0), score(&a.1, &b.1));
                    if name >= settings.name_threshold
                        || description >= settings.description_threshold
                    {
                        expected.push((tools[i].name(), tools[j].name(), name, description));
                    }
                }
            }
            let strength = |pair: &(_, _, f64, f64)| (pair.2.max(pair.3), pair.2.min(pair.3));
            expected.sort_by(|x, y| strength(y).partial_cmp(&strength(x)).unwrap());

            let (flagged, pairs) = search(&tools, &settings, &no_progress);
            assert_eq!(flagged, expected.len(), "round {round}");
            expected.truncate(settings.listed);
            let found = pairs
                .iter()
                .map(|p| (&*p.a, &*p.b, p.name_score, p.description_score));
            assert_eq!(Vec::from_iter(found), expected, "round {round}");
        }
    }
}
