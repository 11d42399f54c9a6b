//! The syntax of other query languages, which a condition would take for part of its value.

const SIGNS: [char; 5] = ['=', '!', '<', '>', '~'];

/// What to write instead, if the unquoted `value` of a condition looks like such syntax.
pub fn advice(value: &str) -> Option<&'static str> {
    let joins = |word: &str, sign: &str| {
        // In lower case it is also a word of prose, so there a second condition must follow.
        let [lower, upper] = [word.to_owned(), word.to_uppercase()].map(|it| format!(" {it} "));
        let rest = value.split_once(&lower).or(value.split_once(sign));
        value.contains(&upper) || rest.is_some_and(|(_, rest)| rest.contains(SIGNS))
    };
    if value.trim_start().starts_with(SIGNS) {
        Some("The operators are = != < <= > >= ~ (contains) and !~.")
    } else if joins("and", "&") || joins("and", ",") {
        Some("Give each condition as an item of its own in `where`.")
    } else if joins("or", "|") || value.contains('|') || is_list(value.trim()) {
        Some("There is no `or`: ask once for each value, or rule the others out with != or !~.")
    } else if value.starts_with(['^', '%'])
        || value.ends_with('$')
        || value.contains('*')
        || value.len() > 1 && value.ends_with('%') && !value.starts_with(char::is_numeric)
    {
        Some("There are no patterns: `~` looks for plain text, as in `title~invoice`.")
    } else {
        None
    }
}

/// `a,b`, `(a, b)` or `[a, b]`, but not a phrase with a comma.
fn is_list(value: &str) -> bool {
    value.contains(',') && (value.starts_with(['(', '[']) || !value.contains(' '))
}
