//! Turns names and descriptions into the sets of words that are compared.

use std::collections::BTreeSet;

/// The words that are left out of a description.
pub const STOP_WORDS: [&str; 24] = [
    "a", "an", "the", "in", "of", "for", "to", "and", "or", "on", "by", "with", "from", "at", "is",
    "be", "this", "that", "it", "as", "are", "its", "your", "you",
];

/// The lower-case words of a name, split at camelCase boundaries and at non-alphanumerics.
pub(crate) fn name_words(name: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let chars: Vec<(usize, char)> = run.char_indices().collect();
        let is_lower = |index: usize| chars.get(index).is_some_and(|(_, c)| c.is_lowercase());
        let mut start = 0;
        for (index, &(at, c)) in chars.iter().enumerate().skip(1) {
            // `HTTPServer` is two words, and `URLs` is one.
            let ends_acronym =
                is_lower(index + 1) && (chars[index + 1].1 != 's' || is_lower(index + 2));
            if c.is_uppercase() && (!chars[index - 1].1.is_uppercase() || ends_acronym) {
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

/// The lower-case words of a head, without those of one character and the stop words.
pub(super) fn description_words(head: &str, stop_words: &[String]) -> BTreeSet<String> {
    let head = head.to_lowercase();
    head.split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.chars().nth(1).is_some() && !stop_words.iter().any(|stop| stop == word))
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_changes_and_punctuation() {
        let words = |name| Vec::from_iter(name_words(name)).join(" ");
        assert_eq!(words("API-get__user.v2"), "api get user v2");
        assert_eq!(words("startHTTPServer"), "http server start");
        assert_eq!(words("listPRsForS3Bucket"), "bucket for list prs s3");
        assert_eq!(words("--"), "");
    }

    #[test]
    fn descriptions_lose_stop_words_and_single_characters() {
        let words = description_words(
            "Lists THE user's files, é 7 42.",
            &STOP_WORDS.map(String::from),
        );
        assert_eq!(Vec::from_iter(words), ["42", "files", "lists", "user"]);
    }
}
