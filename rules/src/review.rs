//! The caps, and which of them apply to a tool.

use crate::guide::{guide_chars, note_chars};
use crate::text::{chars, says, trim};
use crate::{
    ANSWER_LIMIT_FLOOR, Description, GUIDE_CAP, HEAD_CAP, Mistake, PARAM_CAP, POINTER,
    check_unsplit,
};

/// A head fits [`HEAD_CAP`] once [`POINTER`] follows it.
pub const fn check_head(head: &str) -> Result<(), Mistake<'static>> {
    match chars(head) + POINTER.len() {
        0..=HEAD_CAP => Ok(()),
        size => Err(Mistake::LongHead(size)),
    }
}

/// A served parameter description fits [`PARAM_CAP`].
pub const fn check_param(served: &str) -> Result<(), Mistake<'static>> {
    match chars(served) {
        0..=PARAM_CAP => Ok(()),
        size => Err(Mistake::LongParam(size)),
    }
}

/// A guide and its topics, both given in characters, fit [`GUIDE_CAP`].
pub const fn check_guide(guide: usize, topics: usize) -> Result<(), Mistake<'static>> {
    match guide + topics {
        0..=GUIDE_CAP => Ok(()),
        _ => Err(Mistake::LongGuide { guide, topics }),
    }
}

/// A topic's summary or guide is not blank, holds no marker and fits [`GUIDE_CAP`].
pub const fn check_topic(text: &str) -> Result<(), Mistake<'_>> {
    match chars(text) {
        _ if trim(text).is_empty() => Err(Mistake::Blank),
        0..=GUIDE_CAP => check_unsplit(text),
        size => Err(Mistake::LongTopic(size)),
    }
}

/// An answer limit, in bytes, is at least [`ANSWER_LIMIT_FLOOR`].
pub const fn check_answer_limit(bytes: usize) -> Result<(), Mistake<'static>> {
    match bytes {
        ANSWER_LIMIT_FLOOR.. => Ok(()),
        _ => Err(Mistake::SmallAnswerLimit(bytes)),
    }
}

/// The texts that an author wrote on one tool, read together.
///
/// Each method judges one place, so that its error can point at that place. A
/// mistake shows in one of them only.
#[derive(Clone, Copy, Debug)]
pub struct Review<'a> {
    description: Result<Description<'a>, Mistake<'a>>,
    has_guide: bool,
    guide_chars: usize,
}

impl<'a> Review<'a> {
    /// Reads a description and the `(name, doc)` of each documented parameter.
    pub const fn new(description: &'a str, mut params: &[(&str, &str)], has_topics: bool) -> Self {
        let description = Description::parse(description);
        let mut text = 0;
        if let Ok(description) = description
            && let Some(guide) = description.guide()
        {
            text = chars(guide);
        }
        let mut notes = 0;
        while let [(name, doc), rest @ ..] = params {
            if let Ok(doc) = Description::parse(doc)
                && let Some(note) = doc.guide()
            {
                notes += note_chars(name, note);
            }
            params = rest;
        }
        Self {
            description,
            has_guide: has_topics || text + notes > 0,
            guide_chars: guide_chars(text, notes),
        }
    }

    /// Judges the description's marker and its head.
    pub const fn description(&self) -> Result<(), Mistake<'a>> {
        match self.description {
            Err(mistake) => Err(mistake),
            Ok(description) if self.has_guide => check_head(description.head()),
            Ok(_) => Ok(()),
        }
    }

    /// Judges one parameter's doc.
    pub const fn param<'b>(&self, doc: &'b str) -> Result<(), Mistake<'b>> {
        match Description::parse(doc) {
            Err(mistake) => Err(mistake),
            Ok(doc) if self.has_guide => check_param(doc.head()),
            Ok(_) => Ok(()),
        }
    }

    /// Judges one `head_says` phrase.
    pub const fn phrase<'b>(&self, phrase: &'b str) -> Result<(), Mistake<'b>> {
        match self.description {
            _ if trim(phrase).is_empty() => Err(Mistake::BlankPhrase),
            Ok(description) if !says(description.head(), phrase) => {
                Err(Mistake::HeadDoesNotSay(phrase))
            }
            _ => Ok(()),
        }
    }

    /// Judges the key `guide_first`.
    pub const fn guide_first(&self) -> Result<(), Mistake<'static>> {
        match self.description {
            Ok(_) if !self.has_guide => Err(Mistake::NoGuide),
            _ => Ok(()),
        }
    }

    /// The size of the guide without its topics, for [`check_guide`].
    pub const fn guide_chars(&self) -> usize {
        self.guide_chars
    }
}
