//! Cuts a description into sentences, however its lines were wrapped.

const ABBREVIATIONS: [&str; 4] = ["e.g.", "i.e.", "vs.", "cf."];

/// The sentences of `text`, with single spaces. A heading or a list item is one too, without its
/// mark.
pub(crate) fn split(text: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut open = String::new();
    let mut close = |open: &mut String| {
        if !open.is_empty() {
            sentences.push(std::mem::take(open));
        }
    };
    for line in text.lines() {
        let mut words = line.split_whitespace().peekable();
        let mark = words.next_if(|word| is_mark(word));
        if mark.is_some() || words.peek().is_none() {
            close(&mut open);
        }
        for word in words {
            if !open.is_empty() {
                open.push(' ');
            }
            // Chinese and Japanese put no space after a sentence.
            for piece in word.split_inclusive(['。', '！', '？']) {
                open.push_str(piece);
                if ends_sentence(piece) {
                    close(&mut open);
                }
            }
        }
        if open.ends_with(':') || mark.is_some_and(|mark| mark.starts_with('#')) {
            close(&mut open);
        }
    }
    close(&mut open);
    sentences
}

fn is_mark(word: &str) -> bool {
    let is_number =
        |n: &str| (1..=2).contains(&n.len()) && n.bytes().all(|byte| byte.is_ascii_digit());
    matches!(word, "-" | "*" | "•")
        || word.bytes().all(|byte| byte == b'#')
        || word.strip_suffix(['.', ')']).is_some_and(is_number)
}

fn ends_sentence(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', '"', '\'', '”', '*']);
    word.ends_with(['.', '!', '?', '。', '！', '？'])
        && !ABBREVIATIONS
            .iter()
            .any(|short| short.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn wrapping_and_abbreviations_do_not_end_a_sentence() {
        let text =
            "Reads v1.2\n   files (e.g. a.txt).  Fast!\n## Notes\nUse:\n- one\n2. two\n\nend。好";
        assert_eq!(
            split(text),
            [
                "Reads v1.2 files (e.g. a.txt).",
                "Fast!",
                "Notes",
                "Use:",
                "one",
                "two",
                "end。",
                "好"
            ]
        );
    }
}
