//! Names and other callers' text, in messages of bounded size.

/// The first `most` characters of `text`.
pub fn cut(text: &str, most: usize) -> &str {
    text.char_indices()
        .nth(most)
        .map_or(text, |(end, _)| &text[..end])
}

/// [`cut`], with a sign that something is missing.
pub fn shorten(text: &str, most: usize) -> String {
    let start = cut(text, most);
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}

/// A name in backticks, on one line.
pub fn quote(name: &str) -> String {
    format!(
        "`{}`",
        shorten(name, 64).replace(char::is_control, "\u{fffd}")
    )
}

/// The first few of `items`, and how many more there are.
pub fn list(mut items: impl Iterator<Item = String>) -> String {
    let mut listed: Vec<_> = items.by_ref().take(40).collect();
    match items.count() {
        0 => {}
        more => listed.push(format!("and {more} more")),
    }
    listed.join(", ")
}

/// The known name that `name` was most likely meant to be.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |name: &str| cut(name, 128).replace(['_', '-'], "").to_lowercase();
    let name = letters(name);
    let scored = known.into_iter().filter_map(|candidate| {
        let other = letters(candidate);
        let distance = strsim::osa_distance(&name, &other);
        let (short, long) = if name.len() < other.len() {
            (&name, &other)
        } else {
            (&other, &name)
        };
        let is_part = short.len() >= 3 && long.contains(short);
        (distance <= (long.len() + 1) / 3 || is_part).then_some((distance, candidate))
    });
    scored
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// A suggestion to end a sentence with, or nothing.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map_or_else(String::new, |name| format!(" Did you mean `{name}`?"))
}
