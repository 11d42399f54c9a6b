//! Reads the choice that a model makes, however it writes it.

use serde_json::Value;

use super::Question;
use super::file::same;
use crate::escape::shorten;

/// What may come before a model's choice. The first that a reply has is the one that counts.
const ANSWER_LABELS: [&str; 3] = ["answer:", "answer is", "choice is"];

impl Question {
    /// The choice that `reply` makes and its reason, or `None` if it does not clearly make one.
    pub(super) fn read(&self, reply: &str) -> Option<(&str, String)> {
        let reply = reply
            .rsplit("</think>")
            .next()
            .filter(|rest| !rest.contains("<think>"))?
            .trim();
        let json = reply
            .find('{')
            .zip(reply.rfind('}'))
            .and_then(|(start, end)| reply.get(start..=end));
        if let Some(json) = json.and_then(|json| serde_json::from_str::<Value>(json).ok())
            && let Some(answer) = json["answer"].as_str()
        {
            return Some((
                self.choice(answer)?,
                json["reason"].as_str().unwrap_or_default().into(),
            ));
        }

        let reply = reply.replace("**", "");
        let labels = reply.to_ascii_lowercase();
        let line_at = |at: usize| reply[at..].trim_start().lines().next().unwrap_or_default();
        let Some(label) = ANSWER_LABELS
            .into_iter()
            .find(|label| labels.contains(label))
        else {
            // With no label the choice comes first, unless the model is reciting them all.
            let (first, rest) = reply.split_once('\n').unwrap_or((&reply, ""));
            let choice = self
                .choice(first)
                .filter(|_| rest.lines().all(|line| self.choice(line).is_none()))?;
            return Some((
                choice,
                shorten(rest.trim().trim_start_matches("Reason:").trim(), 600).into_owned(),
            ));
        };
        let mut answers = labels
            .rmatch_indices(label)
            .map(|(at, _)| (at, self.choice(line_at(at + label.len()))));
        let (at, choice) = answers.next()?;
        // A reply that makes two different choices has made none.
        let choice = choice
            .filter(|_| answers.all(|(_, earlier)| earlier.is_none() || earlier == choice))?;
        let reason = match labels.find("reason:").map(|start| start + "reason:".len()) {
            Some(start) => &reply[start..if start <= at { at } else { reply.len() }],
            None => &reply[..reply[..at].rfind(['\n', '.']).map_or(0, |end| end + 1)],
        };
        Some((choice, shorten(reason.trim(), 600).into_owned()))
    }

    /// Reads `B`, `(b)`, the text of B, or the letter and then that text.
    fn choice(&self, answer: &str) -> Option<&str> {
        let is_mark = |c: char| c.is_whitespace() || "()[]<>.:*`\"'-".contains(c);
        let by_text = self.choices.iter().find(|choice| same(choice, answer));
        let by_letter = || {
            let mut chars = answer.trim_start_matches(is_mark).chars();
            let letter = chars.next()?.to_ascii_uppercase();
            let (choice, _) = self
                .choices
                .iter()
                .zip('A'..)
                .find(|&(_, own)| own == letter)?;
            let rest = chars.as_str();
            let text = rest.trim_matches(is_mark);
            let repeats_it = rest.starts_with(is_mark) && same(text, choice.trim_matches(is_mark));
            (text.is_empty() || repeats_it).then_some(choice)
        };
        by_letter().or(by_text).map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Option<(String, String)> {
        let choices = ["A fast query ran.", "Nothing ran", "cannot tell"]
            .map(String::from)
            .into();
        let question = Question {
            trap: String::new(),
            prompt: String::new(),
            choices,
            answer: String::new(),
        };
        question
            .read(reply)
            .map(|(choice, reason)| (choice.to_owned(), reason))
    }

    #[test]
    fn a_choice_is_read_however_models_write_it() {
        for (reply, reason) in [
            ("Reason: It is empty.\nAnswer: B", "It is empty."),
            ("**Answer:** (b)\n**Reason:** It is empty.", "It is empty."),
            (
                "It is empty. Final answer:\nB) Nothing ran.",
                "It is empty.",
            ),
            ("<think>Answer: A</think>Answer: nothing ran", ""),
            (
                "```json\n{\"reason\": \"Empty\", \"answer\": \"B\"}\n```",
                "Empty",
            ),
            ("B.", ""),
            ("B) Nothing ran\n\nReason: It is empty.", "It is empty."),
            ("My choice is B) Nothing ran.", ""),
            (
                "Reason: An empty answer: no rows.\nAnswer: B",
                "An empty answer: no rows.",
            ),
        ] {
            assert_eq!(
                read(reply),
                Some(("Nothing ran".into(), reason.into())),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_reply_that_makes_no_one_choice_is_not_guessed_at() {
        for reply in [
            "",
            "A query may have run.",
            "Answer: A or B",
            "Answer: A) Nothing ran",
            "Answer: A\nAnswer: B",
            "Answer: D",
            "A) A fast query ran.\nB) Nothing ran",
            "Answer: the letter of your choice",
            "<think>Answer: A",
            "} é {",
        ] {
            assert_eq!(read(reply), None, "{reply}");
        }
    }
}
