//! The first part of an answer, and the `_partial` notice that leads it.

use serde::Serialize;
use serde_json::Value;

use super::cut::{self, Cut, Cutter, Part};
use super::document::Document;
use super::handle::Handle;
use super::pointer::Pointer;
use super::required::Required;
use crate::json::{self, Object};

pub const NOTICE_KEY: &str = "_partial";

const KEPT: &str = "Only part of this answer is here. Counts and other members describe the whole. \
                    Read, filter or count the rest with read_answer.";
const NOT_KEPT: &str = "Only part of this answer is here, and the rest could not be kept. Counts and \
                        other members describe the whole. To see more, ask for less.";
const DID_RUN: &str = " The call did run.";

/// The most that `{"_partial":…}` and what follows it take, without the list of cuts.
const NOTICE_FRAME: usize = r#"{"_partial":{"warning":"","answer":"","cut":}},"#.len() + {
    assert!(NOT_KEPT.len() + DID_RUN.len() <= KEPT.len() + r#""answer":"","#.len() + Handle::LEN);
    KEPT.len() + Handle::LEN
};

/// Room enough for the usual list of cuts, which has one.
const USUAL_CUTS: usize = 96;

/// How one tool's answers are cut.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub bytes: usize,
    /// The limit of the pages that read the rest.
    pub page_bytes: usize,
    pub newest_last: bool,
}

#[derive(Serialize)]
struct Notice<'a> {
    warning: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<&'a str>,
    cut: &'a [Cut],
}

pub struct FirstPart {
    /// A JSON object, or plain text.
    body: String,
    is_json: bool,
    cuts: Vec<Cut>,
}

impl FirstPart {
    /// The first part of `document`, which is an object or plain text.
    pub fn of_text(document: &Document, limit: Limit) -> Self {
        match document.is_json() {
            true => Self::of_object(document, limit, &Required::default()),
            false => Self::of_lines(document, limit),
        }
    }

    /// The first part of an object that is also sent as a parsed value, and that value.
    ///
    /// It keeps the members that `schema` requires.
    pub fn of_structured(document: &Document, limit: Limit, schema: &Value) -> (Self, Object) {
        let (required, mut bytes) = (Required::by(schema), limit.bytes);
        loop {
            let part = Self::of_object(document, Limit { bytes, ..limit }, &required);
            // A parsed number can be longer than it was written, and nesting can be too deep to
            // parse. Both get better with less room.
            let parsed = serde_json::from_str::<Object>(&part.body).ok();
            let size = parsed.as_ref().map_or(2 * limit.bytes, |value| {
                NOTICE_FRAME + json::size(&part.cuts) + json::size(value)
            });
            match parsed {
                Some(value) if size <= limit.bytes => return (part, value),
                _ => bytes = (bytes as u128 * limit.bytes as u128 / size as u128) as usize,
            }
        }
    }

    fn of_object(document: &Document, limit: Limit, required: &Required<'_>) -> Self {
        let cutter = Cutter {
            keeps_end: limit.newest_last,
            page_limit: limit.page_bytes,
            cuts_room: (limit.bytes / 8).clamp(400, 4096),
            reserved: Some(NOTICE_KEY),
        };
        let (root, nothing) = (document.root(), Required::default());
        let mut for_cuts = USUAL_CUTS;
        loop {
            let room = limit.bytes.saturating_sub(NOTICE_FRAME + for_cuts);
            // Only an answer that breaks its schema can require more than there is room for.
            let can_keep = cut::floor(root, 0, required) <= room;
            let required = if can_keep { required } else { &nothing };
            let Part { json, cuts } = cutter.cut(root, &Pointer::default(), required, room);
            match json::size(&cuts) {
                needed if needed > for_cuts => for_cuts = needed,
                _ => {
                    return Self {
                        body: json,
                        is_json: true,
                        cuts,
                    };
                }
            }
        }
    }

    fn of_lines(document: &Document, limit: Limit) -> Self {
        let (text, room) = (
            document.root().text(),
            limit.bytes - NOTICE_FRAME - USUAL_CUTS,
        );
        let (most, lines) = if limit.newest_last {
            // One byte more, in case that ends the line before.
            let lines = text.tail(room + 1).0.split_once('\n');
            (text.tail(room).0, lines.map(|(_, rest)| rest))
        } else {
            let (head, _) = text.head(room);
            (head, head.rfind('\n').map(|end| &head[..=end]))
        };
        let lines = lines.filter(|lines| !cut::wastes(room - lines.len(), room));
        let body = lines.unwrap_or(most);
        let (shown, of) = (body.chars().count(), text.len());
        Self {
            body: body.to_owned(),
            is_json: false,
            cuts: vec![Cut {
                path: String::new(),
                shown,
                of,
                from: limit.newest_last.then_some(of - shown),
                hidden: document.as_str().len() - body.len(),
            }],
        }
    }

    /// The path of the cut that left out the most.
    pub fn largest_cut(&self) -> &str {
        let largest = self.cuts.iter().min_by_key(|cut| usize::MAX - cut.hidden);
        largest.map_or("", |cut| &cut.path)
    }

    /// `{"_partial":…}`. Without a handle it says that the rest was not kept.
    pub fn notice(&self, handle: Option<&Handle>, may_have_written: bool) -> Object {
        let warning = match handle {
            Some(_) => KEPT.to_owned(),
            None => [NOT_KEPT, if may_have_written { DID_RUN } else { "" }].concat(),
        };
        let notice = Notice {
            warning: &warning,
            answer: handle.map(Handle::as_str),
            cut: &self.cuts,
        };
        Object::from_iter([(NOTICE_KEY.into(), serde_json::json!(notice))])
    }

    /// Its text, led by `notice`.
    pub fn text(&self, notice: &Object) -> String {
        let mut text = serde_json::json!(notice).to_string();
        if !self.is_json {
            text.extend(["\n", &self.body]);
        } else if self.body != "{}" {
            text.pop();
            text.extend([",", &self.body[1..]]);
        }
        text
    }
}
