//! Turns names and descriptions into the sets of words that are compared.

use std::collections::BTreeSet;

/// The lower-case words of a name, split at camelCase boundaries and at non-alphanumerics.
pub fn name_words(name: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let chars: Vec<(usize, char)> = run.char_indices().collect();
        let mut start = 0;
        for (index, &(at, c)) in chars.iter().enumerate().skip(1) {
            let ends_acronym = || {
                chars
                    .get(index + 1)
                    .is_some_and(|next| next.1.is_lowercase())
            };
            if c.is_uppercase() && (!chars[index - 1].1.is_uppercase() || ends_acronym()) {
                words.insert(run[start..at].to_lowercase());
                start = at;
            }
        }
        if !run.is_empty() {
            words.insert(run[start..].to_lowercase());
        }
    }
    words
}
