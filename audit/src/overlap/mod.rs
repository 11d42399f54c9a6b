//! How alike two tools look to a model, by their names and by their descriptions.

mod words;

use std::collections::BTreeSet;

pub use words::name_words;

/// The Jaccard index of the words in two names, from 0 to 1.
///
/// ```
/// assert_eq!(toolguide_audit::overlap::name_score("listIssues", "list_open_issues"), 2.0 / 3.0);
/// ```
pub fn name_score(a: &str, b: &str) -> f64 {
    let (a, b): (BTreeSet<_>, BTreeSet<_>) = (name_words(a), name_words(b));
    jaccard(a.intersection(&b).count(), a.len(), b.len())
}

fn jaccard(shared: usize, a: usize, b: usize) -> f64 {
    match shared {
        0 => 0.0,
        _ => shared as f64 / (a + b - shared) as f64,
    }
}
