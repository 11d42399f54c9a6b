//! What an author can get wrong, and the sentence that says how to fix it.

use std::fmt;

use crate::text::char_at;
use crate::{ANSWER_LIMIT_FLOOR, GUIDE_CAP, HEAD_CAP, NAME_CAP, PARAM_CAP, POINTER};

/// A broken rule. Sizes are in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mistake<'a> {
    /// There is no text at all.
    Blank,
    /// Nothing stands before the marker.
    BlankHead,
    /// Nothing stands after the marker.
    BlankGuide,
    /// There is more than one marker.
    SecondMarker,
    /// This text looks like the marker and is not.
    NearMiss(&'a str),
    /// This marker or near miss stands in text that is served whole.
    NeverSplit(&'a str),
    /// The served head has this size, pointer included.
    LongHead(usize),
    /// A served parameter description has this size.
    LongParam(usize),
    /// A guide does not fit one answer.
    LongGuide {
        /// The size of the tool's own guide.
        guide: usize,
        /// The size of its topics together.
        topics: usize,
    },
    /// A topic has this size.
    LongTopic(usize),
    /// This `head_says` phrase is not in the head.
    HeadDoesNotSay(&'a str),
    /// A `head_says` phrase is blank.
    BlankPhrase,
    /// A name has this size.
    NameLength(usize),
    /// A name holds a character that some client refuses.
    NameCharacters {
        /// The name.
        name: &'a str,
        /// Whether this kind of name may hold dots.
        dots: bool,
    },
    /// A tool has the guide tool's name.
    ReservedName,
    /// A tool is marked `guide_first`, and its own texts give it no guide.
    NoGuide,
    /// An answer limit is only this many bytes.
    SmallAnswerLimit(usize),
    /// This is not an OAuth scope.
    Scope(&'a str),
    /// This part of a question starts with a brace that encloses no name.
    StrayBrace(&'a str),
    /// A question shows this name, which no parameter has.
    NotAParameter(&'a str),
    /// The package's build script did not see the tool of this name.
    Unpinned(&'a str),
    /// This URI does not start with a scheme.
    NoScheme(&'a str),
    /// A URI cannot hold this character.
    UriCharacter(&'a str),
    /// This part of a URI starts with a brace, and is neither `{name}` nor `{+name}`.
    UriExpression(&'a str),
    /// This variable directly follows another.
    AdjacentVariable(&'a str),
    /// A URI has this variable twice.
    RepeatedVariable(&'a str),
    /// A resource's URI has no variable for this parameter.
    NoVariable(&'a str),
    /// A resource has no parameter for this variable.
    NoParameter(&'a str),
}

impl Mistake<'_> {
    /// The cause and the fix, in a form that a `const` panic can print.
    pub const fn message(&self) -> Message {
        let m = Message::EMPTY;
        match *self {
            Self::Blank => m.text("this text is blank; write at least one sentence"),
            Self::BlankHead => m.text(
                "the head is blank; before `<<GUIDE>>`, write what a model must know without the guide",
            ),
            Self::BlankGuide => {
                m.text("the guide is blank; write it after `<<GUIDE>>`, or remove the marker")
            }
            Self::SecondMarker => m.text(
                "found a second `<<GUIDE>>`, and the limit is 1; keep the one where the head ends",
            ),
            Self::NearMiss(found) => m.quote(found).text(
                " is almost the marker; write exactly `<<GUIDE>>`, or reword it without the brackets",
            ),
            Self::NeverSplit(found) => m
                .text("this text is never split, so ")
                .quote(found)
                .text(" would be served as it stands; remove it"),
            Self::LongHead(size) => m
                .text("the served head is ")
                .number(size)
                .text(" characters with its ")
                .number(POINTER.len())
                .text("-character pointer")
                .over(size, HEAD_CAP, "move")
                .text(" after `<<GUIDE>>`"),
            Self::LongParam(size) => m
                .text("the served parameter description is ")
                .number(size)
                .text(" characters")
                .over(size, PARAM_CAP, "move")
                .text(" after a `<<GUIDE>>` in its doc"),
            Self::LongGuide { guide, topics: 0 } => m
                .text("the guide is ")
                .number(guide)
                .text(" characters")
                .over(guide, GUIDE_CAP, "cut"),
            Self::LongGuide { guide, topics } => m
                .text("the guide is ")
                .number(guide + topics)
                .text(" characters, ")
                .number(topics)
                .text(" of them in its topics")
                .over(guide + topics, GUIDE_CAP, "cut")
                .text(", or drop a topic"),
            Self::LongTopic(size) => m
                .text("the topic is ")
                .number(size)
                .text(" characters")
                .over(size, GUIDE_CAP, "cut"),
            Self::HeadDoesNotSay(phrase) => m
                .text("the head does not say ")
                .quote(phrase)
                .text("; put the phrase back before `<<GUIDE>>`, or change `head_says`"),
            Self::BlankPhrase => {
                m.text("a blank phrase guards nothing; quote the words that must stay in the head")
            }
            Self::NameLength(size) => m
                .text("the name is ")
                .number(size)
                .text(" characters, and clients accept 1 to ")
                .number(NAME_CAP)
                .text("; choose another"),
            Self::NameCharacters { name, dots } => m
                .text("some clients refuse the name ")
                .quote(name)
                .text("; use only ASCII letters, digits, ")
                .text(if dots { "`.`, " } else { "" })
                .text("`_` and `-`"),
            Self::ReservedName => m.text(
                "`get_tool_guide` is the tool that serves guides; give this tool another `name`",
            ),
            Self::NoGuide => m.text(
                "`guide_first` needs a guide; write one after `<<GUIDE>>` in the description, or name a topic",
            ),
            Self::SmallAnswerLimit(bytes) => m
                .text("an answer limit of ")
                .number(bytes)
                .text(" bytes leaves no room for an answer; give at least ")
                .number(ANSWER_LIMIT_FLOOR),
            Self::Scope(scope) => m.quote(scope).text(
                " is not one OAuth scope; use visible ASCII without spaces, `\"` or `\\`, and list each scope by itself",
            ),
            Self::StrayBrace(text) => m.text("the brace at ").quote(text).text(
                " encloses no parameter's name; write `{name}`, or double the brace to show it",
            ),
            Self::NotAParameter(name) => m.text("the question shows ").quote(name).text(
                ", which is not a parameter that the caller sends; use a parameter's advertised name",
            ),
            Self::NoScheme(uri) => m.quote(uri).text(" has no scheme; start it with one, such as `notes://`"),
            Self::UriCharacter(found) => m.text("a URI cannot hold ").quote(found).text("; percent-encode it"),
            Self::UriExpression(text) => m.text("the brace at ").quote(text).text(
                " opens no variable; write `{name}` for one segment or `{+name}` for a path, \
                 with a name of ASCII letters, digits and `_`",
            ),
            Self::AdjacentVariable(name) => m.text("nothing shows where the variable ").quote(name).text(" starts; put a separator such as `/` before it"),
            Self::RepeatedVariable(name) => m.text("the URI has the variable ").quote(name).text(" twice; give each its own name"),
            Self::NoVariable(name) => m.text("the URI has no variable for the parameter ").quote(name).text(
                "; add one in braces, or take `State<T>` for a value that the server holds",
            ),
            Self::NoParameter(name) => m.text("no parameter takes the URI's variable ").quote(name).text("; add one, or give one this name with `#[arg(rename)]`"),
            Self::Unpinned(name) => m.text("build.rs does not see the tool ").quote(name).text(
                ", so the budget cannot pin it; give build.rs this module with `#[path = \"src/…\"] mod …;`, \
                 or move the tool to a crate that build.rs links. To only warn, as a packager may need to: \
                 TOOLGUIDE_BUDGET=warn",
            ),
        }
    }
}

impl fmt::Display for Mistake<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message().as_str())
    }
}

impl std::error::Error for Mistake<'_> {}

/// A sentence built at compile time, where there is no `format!`.
#[derive(Debug)]
pub struct Message {
    bytes: [u8; 512],
    len: usize,
}

impl Message {
    const EMPTY: Self = Self {
        bytes: [0; 512],
        len: 0,
    };

    /// The sentence.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole characters are added"),
        }
    }

    const fn text(mut self, text: &str) -> Self {
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(text.len())
            .0
            .copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    const fn char(self, c: char) -> Self {
        self.text(c.encode_utf8(&mut [0; 4]))
    }

    /// The author's own words, on one line and short enough to always fit.
    const fn quote(mut self, text: &str) -> Self {
        const MOST_BYTES: usize = 160;
        self = self.char('`');
        let mut at = 0;
        while at < text.len() && at < MOST_BYTES {
            let c = char_at(text, at);
            self = self.char(if matches!(c, '\0'..' ' | '\x7f'..'\u{a0}') {
                ' '
            } else {
                c
            });
            at += c.len_utf8();
        }
        self.text(if at < text.len() { "…`" } else { "`" })
    }

    const fn number(mut self, n: usize) -> Self {
        if n >= 10 {
            self = self.number(n / 10);
        }
        self.char((b'0' + (n % 10) as u8) as char)
    }

    const fn over(self, size: usize, cap: usize, verb: &str) -> Self {
        self.text(", and the limit is ")
            .number(cap)
            .text("; ")
            .text(verb)
            .text(" at least ")
            .number(size.saturating_sub(cap))
    }
}
